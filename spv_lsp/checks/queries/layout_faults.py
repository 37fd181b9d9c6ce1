"""What is missing from the layout of a buffer, and what is wrong with it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields
from math import gcd
from typing import Literal, NamedTuple

from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.queries.declarations import block_of, own_types
from spv_lsp.checks.queries.stage_variables import is_built_in
from spv_lsp.checks.queries.types import BUFFER_CLASSES, is_physical
from spv_lsp.model.parsed_op import ParsedOp, per_template
from spv_lsp.model.types import (
    ArrayType,
    MatrixType,
    Member,
    PointerType,
    RuntimeArrayType,
    StructType,
    Type,
    VectorType,
)
from spv_lsp.semantics.module import pointer_of
from spv_lsp.targets.buffer_layout import (
    Placement,
    Rules,
    arrays_around,
    decoration_number,
    extents,
    innermost_first,
    is_decorated,
    matrix_line,
    placements,
    rounded_up,
    standard_rules,
    written_offset,
)
from spv_lsp.text.spelling import shortened

# The ops that bring a buffer in: by a binding, or by its address.
BUFFER_SOURCES = ("GlobalVariable", "func", "Load", "CompositeExtract", "ConvertUToPtr", "Bitcast", "Undef")
_LINE = 16  # bytes; under the relaxed rules a vector must lie within one such line, or start one


class Buffer(NamedTuple):
    type: Type
    storage_class: str


@dataclass(eq=False, slots=True, kw_only=True)
class LayoutProblem(Problem):
    """A problem that a new layout of a buffer mends. `fixes/buffer_layout.py` makes the edits, on request."""

    buffer: Buffer

    @staticmethod
    def of(buffer: Buffer, problem: Problem) -> LayoutProblem:
        return LayoutProblem(**{field.name: getattr(problem, field.name) for field in fields(problem)}, buffer=buffer)


class Fault(NamedTuple):
    kind: Literal["Offset", "MatrixStride", "stride"]  # the number that is wrong
    type: Type  # the struct, or for "stride" the array
    member: int
    message: str


@per_template
def buffers_of(op: ParsedOp) -> list[Buffer]:
    """The memory with an explicit layout that an op declares, or that it has the address of."""
    pointer = pointer_of(op)
    if pointer is None:
        addresses = (one for one in dict.fromkeys(own_types(op)) if isinstance(one, PointerType) and is_physical(one))
        return [Buffer(one.element, one.storage_class) for one in addresses]
    block = (
        block_of(pointer) if pointer.storage_class in (*BUFFER_CLASSES, "Workgroup", "ShaderRecordBufferKHR") else None
    )
    # The serializer cannot write BufferBlock, and a struct of built-ins is in the wrong storage class here.
    is_buffer = block and not is_decorated(block, "BufferBlock") and not is_built_in(op)
    return [Buffer(block, pointer.storage_class)] if block and is_buffer else []


def layout_gap(buffer: Buffer) -> tuple[Type, str] | None:
    """The first type in a buffer whose layout is not given, and what it lacks, with a stride that would be right."""
    rules = standard_rules(buffer.storage_class)
    for part in innermost_first(buffer.type):
        if isinstance(part, ArrayType | RuntimeArrayType) and not part.stride:
            sizes = extents(Member(part), rules)
            stride = rounded_up(max(sizes[1].size, 1), sizes[0].alignment) if sizes else None
            return part, f"needs a stride, as in 'stride={stride}'" if stride else "needs a stride"
        for member in part.members if isinstance(part, StructType) else ():
            if member.offset is None and not is_decorated(member, "Offset"):
                return part, "needs an offset for each member, as in 'f32 [0]'"
            inner = arrays_around(member.type)[1]
            has_order = is_decorated(member, "RowMajor") or is_decorated(member, "ColMajor")
            if isinstance(inner, MatrixType) and not (has_order and is_decorated(member, "MatrixStride")):
                example = f"[0, ColMajor, MatrixStride={rounded_up(*matrix_line(inner, Member(inner), rules))}]"
                return inner, f"needs a stride and an order after its offset, as in '{example}'"
    return None


def first_fault(buffer: Type, rules: Rules) -> Fault | None:
    """In a buffer whose layout is given. One wrong offset tends to break several rules, so the rest are not sought."""
    root = Member(buffer, 0)
    if not extents(root, rules):
        return None
    structs = _structs_in(root, 0)
    seen = set(structs)
    fault = next(_stride_faults(root, rules), None)
    for struct, start in structs:  # which grows meanwhile
        fault = fault or next(_member_faults(struct, start, rules), None)
        if fault:
            break
        fresh = {one: None for member in struct.members for one in _structs_in(member, start) if one not in seen}
        seen.update(fresh)
        structs += fresh
    return fault


def _structs_in(member: Member, start: int) -> list[tuple[StructType, int]]:
    """The struct that a member is, or is an array of, with each place in a line at which one starts."""
    arrays, inner = arrays_around(member.type)
    if not isinstance(inner, StructType):
        return []
    starts = {(start + (written_offset(member) or 0)) % _LINE}
    for array in arrays:
        period = _LINE // gcd(array.stride, _LINE)
        count = min(array.length, period) if isinstance(array, ArrayType) else period
        starts = {(one + index * array.stride) % _LINE for one in starts for index in range(count)}
    return [(inner, one) for one in sorted(starts)]


def _stride_faults(member: Member, rules: Rules) -> Iterator[Fault]:
    arrays = arrays_around(member.type)[0]
    found = extents(member, rules) if arrays else []
    for array, whole, element in zip(arrays, found, found[1:], strict=False):
        subject = f"the stride of this array of {shortened(str(array.element))} is {array.stride}"
        if array.stride % whole.alignment:
            yield Fault("stride", array, 0, f"{subject}, which is not a multiple of its alignment, {whole.alignment}")
        elif array.stride < element.size:
            yield Fault("stride", array, 0, f"{subject}, but each element takes {element.size} bytes")


def _member_faults(struct: StructType, start: int, rules: Rules) -> Iterator[Fault]:
    placed = placements(struct, rules) or ()
    before: tuple[int, Placement] | None = None
    for index, placement in sorted(enumerate(placed), key=lambda pair: pair[1].offset):
        member = struct.members[index]
        reason = _misalignment(member.type, placement, start, rules) or (
            before and _overlap(struct, *before, placement)
        )
        if reason:
            subject = f"member {index} ({shortened(str(member.type))})"
            yield Fault("Offset", struct, index, f"{subject} is at offset {placement.offset}, {reason}")
        matrix, stride = arrays_around(member.type)[1], decoration_number(member, "MatrixStride") or 0
        if isinstance(matrix, MatrixType) and stride % (alignment := matrix_line(matrix, member, rules).alignment):
            message = f"the MatrixStride of member {index} is {stride}, which is not a multiple of {alignment}"
            yield Fault("MatrixStride", struct, index, message)
        yield from _stride_faults(member, rules)
        before = index, placement


def _misalignment(of: Type, placement: Placement, start: int, rules: Rules) -> str | None:
    offset, size, alignment, _ = placement
    is_loose = rules.is_relaxed and isinstance(of, VectorType)
    if is_loose and isinstance(of, VectorType):
        alignment = size // of.length
    if offset % alignment:
        return f"which is not a multiple of its alignment, {alignment}"
    in_line = (start + offset) % _LINE
    if is_loose and in_line and in_line + size > _LINE:
        where = f" when its struct starts {start} bytes after one" if start else ""
        return f"so it straddles a {_LINE}-byte boundary{where}"
    return None


def _overlap(struct: StructType, index: int, earlier: Placement, later: Placement) -> str | None:
    if later.offset < earlier.offset + earlier.size:
        last = earlier.offset + earlier.size - 1
        return f"so it overlaps member {index}, which takes the bytes {earlier.offset} to {last}"
    if later.offset < earlier.offset + earlier.reserved:
        return f"in the padding after member {index}; the next free offset is {earlier.offset + earlier.reserved}"
    if isinstance(struct.members[index].type, RuntimeArrayType) and index == len(struct.members) - 1:
        return f"so it overlaps member {index}, a runtime array that starts at {earlier.offset}"
    return None
