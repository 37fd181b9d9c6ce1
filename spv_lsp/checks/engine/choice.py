"""Which rules are for an op, by its name."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from spv_lsp.checks.api.rule import ContextRule, OpRule, Rule, TargetRule
from spv_lsp.checks.rules import RULES
from spv_lsp.model.parsed_op import ParsedOp, Role


class Candidates(NamedTuple):
    """In the order of the list. Their `when` is still to be asked."""

    op_rules: tuple[OpRule, ...]
    context_rules: tuple[ContextRule, ...]
    skipped_apis: frozenset[str]  # those that have further rules for the op


def candidates_for(op: ParsedOp, apis: frozenset[str]) -> Candidates:
    """Without the rules that count only under another client API."""
    is_op = op.spec or (op.role is Role.OP and not op.is_spirv)
    return _candidates(op.key if is_op and op.key in _named_keys() else None, op.is_verifiable, apis)


@cache
def target_rules(whole_module: bool) -> list[TargetRule]:
    return [rule for rule in RULES if isinstance(rule, TargetRule) and rule.whole_module == whole_module]


def forget_rules() -> None:
    """For tests that change the list."""
    for index in (target_rules, _named_keys, _candidates):
        index.cache_clear()


@cache
def _named_keys() -> frozenset[str]:
    return frozenset(key for rule in RULES for key in rule.keys)


@cache
def _candidates(key: str | None, is_verifiable: bool, apis: frozenset[str]) -> Candidates:
    rules = [rule for rule in RULES if (not rule.keys or key in rule.keys) and (is_verifiable or rule.unverifiable_too)]
    skipped = frozenset(filter(None, map(_api_of, rules))) - apis
    rules = [rule for rule in rules if _api_of(rule) not in skipped]
    op_rules = tuple(rule for rule in rules if isinstance(rule, OpRule))
    context_rules = tuple(rule for rule in rules if isinstance(rule, ContextRule))
    return Candidates(op_rules, context_rules, skipped)


def _api_of(rule: Rule) -> str | None:
    return rule.api or (rule.only_in.api if rule.only_in else None)
