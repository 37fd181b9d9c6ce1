"""Run the engine with rules that a test makes up."""

from contextlib import contextmanager

from spv_lsp.checks.engine import choice
from spv_lsp.checks.rules import RULES, all_codes
from spv_lsp.cli import checking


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
    choice.forget_rules()
    checking._templates = checking._Templates()
