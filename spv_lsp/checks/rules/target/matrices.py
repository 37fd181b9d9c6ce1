"""What cooperative matrices ask of the workgroup that computes them, and of the memory that they lie in."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from spv_lsp.checks.api import Context, Op, ParsedOp, Problem, Related, Statement, context_rule, integer_of, query
from spv_lsp.checks.api.problem import Stop
from spv_lsp.checks.codes.target import RESOURCE_LIMIT
from spv_lsp.checks.queries import VULKAN, bits_of, module_body, pointee
from spv_lsp.checks.queries.device_shortfalls import some_devices, unknown
from spv_lsp.checks.queries.entry_interface import EntryInterface, entries_in, interface_of_entry, is_entry
from spv_lsp.devices.device import Device
from spv_lsp.model.types import CooperativeMatrixType, MmaMatrixType
from spv_lsp.requirements.devices import offers
from spv_lsp.semantics.call_graph import function_around, with_callees

_MOST_ALIGNMENT = 16


def _gives_matrix(op: ParsedOp) -> bool:
    return op.result.kind == "coopmatrix" or (op.is_source and isinstance(op.result, MmaMatrixType))


@context_rule(emits=[RESOURCE_LIMIT], when=_gives_matrix)
def resource_limit_of_partial_subgroups(op: Statement, context: Context) -> Iterator[Problem]:
    """All invocations of a subgroup hold a matrix together, so the workgroup must fill its subgroups along x."""
    function = function_around(op) if context.devices else None
    for entry, problem in _of_entries_reaching(function, context) if function else ():
        note = Related(op, None, "this cooperative matrix takes whole subgroups")
        yield replace(problem, related=(note,), duplicate_key=(entry, "matrices"))


@context_rule("KHR.CooperativeMatrixLoad", "KHR.CooperativeMatrixStore", emits=[RESOURCE_LIMIT], only_in=VULKAN)
def resource_limit_of_matrix_stride(op: Statement, context: Context) -> Iterator[Problem]:
    parsed, stride = op.parsed, integer_of(Op(op, context).operand("stride"))
    matrix = parsed.result if parsed.results else parsed.type_of("object")
    if stride is None or not isinstance(matrix, CooperativeMatrixType):
        return
    noun, length = ("row", matrix.columns) if parsed.keyword("matrix_layout") == "RowMajor" else ("column", matrix.rows)
    alignment = min(_MOST_ALIGNMENT, length * (bits_of(matrix.element) or 0) // 8)
    size = stride * (bits_of(pointee(parsed.type_of("pointer"))) or 0) // 8
    if alignment and size % alignment:
        message = (
            f"the stride is {size} bytes, but in Vulkan each {noun} of this matrix starts at a multiple of {alignment}"
        )
        yield RESOURCE_LIMIT.at(parsed.operands["stride"][0].span, message)


@query
def _reach(module: Statement, context: Context) -> tuple[dict[Statement, int], list[tuple[EntryInterface, int]]]:
    """A bit for each function, and each entry point with the bits of those that it reaches."""
    bits: dict[Statement, int] = {}
    reached = with_callees(module, context, lambda function: bits.setdefault(function, 1 << len(bits)))
    return bits, [(entry, reached.get(entry.function, 0)) for entry in entries_in(module, context)]


@query
def _of_entries_reaching(function: Statement, context: Context) -> list[tuple[Statement, Problem]]:
    body = module_body(function)
    if body and body.owner:
        bits, reach = _reach(body.owner, context)
        entries = [entry for entry, reached in reach if reached & bits.get(function, 0)]
    else:
        own = interface_of_entry(function, context) if is_entry(function.parsed) else None
        entries = [own] if own else []
    return [(entry.op, problem) for entry in entries for problem in _of_entry(entry, context)]


def _of_entry(entry: EntryInterface, context: Context) -> Iterator[Problem]:
    mode, asked = entry.mode("LocalSize", "LocalSizeId"), next(iter(entry.numbers("SubgroupSize")), None)
    among = context.devices_for(entry.op).for_api("Vulkan")
    if mode is None or not mode.numbers:
        return
    width = mode.numbers[0]
    able = [device for device in among.devices if offers(device, "CooperativeMatrixKHR")]
    sizes = {device: asked or device.limits.subgroup_size for device in able}
    unfilled = {device: size for device, size in sizes.items() if not size or width % size}
    stopped = {device: size for device, size in unfilled.items() if size and (asked or not _can_divide(device, width))}
    if stopped:
        whose = some_devices(list(stopped), among, remarks=list(stopped.values()))
        message = f"cooperative matrices need whole subgroups, but {width} along x does not fill those of {whose}"
        stops = (Stop(device, f"a subgroup size that divides {width}", size) for device, size in stopped.items())
        yield replace(RESOURCE_LIMIT.at(mode.span, message, at=mode.op), stops=tuple(stops))
    if doubted := [device for device in unfilled if device not in stopped]:
        reason = f"the file does not tell whether the subgroup size will divide {width}; ask for one that does"
        yield replace(unknown(RESOURCE_LIMIT, mode.span, (Stop(device, reason) for device in doubted)), at=mode.op)


def _can_divide(device: Device, width: int) -> bool:
    """Whether the host can ask for a smaller subgroup that does. A compiler's output no longer says that it will."""
    least = device.limits.min_subgroup_size
    return "subgroupSizeControl" in device.features and least is not None and width % least == 0
