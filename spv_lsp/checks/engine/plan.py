"""All that can be decided about the statements of one template before looking at any of them.

For `% = spirv.IAdd %, % : i32` the plan says: the op rules found nothing, no context rule applies, names 1 and 2 must
be values of type i32, and name 0 is a new one of that type. Checking such a statement is then three look-ups.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial

from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.api.rule import ContextCheck, ContextRule, OpRule, Rule
from spv_lsp.checks.engine.running import crashed, hold_to_declaration, run_guarded
from spv_lsp.checks.rules import RULES, all_codes
from spv_lsp.ir.nodes import Statement
from spv_lsp.ir.parse_cache import visible_aliases
from spv_lsp.model.parsed_op import ParsedOp, ParseError
from spv_lsp.model.types import Type
from spv_lsp.syntax.statements import parse_template
from spv_lsp.syntax.templates import MASK, joined, without_names
from spv_lsp.targets.requirement_uses import group_key
from spv_lsp.text.diagnostic import Severity

Checks = tuple[tuple[Rule, ContextCheck], ...]


@dataclass(frozen=True, slots=True)
class Plan:
    problems: tuple[Problem, ...] = ()
    rules: Checks = ()  # what is left to run for each statement
    rules_if_spared: Checks = ()  # without those that an outline decides
    needs: frozenset[object] = frozenset()  # statements with equal needs are judged together
    # The name index and the type of each operand to resolve. There is no type for `%r#1`.
    uses: tuple[tuple[int, Type | None], ...] = ()
    result: Type | None = None  # if the statement defines just one value, with its first name
    suits_copies: bool = False  # whether it holds for templates that differ only in their names


def plan_of(parsed: ParsedOp) -> Plan:
    if parsed.plan is None:
        try:
            shared = plan_of(parsed.original) if parsed.original else None
            parsed.plan = shared if shared and shared.suits_copies else _make(parsed)
        except Exception as error:
            parsed.plan = Plan(tuple(crashed("the choice of rules", error, parsed)))
    plan: Plan = parsed.plan
    return plan


def is_valid(parsed: ParsedOp) -> bool:
    """Whether an op is right in itself."""
    return parsed.is_verifiable and not any(problem.is_error for problem in plan_of(parsed).problems)


@cache
def rules_for(key: str | None) -> tuple[list[OpRule], list[ContextRule]]:
    """In the order of the list. For None, those that name no op."""
    found = [rule for rule in RULES if not rule.keys or key in rule.keys]
    return [one for one in found if isinstance(one, OpRule)], [one for one in found if isinstance(one, ContextRule)]


@cache
def _keys_with_rules() -> frozenset[str]:
    return frozenset(key for rule in RULES for key in rule.keys)


def _candidates(op: ParsedOp) -> tuple[list[OpRule], list[ContextRule]]:
    is_known = (op.spec or not op.is_spirv) and op.key in _keys_with_rules()
    return rules_for(op.key if is_known else None)


def _applies(rule: Rule, op: ParsedOp) -> bool:
    return (op.is_verifiable or rule.unverifiable_too) and (rule.when is None or bool(rule.when(op)))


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


def _make(parsed: ParsedOp) -> Plan:
    # An undefined alias is reported by a rule, which knows the aliases in scope.
    problems = [_of_parser(parsed, error) for error in parsed.errors if error.code != "undefined-alias"]
    deferred: list[tuple[Rule, ContextCheck]] = []
    failed = reads_names = False
    for op in filter(None, (parsed.wrapped, parsed)):
        for rule in _candidates(op)[0]:
            reads_names |= rule.reads_names or rule.reads_constants
            if failed or not _applies(rule, op):
                continue
            if rule.reads_constants and MASK in op.template:
                deferred.append((rule, partial(_with_digits, rule, op is parsed.wrapped)))
            elif found := run_guarded(rule.name, rule.check, op):
                hold_to_declaration(rule, found)
                if conditional := [problem for problem in found if rule.only_in or problem.only_in]:
                    deferred.append((rule, partial(_found_before, conditional)))
                certain = [problem for problem in found if not (rule.only_in or problem.only_in)]
                problems += certain
                failed = any(problem.is_error for problem in certain)
    candidates = _candidates(parsed)[1]
    rules: list[tuple[Rule, ContextCheck]] = [
        (rule, rule.check) for rule in candidates if (not failed or rule.invalid_too) and _applies(rule, parsed)
    ]
    reads_names |= any(rule.reads_names for rule in candidates)
    single = len(parsed.bindings) == 1 and parsed.bindings[0].region is None and not parsed.bindings[0].name_index
    uses = parsed.uses if parsed.complete and parsed.spec else ()
    rules += () if failed else deferred
    return Plan(
        tuple(problems),
        tuple(rules),
        tuple(one for one in rules if not _goes_by_outline(one[0], parsed)),
        group_key(parsed, failed),
        tuple((use.name_index, None if use.number else use.type) for use in uses),
        parsed.bindings[0].types[0] if single else None,
        suits_copies=not (problems or deferred or reads_names),  # a message may hold a name
    )


def _goes_by_outline(rule: Rule, op: ParsedOp) -> object:
    return rule.by_outline(op) if callable(rule.by_outline) else rule.by_outline


def _found_before(problems: list[Problem], _op: Statement, _context: Context) -> Iterable[Problem]:
    return problems


def _with_digits(rule: OpRule, is_wrapped: bool, op: Statement, _context: Context) -> Iterator[Problem]:
    """Masks stand one for each digit, so the spans fit the template too."""
    template, _ = without_names(joined([segment.text for segment in op.segments]))
    exact = parse_template(template, op.parsed.dialect, visible_aliases(op, op.parsed.aliases))
    yield from rule.check((is_wrapped and exact.wrapped) or exact)
