"""Which rules are for an op, by its name and its kind."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import NamedTuple

from spv_lsp.checks.api.op_kind import OpKind
from spv_lsp.checks.api.rule import ContextRule, OpRule, Rule, TargetRule
from spv_lsp.checks.rules import RULES
from spv_lsp.dialect.model import OpSpec
from spv_lsp.model.parsed_op import ParsedOp, Role

_Listed = tuple[int, Rule, str | None]  # its place in the list, and the client API under which alone it counts
_KindFields = tuple[Role, OpSpec | None, bool, bool]  # a plain tuple is much quicker to make than an OpKind


class Candidates(NamedTuple):
    """In the order of the list. Their `when` is still to be asked."""

    op_rules: tuple[OpRule, ...]
    context_rules: tuple[ContextRule, ...]
    skipped_apis: frozenset[str]  # those that have further rules for the op


def candidates_for(op: ParsedOp, apis: frozenset[str]) -> Candidates:
    """Without the rules that count only under another client API."""
    is_op = op.spec or (op.role is Role.OP and not op.is_spirv)
    key = op.key if is_op and op.key in _by_key() else None
    return _candidates(key, (op.role, op.spec, op.is_spirv, op.bound_for_spirv), op.is_verifiable, apis)


@cache
def target_rules(whole_module: bool) -> list[TargetRule]:
    return [rule for rule in RULES if isinstance(rule, TargetRule) and rule.whole_module == whole_module]


def forget_rules() -> None:
    """For tests that change the list."""
    for index in (target_rules, _by_key, _candidates):
        index.cache_clear()


@cache
def _by_key() -> dict[str | None, list[_Listed]]:
    """Under None, those that name no op."""
    index: dict[str | None, list[_Listed]] = {None: []}
    for place, rule in enumerate(RULES):
        if not isinstance(rule, TargetRule):
            for key in dict.fromkeys(rule.keys) or [None]:
                index.setdefault(key, []).append(
                    (place, rule, rule.api or (rule.only_in.api if rule.only_in else None))
                )
    return index


@lru_cache(maxsize=4096)
def _candidates(key: str | None, fields: _KindFields, is_verifiable: bool, apis: frozenset[str]) -> Candidates:
    kind, op_rules, context_rules, skipped = OpKind(*fields), [], [], set()
    for _, rule, api in sorted(_by_key()[None] + (_by_key()[key] if key else [])):
        if not (is_verifiable or rule.unverifiable_too) or (rule.among and not rule.among(kind)):
            continue
        if api and api not in apis:
            skipped.add(api)
        elif isinstance(rule, OpRule):
            op_rules.append(rule)
        elif isinstance(rule, ContextRule):
            context_rules.append(rule)
    return Candidates(tuple(op_rules), tuple(context_rules), frozenset(skipped))
