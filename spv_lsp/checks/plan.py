"""All that can be decided about the statements of one form before looking at any of them."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import ParamSpec

from spv_lsp.checks.problem import Problem
from spv_lsp.checks.rules import ContextCheck, Stage, context_rule, form_rule
from spv_lsp.syntax.form import Fault, Form
from spv_lsp.syntax.types import Type
from spv_lsp.targets.demands import group_key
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


def plan_of(form: Form) -> Plan:
    if form.plan is None:
        try:
            shared = plan_of(form.original) if form.original else None
            form.plan = shared if shared and not shared.problems else _make(form)  # a message may hold a name
        except Exception:
            _log.exception("could not check %.200r", form.shape)
            form.plan = Plan()
    plan: Plan = form.plan
    return plan


def contained(check: Callable[P, Iterable[Problem]], *args: P.args, **kwargs: P.kwargs) -> list[Problem]:
    """A crash in one check must not silence the others."""
    try:
        return list(check(*args, **kwargs))
    except Exception:
        _log.exception("%s failed on %.200r", getattr(check, "__name__", check), getattr(args[0], "shape", args[0]))
        return []


def _severity(form: Form, fault: Fault) -> Severity:
    """MLIR lets the dialect have unknown ops in generic form, until it serializes them."""
    is_tolerated = form.is_generic and fault.code == "unknown-op" and form.name.startswith(f"{form.dialect.prefix}.")
    return Severity.WARNING if is_tolerated else Severity.ERROR


def _make(form: Form) -> Plan:
    problems = [
        Problem(
            fault.code, fault.message, fault.span, _severity(form, fault), suggestion=fault.suggestion, from_parser=True
        )
        for fault in form.faults
        if fault.code != "undefined-alias"  # reported with the aliases in scope
    ]
    failed = False
    for op in filter(None, (form.wrapped, form)):
        for rule in form_rule.applying_to(op):
            if not failed:
                found = contained(rule.check, op)
                problems += found
                failed = any(problem.is_error for problem in found)
    rules = (rule.check for rule in context_rule.applying_to(form) if not failed or rule.stage is Stage.PLACEMENT)

    single = len(form.bindings) == 1 and form.bindings[0].region is None and not form.bindings[0].hole
    return Plan(
        tuple(problems),
        tuple(rules),
        group_key(form, failed),
        tuple((use.hole, None if use.number else use.type) for use in form.uses if form.complete and form.spec),
        form.bindings[0].types[0] if single else None,
    )
