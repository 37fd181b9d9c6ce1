"""Which rules apply to an op.

Forty rules name no op, and say with `when` which they want. Most such tests are decided by the op's *kind*: its name,
and whether it has a symbol, a region, a dictionary and so on. They are asked once for each kind.
"""

from __future__ import annotations

from functools import cache, lru_cache
from typing import NamedTuple

from spv_lsp.checks.api.rule import ContextRule, OpRule, Rule
from spv_lsp.checks.rules import RULES
from spv_lsp.model.parsed_op import ParsedOp, Role

_SAME_IN_A_KIND = (
    "dialect", "role", "spec", "is_spirv", "is_source", "is_generic", "bound_for_spirv", "complete", "is_verifiable",
    "regions",
)  # fmt: skip
_EMPTY_OR_NOT = ("attribute_keys", "bindings", "errors", "locations", "successors", "symbol")


class Candidates(NamedTuple):
    """In the order of the list, each with whether its `when` is still to be asked."""

    op_rules: tuple[tuple[OpRule, bool], ...]
    context_rules: tuple[tuple[ContextRule, bool], ...]
    reads_names: bool  # whether any does
    skipped_apis: frozenset[str]  # those that have further rules for it


def candidates_for(op: ParsedOp, apis: frozenset[str]) -> Candidates:
    """Without the rules that count only under another client API."""
    key = op.key if op.spec or (op.role is Role.OP and not op.is_spirv and op.key in _by_key()) else None
    has = not op.attribute_keys, not op.bindings, not op.errors, not op.locations, not op.successors, not op.symbol
    kind = (
        op.role, op.spec, key, op.is_spirv, op.is_source, op.is_generic, op.bound_for_spirv, op.complete,
        op.is_verifiable, op.regions, has, apis,
    )  # fmt: skip
    known = _known(op.dialect)
    if kind not in known:
        known[kind] = _choose(_stand_in(op, key), key, apis)
    return known[kind]


def forget_rules() -> None:
    """For tests that change the list."""
    _known.cache_clear()
    _by_key.cache_clear()


@lru_cache(maxsize=16)
def _known(_dialect: object) -> dict[tuple[object, ...], Candidates]:
    return {}


@cache
def _by_key() -> dict[str | None, list[tuple[int, Rule]]]:
    """Each rule with its place in the list. Under None, those that name no op."""
    found: dict[str | None, list[tuple[int, Rule]]] = {}
    for place, rule in enumerate(RULES):
        for key in dict.fromkeys(rule.keys) or [None]:
            found.setdefault(key, []).append((place, rule))
    return found


def _stand_in(op: ParsedOp, key: str | None) -> ParsedOp:
    """An op with only the fields that all of its kind share. Reading any other raises AttributeError."""
    stand_in = ParsedOp.__new__(ParsedOp)
    for field in (*_SAME_IN_A_KIND, *(field for field in _EMPTY_OR_NOT if not getattr(op, field))):
        setattr(stand_in, field, getattr(op, field))
    if key is not None:
        stand_in.key = key
    return stand_in


def _choose(op: ParsedOp, key: str | None, apis: frozenset[str]) -> Candidates:
    named = _by_key().get(key, []) if key is not None else []
    op_rules, context_rules, skipped, reads_names = [], [], set(), False
    for _, rule in sorted(named + _by_key().get(None, [])):
        if not (op.is_verifiable or rule.unverifiable_too):
            continue
        try:
            if rule.when and not rule.when(op):
                continue
            must_ask = False
        except AttributeError:
            must_ask = True
        if (api := rule.api or (rule.only_in and rule.only_in.api)) and api not in apis:
            skipped.add(api)
        elif isinstance(rule, OpRule):
            op_rules.append((rule, must_ask))
        elif isinstance(rule, ContextRule):
            context_rules.append((rule, must_ask))
        reads_names = reads_names or rule.reads_names or rule.reads_constants
    return Candidates(tuple(op_rules), tuple(context_rules), reads_names, frozenset(skipped))
