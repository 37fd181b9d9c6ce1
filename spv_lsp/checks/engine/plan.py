"""All that can be decided about the statements of one template before looking at any of them.

For `% = spirv.IAdd %, % : i32` the plan says: the op rules found nothing, no context rule applies, names 1 and 2 must
be values of type i32, and name 0 is a new one of that type. Checking such a statement is then three look-ups.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial

from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.api.rule import ContextCheck, OpRule, Rule
from spv_lsp.checks.engine.choice import candidates_for
from spv_lsp.checks.engine.running import crashed, hold_to_declaration
from spv_lsp.checks.rules import all_codes
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.attributes import SymbolAttr
from spv_lsp.model.masks import MaskedName
from spv_lsp.model.parsed_op import ParsedOp, ParseError
from spv_lsp.model.types import Type
from spv_lsp.requirements.of_ops import group_key, key_of_faulty
from spv_lsp.semantics.context import Context
from spv_lsp.text.diagnostic import Severity

Checks = tuple[tuple[Rule, ContextCheck], ...]


@dataclass(slots=True)
class Plan:
    problems: tuple[Problem, ...] = ()
    rules: Checks = ()  # what is left to run for each statement
    rules_if_spared: Checks = ()  # without those that an outline decides
    requirements: frozenset[object] = frozenset()  # statements with equal requirements are judged together
    # The name index and the type of each operand to resolve. There is no type for `%r#1`.
    uses: tuple[tuple[int, Type | None], ...] = ()
    result: Type | None = None  # if the statement defines just one value, with its first name
    suits_copies: bool = False  # whether it holds for templates that differ only in their names
    skipped_apis: frozenset[str] = frozenset()  # the client APIs whose rules have yet to look at it


def plan_of(parsed: ParsedOp, apis: frozenset[str] = frozenset()) -> Plan:
    """With the rules of at least these client APIs. They give no errors, so `problems` is the same for any."""
    plan: Plan | None = parsed.plan
    if plan is None or not plan.skipped_apis.isdisjoint(apis):
        try:
            shared = plan_of(earlier, apis) if (earlier := parsed.original or parsed.alike) else None
            if shared is None or not shared.suits_copies:
                plan = _make(parsed, apis)
            else:
                plan = (
                    shared if parsed.original or "struct<" not in parsed.template else _with_own_types(shared, parsed)
                )
        except Exception as error:
            plan = Plan(tuple(crashed("the choice of rules", error, parsed)))
        parsed.plan = plan
    return plan


def _of_parser(parsed: ParsedOp, error: ParseError) -> Problem:
    """MLIR lets the dialect have unknown ops in generic form, until it serializes them."""
    is_tolerated = (
        parsed.is_generic and error.code == "unknown-op" and parsed.name.startswith(f"{parsed.dialect.prefix}.")
    )
    return all_codes()[error.code].at(
        error.span,
        error.message,
        severity=Severity.WARNING if is_tolerated else None,
        suggestion=error.suggestion,
        from_parser=True,
        slip=error.slip,
    )


def _make(parsed: ParsedOp, apis: frozenset[str]) -> Plan:
    # An undefined alias is reported by a rule, which knows the aliases in scope.
    problems = [_of_parser(parsed, error) for error in parsed.errors if error.code != "undefined-alias"]
    deferred: list[tuple[Rule, ContextCheck]] = []
    candidates = candidates_for(parsed, apis)
    skipped_apis, failed = candidates.skipped_apis, False
    if parsed.wrapped:
        inner = candidates_for(parsed.wrapped, apis)
        skipped_apis |= inner.skipped_apis
        failed = _run_op_rules(inner.op_rules, parsed.wrapped, problems, deferred)
    with _names_masked(parsed) if "@" in parsed.template else nullcontext():
        failed = failed or _run_op_rules(candidates.op_rules, parsed, problems, deferred)
    rules: list[tuple[Rule, ContextCheck]] = [
        (rule, rule.check)
        for rule in candidates.context_rules
        if (not failed or rule.invalid_too) and (rule.when is None or rule.when(parsed))
    ]
    rules += () if failed else deferred
    unspared = [(rule, check) for rule, check in rules if not (rule.by_outline and _goes_by_outline(rule, parsed))]
    return Plan(
        problems=tuple(problems),
        rules=tuple(rules),
        rules_if_spared=tuple(unspared),
        requirements=key_of_faulty(parsed) if failed and not parsed.errors else group_key(parsed),
        uses=_uses_of(parsed),
        result=_result_of(parsed),
        suits_copies=not (problems or deferred),  # a message may hold a name
        skipped_apis=skipped_apis,
    )


def _with_own_types(plan: Plan, parsed: ParsedOp) -> Plan:
    """For an op whose structs have other names than those of the op that the plan was made for."""
    uses, result = _uses_of(parsed), _result_of(parsed)
    return Plan((), plan.rules, plan.rules_if_spared, plan.requirements, uses, result, True, plan.skipped_apis)


def _uses_of(parsed: ParsedOp) -> tuple[tuple[int, Type | None], ...]:
    uses = parsed.uses if parsed.complete and parsed.spec else ()
    return tuple([(use.name_index, None if use.number else use.type) for use in uses])


def _result_of(parsed: ParsedOp) -> Type | None:
    bindings = parsed.bindings
    is_single = len(bindings) == 1 and bindings[0].region is None and not bindings[0].name_index
    return bindings[0].types[0] if is_single else None


@contextmanager
def _names_masked(op: ParsedOp) -> Iterator[None]:
    symbols = [symbol for symbol in (op.symbol, *op.attributes.values()) if isinstance(symbol, SymbolAttr)]
    masked_names = {symbol: MaskedName(symbol.name) for symbol in symbols}
    for symbol, name in masked_names.items():
        symbol.name = name
    try:
        yield
    finally:
        for symbol, name in masked_names.items():
            symbol.name, name.is_masked = str(name), False


def _run_op_rules(
    rules: Iterable[OpRule], op: ParsedOp, problems: list[Problem], deferred: list[tuple[Rule, ContextCheck]]
) -> bool:
    """Add what is certain to `problems`, and what depends on the op's place to `deferred`. True after an error."""
    for rule in rules:
        if rule.when and not rule.when(op):
            continue
        try:
            found = [*rule.check(op)]
        except Exception as error:  # a crash in one rule must not silence the others
            found = crashed(rule.name, error, op)
        if not found:
            continue
        hold_to_declaration(rule, found)
        if conditional := [problem for problem in found if rule.only_in or problem.only_in]:
            deferred.append((rule, partial(_found_before, conditional)))
        certain = [problem for problem in found if not (rule.only_in or problem.only_in)]
        problems += certain
        if any(problem.is_error for problem in certain):
            return True
    return False


def _goes_by_outline(rule: Rule, op: ParsedOp) -> object:
    return rule.by_outline(op) if callable(rule.by_outline) else rule.by_outline


def _found_before(problems: list[Problem], _op: Statement, _context: Context) -> Iterable[Problem]:
    return problems
