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
    Statement,
    context_rule,
    shortened,
)
from spv_lsp.semantics.kernels import Sizes, declared_workgroup_size, kernel_of, known_sizes, sizes_given_by

LAUNCH_SIZE = Code(
    "launch-size",
    Severity.WARNING,
    """A kernel's workgroup size is part of its code. Vulkan runs that many threads, whatever a launch asks for, and
    OpenCL refuses the launch. A launch must also keep what known_block_size and known_grid_size promise, since
    passes compute with those.""",
)


def _is_read(launch: ParsedOp) -> bool:
    return launch.spec is not None


@context_rule("gpu.launch_func", emits=[LAUNCH_SIZE], when=_is_read)
def launch_size(launch: Statement, context: Context) -> Iterator[Problem]:
    kernel = kernel_of(Op(launch, context))
    if kernel is None or kernel.key != "gpu.func" or not kernel.statement.regions[0].bound_for_spirv:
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


def _first_difference(asked: Sizes, promised: Sizes) -> int | None:
    return next((axis for axis in range(3) if asked[axis] not in (None, promised[axis])), None)
