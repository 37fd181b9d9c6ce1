"""Run the engine with rules that a test makes up."""

from contextlib import contextmanager

from spv_lsp.checks.engine import plan
from spv_lsp.checks.rules import RULES, all_codes


@contextmanager
def only_rules(*rules):
    kept = RULES[:]
    try:
        _set(rules)
        yield
    finally:
        _set(kept)


def _set(rules):
    RULES[:] = rules
    all_codes.cache_clear()
    plan.rules_for.cache_clear()
    plan._keys_with_rules.cache_clear()
