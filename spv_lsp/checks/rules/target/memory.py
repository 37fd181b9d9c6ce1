"""The shared memory, payload and push constants of an entry point, against the limits of targets and devices."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from spv_lsp.checks.api import Context, Op, Problem, Related, Statement, context_rule
from spv_lsp.checks.codes.target import RESOURCE_LIMIT
from spv_lsp.checks.queries import built_ins_of, content_of, is_built_in, storage_class_of, variable_name
from spv_lsp.checks.queries.entry_interface import ENTRY_KEYS, EntryInterface, interface_of_entry, is_entry
from spv_lsp.checks.queries.limits import PUSH_CONSTANTS, SHARED_MEMORY, Amount, beyond_limits, is_stated, vulkan_limit
from spv_lsp.checks.queries.locations import slots_of
from spv_lsp.lowering.memrefs import element_bytes, element_count, is_memref
from spv_lsp.lowering.type_classes import storage_class_of as storage_class_of_memref
from spv_lsp.model.conversion_key import is_kernel
from spv_lsp.model.types import ArrayType, Member, StructType, VectorType
from spv_lsp.semantics.effects import Effect, effect_of
from spv_lsp.targets.buffer_layout import SCALAR, STD430, extents, is_decorated, rounded_up, size_of

_ALLOCATING = ("memref.alloc", "memref.get_global")
_MOST_VARIABLES_SHOWN = 4
_BYTES_OF_LOCATION = 16
_MOST_GRANULARITY = 32  # to which a driver rounds up the vertices and the primitives of a mesh


class _Size(NamedTuple):
    """Drivers lay shared memory out as they like: at best without gaps, and at worst like a storage buffer."""

    least: int
    most: int
    alignment: int = 1
    is_block: bool = False


@context_rule(*ENTRY_KEYS, emits=[RESOURCE_LIMIT], when=is_entry)
def resource_limit_of_shared_memory(op: Statement, context: Context) -> Iterator[Problem]:
    """To Vulkan, a variable that an entry point lists is in use, even if no op touches it."""
    entry = interface_of_entry(op, context) if is_stated(SHARED_MEMORY, op, context) else None
    if entry is None:
        return
    sizes = _allocations(op, context) if is_kernel(op.parsed) else _variables(entry, "Workgroup")
    if entry.model in ("TaskEXT", "MeshEXT"):
        yield from _of_mesh_stage(entry, _total(sizes), context)
    elif sizes:
        least, most, *_ = _total(sizes)
        largest, *others = sorted(sizes, key=lambda variable: -sizes[variable].least)[:_MOST_VARIABLES_SHOWN]
        notes = [Related(other, None, f"{_name(other)} takes {sizes[other].least} of those bytes") for other in others]
        amount = Amount(SHARED_MEMORY, least, f"{entry.title} uses {least} bytes of shared memory", most)
        for problem in beyond_limits(op, context, largest.parsed.span_of("type"), amount):
            key = tuple(sizes), problem.message.removeprefix(entry.title)
            yield replace(problem, at=largest, related=(*notes, *problem.related), duplicate_key=key)


@context_rule("GlobalVariable", emits=[RESOURCE_LIMIT], when=lambda op: storage_class_of(op) == "PushConstant")
def resource_limit_of_push_constants(op: Statement, context: Context) -> Iterator[Problem]:
    size = size_of(content_of(op.parsed), SCALAR) or 0
    amount = Amount(PUSH_CONSTANTS, size, f"the push constants {variable_name(op.parsed)} take {size} bytes")
    yield from beyond_limits(op, context, op.parsed.span_of("type"), amount)


def _name(variable: Statement) -> str:
    return variable_name(variable.parsed) if variable.parsed.symbol else "this"


def _variables(entry: EntryInterface, storage_class: str) -> dict[Statement, _Size]:
    sizes = {}
    for variable in entry.variables_in(storage_class):
        content = content_of(variable.parsed)
        padded, alignment = next(iter(extents(Member(content), STD430)), (0, 1))
        is_block = isinstance(content, StructType) and is_decorated(content, "Block")
        sizes[variable] = _Size(size_of(content, SCALAR) or 0, padded, alignment, is_block)
    return sizes


def _allocations(kernel: Statement, context: Context) -> dict[Statement, _Size]:
    """Each memref.alloc in workgroup memory becomes a variable, even after a dealloc. So does each global in use."""
    sizes = {}
    for op in _ops_run_by(Op(kernel, context)):
        memref = op.parsed.result
        if op.key in _ALLOCATING and is_memref(memref) and storage_class_of_memref(memref, "shader") == "Workgroup":
            count, stride = element_count(memref) or 0, element_bytes(memref) or 1
            has_three = isinstance(memref.element, VectorType) and memref.element.length == 3
            padded = stride // 3 * 4 if has_three else stride
            variable = op.symbol() or op
            sizes[variable.statement] = _Size(count * stride, count * padded, padded)
    return sizes


def _ops_run_by(kernel: Op) -> Iterator[Op]:
    """Its own, and those of the functions that it calls, each once."""
    functions, seen = [kernel], {kernel}
    for function in functions:  # which grows meanwhile
        for op in function.walk():
            yield op
            if effect_of(op.parsed) is Effect.CALL and (callee := op.symbol()) and callee not in seen:
                seen.add(callee)
                functions.append(callee)


def _total(sizes: Mapping[Statement, _Size]) -> _Size:
    """Blocks all start at the same byte. The other variables can lie in any order."""
    alignment = max((size.alignment for size in sizes.values()), default=1)
    apart = [size for size in sizes.values() if not size.is_block]
    block = max((size.least for size in sizes.values() if size.is_block), default=0)
    most = sum(rounded_up(size.most, alignment) for size in apart)
    return _Size(block + sum(size.least for size in apart), block + most)


def _of_mesh_stage(entry: EntryInterface, shared: _Size, context: Context) -> Iterator[Problem]:
    payload, stage = _total(_variables(entry, "TaskPayloadWorkgroupEXT")), entry.model.removesuffix("EXT")
    uses = {
        "SharedMemory": ("shared memory", [shared]),
        "PayloadAndSharedMemory": ("payload and shared memory", [payload, shared]),
    }
    if stage == "Task":
        uses = {"Payload": ("payload", [payload]), **uses}
    else:
        outputs = _mesh_outputs(entry)
        uses["OutputMemory"] = "outputs", [outputs]
        uses["PayloadAndOutputMemory"] = "payload and outputs", [payload, outputs]
    amounts = []
    for name, (words, parts) in uses.items():
        least, most = sum(part.least for part in parts), sum(part.most for part in parts)
        limit = vulkan_limit(f"max{stage}{name}Size")
        amounts.append(Amount(limit, least, f"{entry.title} uses {least} bytes of {words}", most))
    return beyond_limits(entry.op, context, entry.span, *amounts)


def _mesh_outputs(entry: EntryInterface) -> _Size:
    """Each vertex or primitive takes whole locations, and the bytes of its built-ins. Indices take no room."""
    least = most = 0
    for op in (variable.parsed for variable in entry.variables_in("Output")):
        array = content_of(op)
        if not isinstance(array, ArrayType) or any("Indices" in built_in.name for built_in in built_ins_of(op)):
            continue
        locations = sum(slots.locations.stop - slots.locations.start for slots in slots_of(op, entry.model))
        size = size_of(array.element, SCALAR) or 0
        least += size * array.length
        padded = rounded_up(size, _BYTES_OF_LOCATION) if is_built_in(op) else locations * _BYTES_OF_LOCATION
        most += padded * rounded_up(array.length, _MOST_GRANULARITY)
    return _Size(least, most)
