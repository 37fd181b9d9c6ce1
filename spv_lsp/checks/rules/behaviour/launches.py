"""A launch that does not run the threads that it asks for, or that asks for more workgroups than a device starts."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import (
    Code,
    Context,
    Op,
    ParsedOp,
    Problem,
    Related,
    Severity,
    Span,
    Statement,
    context_rule,
    shortened,
)
from spv_lsp.checks.codes.target import RESOURCE_LIMIT
from spv_lsp.checks.queries.limits import WORKGROUP_COUNTS, Amount, beyond_limits, is_stated
from spv_lsp.devices.vulkan_limits import guaranteed_limits
from spv_lsp.lowering.conversion import side_of
from spv_lsp.semantics.kernels import (
    Sizes,
    declared_workgroup_size,
    kernel_of,
    known_size_key,
    known_sizes,
    launch_ops_of,
    sizes_given_by,
)

LAUNCH_SIZE = Code(
    "launch-size",
    Severity.WARNING,
    """A kernel's workgroup size is part of its code. Vulkan runs that many threads, whatever a launch asks for, and
    OpenCL refuses the launch. A launch must also keep what known_block_size and known_grid_size promise, since
    passes compute with those.""",
    spec=["SPIR-V#Execution_Mode"],
)


def _is_read(launch: ParsedOp) -> bool:
    return launch.spec is not None


@context_rule("gpu.launch_func", emits=[LAUNCH_SIZE], when=_is_read)
def launch_size(launch: Statement, context: Context) -> Iterator[Problem]:
    kernel = kernel_of(Op(launch, context))
    if kernel is None or kernel.key != "gpu.func" or not kernel.parsed.bound_for_spirv:
        return
    given, function = sizes_given_by(Op(launch, context)), kernel.parsed
    promises = [
        ("block", given.workgroup, declared_workgroup_size(function), "a workgroup size of"),
        ("block", given.workgroup, known_sizes(function, "block"), "known_block_size"),
        ("grid", given.grid, known_sizes(function, "grid"), "known_grid_size"),
    ]
    for what, asked, promised, promise in promises:
        axis = _first_difference(asked, promised) if promised else None
        if promised and axis is not None:
            name = shortened(function.symbol.name) if function.symbol else ""
            message = (
                f"this launch asks for {asked[axis]} {'threads' if what == 'block' else 'workgroups'} along "
                f"{'xyz'[axis]}, but @{name} is compiled with {promise} {list(promised)}; make the two agree"
            )
            note = Related(kernel.statement, function.symbol.span if function.symbol else None, "the kernel is here")
            yield LAUNCH_SIZE.at(launch.parsed.operands[f"{what}Size{'XYZ'[axis]}"][0].span, message, related=(note,))
            return


@context_rule("gpu.launch_func", "gpu.launch", emits=[RESOURCE_LIMIT], when=_is_read)
def resource_limit_of_launch(statement: Statement, context: Context) -> Iterator[Problem]:
    launch = Op(statement, context)
    kernel = launch if launch.key == "gpu.launch" else kernel_of(launch)
    if kernel and any(region.bound_for_spirv for region in kernel.statement.regions):
        for axis, groups in enumerate(sizes_given_by(launch).grid):
            span = launch.parsed.operands[f"gridSize{'XYZ'[axis]}"][0].span
            yield from _too_many_workgroups(groups, axis, kernel, span)


@context_rule("gpu.func", emits=[RESOURCE_LIMIT], when=lambda op: op.bound_for_spirv and known_sizes(op, "grid"))
def resource_limit_of_known_grid(statement: Statement, context: Context) -> Iterator[Problem]:
    """A launch in the same text gets the message in its place."""
    kernel, name = Op(statement, context), known_size_key(statement.parsed, "grid")
    for axis, groups in enumerate(known_sizes(kernel.parsed, "grid") or ()):
        problems = list(_too_many_workgroups(groups, axis, kernel, kernel.parsed.span_of(name)))
        if problems and not any(sizes_given_by(launch).grid[axis] for launch in launch_ops_of(statement, context)):
            yield from problems


def _too_many_workgroups(groups: int | None, axis: int, kernel: Op, span: Span) -> Iterator[Problem]:
    """Many devices start more than Vulkan promises, so that is information until a device or a preset is named."""
    limit, (statement, context) = WORKGROUP_COUNTS[axis], kernel
    promised = limit.passed_by(groups or 0, guaranteed_limits((1, 0)))
    if not groups or not promised:
        return
    words = f"the grid has {groups} workgroups along {'xyz'[axis]}"
    if is_stated(limit, statement, context):
        yield from beyond_limits(statement, context, span, Amount(limit, groups, words))
    elif any(side_of(target) == "shader" for target in context.targets(statement)):
        message = (
            f"{words}, but Vulkan guarantees only {promised} ({limit.in_vulkan}); use larger workgroups, "
            "or name your devices if they allow more"
        )
        yield RESOURCE_LIMIT.at(span, message, severity=Severity.INFORMATION)


def _first_difference(asked: Sizes, promised: Sizes) -> int | None:
    return next((axis for axis in range(3) if asked[axis] not in (None, promised[axis])), None)
