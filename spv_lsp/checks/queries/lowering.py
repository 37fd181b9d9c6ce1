"""Which targets an op of another dialect must convert for, and how to say that it does not."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.api.target_scope import TargetScope
from spv_lsp.checks.queries.shortfalls import declaration
from spv_lsp.dialect.model import Dialect
from spv_lsp.ir.nodes import Statement
from spv_lsp.lowering.route import Route, route_of
from spv_lsp.model.conversion_key import is_kernel
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.requirements.devices import DeviceSet, devices_under
from spv_lsp.semantics.context import Context
from spv_lsp.targets.target import Target, target_scope_of
from spv_lsp.text.diagnostic import Severity


def conversion_targets(op: Statement, context: Context) -> tuple[Target, ...]:
    """The one that MLIR's passes go by comes first. None at all for what may be host code."""
    targets = possible_targets(op, context)
    return targets if targets and route_to(op, targets[0]).must_convert(op.parsed) else ()


def possible_targets(op: Statement, context: Context) -> tuple[Target, ...]:
    """Those that an op would be converted for, whether or not any pass insists on that."""
    targets = context.targets(op)
    if environment := context.test_environment:
        targets = tuple(replace(target, api=target.api or environment.api) for target in targets)
    return _with_devices(targets, context.devices_for(op), op.parsed.dialect)


def targets_to_convert_for(scope: TargetScope) -> tuple[Target, ...]:
    """The same for all the ops under a target scope."""
    targets = tuple(scope.targets)
    devices = devices_under(scope.op, targets, scope.devices) if scope.devices else scope.devices
    return _with_devices(targets, devices, next(iter(scope.groups.values())).dialect)


def _with_devices(targets: tuple[Target, ...], devices: DeviceSet, dialect: Dialect) -> tuple[Target, ...]:
    by_api = list(devices.split())
    if not targets:  # the conversion is then taken to go by what all the devices of a client API offer
        return tuple(alike.as_target(dialect) for alike in by_api)
    if len(by_api) == 1:
        return tuple(replace(target, api=target.api or by_api[0].devices[0].api) for target in targets)
    return targets


def kernel_holder(scope: TargetScope) -> Statement | None:
    return holder_of_kernels(scope.op, scope.groups.values())


def holder_of_kernels(target_scope: Statement | None, ops: Iterable[ParsedOp]) -> Statement | None:
    """The gpu.module or gpu.launch, if a scope's ops make up a kernel that is meant for SPIR-V.

    A gpu.module without a kernel is for the passes of the other dialects alone. And one in a log does not count: the
    compiler that wrote it has passes of its own, and the log shows what they did.
    """
    key = target_scope.parsed.key if target_scope else None
    if not target_scope or key not in ("gpu.module", "gpu.launch", "gpu.func"):
        return None
    if target_scope.region.chunk.is_dump:
        return None
    if key == "gpu.launch":
        return target_scope if target_scope.regions[0].bound_for_spirv else None
    if not any(is_kernel(op) or "spirv.entry_point_abi" in op.attributes for op in ops):
        return None
    holder = target_scope.region.owner if key == "gpu.func" else target_scope  # which has a target of its own
    return holder if holder and holder.parsed.key == "gpu.module" else None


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
