"""Which targets an op of another dialect must convert for, and how to say that it does not."""

from __future__ import annotations

from dataclasses import replace

from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.queries.shortfalls import declaration
from spv_lsp.ir.nodes import Statement
from spv_lsp.lowering.route import Route, route_of
from spv_lsp.semantics.context import Context
from spv_lsp.targets.target import Target, target_scope_of
from spv_lsp.text.diagnostic import Severity


def conversion_targets(op: Statement, context: Context) -> tuple[Target, ...]:
    """The one that MLIR's passes go by comes first. None at all for what may be host code."""
    targets, by_api = context.targets(op), list(context.devices_for(op).split())
    if not targets:  # the conversion is then taken to go by what all the devices of a client API offer
        targets = tuple(devices.as_target(op.parsed.dialect) for devices in by_api)
    elif len(by_api) == 1:
        targets = tuple(replace(target, api=target.api or by_api[0].devices[0].api) for target in targets)
    return targets if targets and route_to(op, targets[0]).must_convert(op.parsed) else ()


def route_to(op: Statement, target: Target) -> Route:
    """The passes that an op goes through. A gpu.launch itself belongs to the code around it."""
    is_launch = op.parsed.key == "gpu.launch"
    return route_of(op.block.region.target_scope if is_launch else target_scope_of(op), target)


def for_target(problem: Problem, target: Target) -> Problem:
    """No pass reads a gpu.module's further targets, so what fails only for one of those is a warning."""
    if not target.is_advisory:
        return problem
    severity = max(problem.severity, Severity.WARNING)
    message = f"for {target.name}, {problem.message}"
    return replace(problem, message=message, severity=severity, related=declaration(target))
