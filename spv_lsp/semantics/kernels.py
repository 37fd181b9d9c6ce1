"""How many threads run a kernel: the size of its workgroups, and of the grids that it is launched with.

A kernel is a `gpu.func` that is marked as one, the body of a `gpu.launch`, or a function that is an entry point.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from spv_lsp.ir.nodes import Statement
from spv_lsp.model.attributes import ArrayAttr, RecordAttr, SymbolAttr
from spv_lsp.model.conversion_key import has_kernel_mark
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.semantics.call_graph import entry_points_of, stages_of
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.evaluation import integer_of
from spv_lsp.semantics.module import function_named, module_body
from spv_lsp.semantics.view import Op
from spv_lsp.targets.limits import numbers_of

Sizes = tuple[int | None, int | None, int | None]  # along x, y and z; None where it is not known
UNKNOWN_SIZES: Sizes = (None, None, None)
_MODELS = ("GLCompute", "Kernel", "TaskEXT", "MeshEXT", "TaskNV", "MeshNV")


class Launch(NamedTuple):
    workgroup: Sizes = UNKNOWN_SIZES
    grid: Sizes = UNKNOWN_SIZES  # in workgroups


@query
def launches_of(kernel: Statement, context: Context) -> tuple[Launch, ...]:
    """The different sizes that a kernel runs with, as far as the text tells. None at all for any other function."""
    parsed = kernel.parsed
    if parsed.key == "gpu.launch":
        return (sizes_given_by(Op(kernel, context)),) if parsed.spec and parsed.is_verifiable else ()
    body = module_body(kernel) if parsed.is_spirv else None
    of_entry_point = _entry_point_sizes(body.owner, context).get(kernel) if body and body.owner else None
    if of_entry_point is None and not _is_marked_as_kernel(parsed):
        return ()
    workgroup = of_entry_point or declared_workgroup_size(parsed) or known_sizes(parsed, "block")
    grid = known_sizes(parsed, "grid")
    given = [sizes_given_by(launch) for launch in launch_ops_of(kernel, context)] or [Launch()]
    return tuple(dict.fromkeys(Launch(workgroup or one.workgroup, grid or one.grid) for one in given))


def has_workgroups(function: Statement, context: Context) -> bool:
    """Whether it is a kernel, or a function that one may call. A fragment shader has none."""
    if function.parsed.is_spirv and not _is_marked_as_kernel(function.parsed):
        return function.parsed.has("function") and any(one.model in _MODELS for one in stages_of(function, context))
    return function.parsed.key in ("gpu.func", "gpu.launch") or _is_marked_as_kernel(function.parsed)


def declared_workgroup_size(function: ParsedOp) -> Sizes | None:
    """That of `spirv.entry_point_abi`, which becomes the entry point's own."""
    abi = function.attributes.get(f"{function.dialect.prefix}.entry_point_abi")
    return _sizes(numbers_of(abi.entries.get("workgroup_size"))) if isinstance(abi, RecordAttr) else None


def known_sizes(function: ParsedOp, what: str) -> Sizes | None:
    """What `known_block_size` or `known_grid_size` promises."""
    return _sizes(function.integers(known_size_key(function, what)) or ())


def known_size_key(function: ParsedOp, what: str) -> str:
    """The attribute as it is written. Older releases, and functions of other dialects, have a prefix."""
    key = f"known_{what}_size"
    return key if key in function.attributes else f"gpu.{key}"


def sizes_given_by(launch: Op) -> Launch:
    """For a `gpu.launch` or a `gpu.launch_func`."""

    def along_axes(operand: str) -> Sizes:
        x, y, z = (integer_of(launch.operand(f"{operand}{axis}")) for axis in "XYZ")
        return _positive(x), _positive(y), _positive(z)

    return Launch(along_axes("blockSize"), along_axes("gridSize"))


def kernel_of(launch: Op) -> Op | None:
    """The function that a `gpu.launch_func` names."""
    name = launch.parsed.attributes.get("kernel")
    if not isinstance(name, SymbolAttr) or len(name.nested) != 1:
        return None
    module = launch.symbol(name.name)
    blocks = launch.context.blocks(module.statement.regions[0]) if module and module.statement.regions else []
    first = blocks[0].first if blocks else None
    return Op(first, launch.context).symbol(name.nested[0]) if first else None


def _is_marked_as_kernel(function: ParsedOp) -> bool:
    return has_kernel_mark(function) or f"{function.dialect.prefix}.entry_point_abi" in function.attributes


def _positive(size: int | None) -> int | None:
    return size if size and size > 0 else None


def _sizes(numbers: Sequence[int]) -> Sizes | None:
    return (numbers[0], numbers[1], numbers[2]) if len(numbers) == 3 and min(numbers) > 0 else None


def launch_ops_of(kernel: Statement, context: Context) -> list[Op]:
    module = context.parent(kernel) if kernel.parsed.key == "gpu.func" else None
    host = context.parent(module) if module else None
    return _launches_in(host, context).get(kernel, []) if host else []


@query
def _launches_in(host: Statement, context: Context) -> dict[Statement, list[Op]]:
    """By kernel, the `gpu.launch_func` ops in the functions of a module."""
    launches: dict[Statement, list[Op]] = {}
    functions = [op for block in context.blocks(host.regions[0]) for op in context.ops(block)]
    for function in [function for function in functions if function.parsed.has("function")]:
        users = {user: None for users in context.symbol_uses(function).values() for user in users}
        for launch in (Op(user, context) for user in users if user.parsed.key == "gpu.launch_func"):
            if launch.parsed.spec and launch.parsed.is_verifiable and (kernel := kernel_of(launch)):
                launches.setdefault(kernel.statement, []).append(launch)
    return launches


@query
def _entry_point_sizes(module: Statement, context: Context) -> dict[Statement, Sizes]:
    """For the function of each entry point."""
    sizes = {entry.function: UNKNOWN_SIZES for entry in entry_points_of(module, context)}
    body = module.regions[0]
    for statement in context.members(body, "ExecutionMode") + context.members(body, "ExecutionModeId"):
        mode, name = Op(statement, context), function_named(statement.parsed)
        function = mode.symbol(name.name) if name else None
        if function and function.statement in sizes and (size := _local_size(mode)):
            sizes[function.statement] = size
    return sizes


def _local_size(mode: Op) -> Sizes | None:
    values, kind = mode.parsed.attributes.get("values"), mode.parsed.keyword("execution_mode")
    if kind == "LocalSize":
        return _sizes(numbers_of(values))
    if kind != "LocalSizeId" or not isinstance(values, ArrayAttr):
        return None
    constants = [mode.symbol(name.name) for name in values.elements if isinstance(name, SymbolAttr)]
    fixed = [one.literal("default_value") for one in constants if one and "spec_id" not in one.parsed.attributes]
    return _sizes([number for number in fixed if isinstance(number, int)])
