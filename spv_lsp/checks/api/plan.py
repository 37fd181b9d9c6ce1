"""All that can be decided about the statements of one parsed op before looking at any of them."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import ParamSpec

from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.api.rule import ContextCheck, Stage, context_rule, op_rule
from spv_lsp.model.parsed_op import ParsedOp, ParseError
from spv_lsp.model.types import Type
from spv_lsp.targets.requirement_uses import group_key
from spv_lsp.text.diagnostic import Severity

_log = logging.getLogger(__name__)
P = ParamSpec("P")


@dataclass(frozen=True, slots=True)
class Plan:
    problems: tuple[Problem, ...] = ()
    rules: tuple[ContextCheck, ...] = ()
    needs: frozenset[object] = frozenset()  # statements with equal needs are judged together
    uses: tuple[tuple[int, Type | None], ...] = ()  # the hole and type of each operand to resolve; no type for `%r#1`
    result: Type | None = None  # if the statement defines just one value, with its first name


def plan_of(parsed: ParsedOp) -> Plan:
    if parsed.plan is None:
        try:
            shared = plan_of(parsed.original) if parsed.original else None
            parsed.plan = shared if shared and not shared.problems else _make(parsed)  # a message may hold a name
        except Exception:
            _log.exception("could not check %.200r", parsed.template)
            parsed.plan = Plan()
    plan: Plan = parsed.plan
    return plan


def run_guarded(check: Callable[P, Iterable[Problem]], *args: P.args, **kwargs: P.kwargs) -> list[Problem]:
    """A crash in one check must not silence the others."""
    try:
        return list(check(*args, **kwargs))
    except Exception:
        _log.exception("%s failed on %.200r", getattr(check, "__name__", check), getattr(args[0], "shape", args[0]))
        return []


def _severity(parsed: ParsedOp, fault: ParseError) -> Severity:
    """MLIR lets the dialect have unknown ops in generic form, until it serializes them."""
    is_tolerated = (
        parsed.is_generic and fault.code == "unknown-op" and parsed.name.startswith(f"{parsed.dialect.prefix}.")
    )
    return Severity.WARNING if is_tolerated else Severity.ERROR


def _make(parsed: ParsedOp) -> Plan:
    problems = [
        Problem(
            fault.code,
            fault.message,
            fault.span,
            _severity(parsed, fault),
            suggestion=fault.suggestion,
            from_parser=True,
            slip=fault.slip,
        )
        for fault in parsed.errors
        if fault.code != "undefined-alias"  # reported with the aliases in scope
    ]
    failed = False
    for op in filter(None, (parsed.wrapped, parsed)):
        for rule in op_rule.applying_to(op):
            if not failed:
                found = run_guarded(rule.check, op)
                problems += found
                failed = any(problem.is_error for problem in found)
    rules = (rule.check for rule in context_rule.applying_to(parsed) if not failed or rule.stage is Stage.PLACEMENT)

    single = len(parsed.bindings) == 1 and parsed.bindings[0].region is None and not parsed.bindings[0].name_index
    return Plan(
        tuple(problems),
        tuple(rules),
        group_key(parsed, failed),
        tuple(
            (use.name_index, None if use.number else use.type) for use in parsed.uses if parsed.complete and parsed.spec
        ),
        parsed.bindings[0].types[0] if single else None,
    )
