"""Sizes, alignments and offsets in memory, by the rules of Vulkan's "Offset and Stride Assignment".

An offset or a stride that the type spells out is taken as it is. One that it leaves out is the lowest that the rules
allow, so `!spirv.struct<(f32, vector<3xf32>)>` has its vector at 16 and takes 28 bytes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from spv_lsp.model.types import (
    BOOL,
    ArrayType,
    FloatType,
    IntegerType,
    MatrixType,
    Member,
    PointerType,
    RuntimeArrayType,
    StructType,
    Type,
    VectorType,
)
from spv_lsp.targets.environment import Environment

_LARGEST = 1 << 64  # arrays nest a thousand deep, and Python refuses to print the size that makes


class Rules(NamedTuple):
    name: str
    least_alignment: int = 1  # of an array, a matrix or a struct
    is_relaxed: bool = False  # a vector member may be aligned like its components, if it straddles no 16 bytes
    is_scalar: bool = False  # everything is aligned like its largest scalar


STD140, STD430, SCALAR = Rules("std140", 16), Rules("std430"), Rules("scalar", is_scalar=True)
ALL_RULES = (STD140, STD140._replace(is_relaxed=True), STD430, STD430._replace(is_relaxed=True), SCALAR)


class Extent(NamedTuple):
    size: int  # up to the last byte that is used; a runtime array counts as empty
    alignment: int


class Placement(NamedTuple):
    """Where a struct's member lies."""

    offset: int
    size: int
    alignment: int
    reserved: int  # its size, and the padding after an array or a struct, in which no other member may lie


_placements: dict[Rules, WeakKeyDictionary[Type, tuple[Placement, ...] | None]] = defaultdict(WeakKeyDictionary)


def standard_rules(storage_class: str) -> Rules:
    """Those that every Vulkan device takes."""
    return STD140 if storage_class == "Uniform" else STD430


def rules_in(environment: Environment, storage_class: str) -> Rules:
    """The most lenient that a version of Vulkan with some features takes."""
    features = environment.features
    scalar = "workgroupMemoryExplicitLayoutScalarBlockLayout" if storage_class == "Workgroup" else "scalarBlockLayout"
    if scalar in features:
        return SCALAR
    rules = STD430 if "uniformBufferStandardLayout" in features else standard_rules(storage_class)
    return rules._replace(is_relaxed=environment.version != (1, 0) or "VK_KHR_relaxed_block_layout" in features)


def rounded_up(size: int, alignment: int) -> int:
    return size + -size % alignment


def is_decorated(subject: Member | StructType, name: str) -> bool:
    return bool(subject.decorations) and name in [decoration.name for decoration in subject.decorations]


def decoration_number(member: Member, name: str) -> int | None:
    """The 16 of `MatrixStride=16`."""
    value = next((one.value for one in member.decorations if one.name == name), None)
    digits = (value or "").partition(" ")[0]
    return int(digits) if digits.isdecimal() and len(digits) < 20 else None


def written_offset(member: Member) -> int | None:
    """MLIR keeps 32 bits of it, without a sign."""
    return decoration_number(member, "Offset") if member.offset is None else member.offset % (1 << 32)


def arrays_around(of: Type) -> tuple[list[ArrayType | RuntimeArrayType], Type]:
    """The arrays that a type consists of, the outermost first, and what the innermost holds."""
    arrays = []
    while isinstance(of, (ArrayType, RuntimeArrayType)):
        arrays.append(of)
        of = of.element
    return arrays, of


def innermost_first(root: Type, known: Container[Type] = ()) -> Iterator[Type]:
    """A type and each distinct type that lies in its memory, parts first. What it points to is left out."""
    pending, seen = [(root, False)], set()
    while pending:
        found, has_parts_done = pending.pop()
        if has_parts_done:
            yield found
        elif found not in seen and found not in known:
            seen.add(found)
            pending.append((found, True))
            if not isinstance(found, PointerType):
                pending += [(part, False) for part in reversed(found.parts)]


def size_of(of: Type, rules: Rules = STD430) -> int | None:
    """In bytes. None for a type that has no size, such as an image. A bool counts as 4, as it does in shared memory."""
    found = extents(Member(of), rules)
    return found[0].size if found else None


def extents(member: Member, rules: Rules) -> list[Extent]:
    """That of a member's type and, while that is an array, of its element. Empty if it has no size."""
    arrays, inner = arrays_around(member.type)
    innermost = _extent(inner, member, rules)
    if innermost is None:
        return []
    found = [innermost]
    for array in reversed(arrays):
        size, alignment = found[-1].size, max(found[-1].alignment, rules.least_alignment)
        stride = array.stride or rounded_up(size, alignment)
        size = (array.length - 1) * stride + size if isinstance(array, ArrayType) else 0
        found.append(Extent(min(size, _LARGEST), alignment))
    return found[::-1]


def placements(struct: StructType, rules: Rules) -> tuple[Placement, ...] | None:
    """One for each member. None if a member has no size."""
    known = _placements[rules]
    for part in () if struct in known else innermost_first(struct, known):
        if isinstance(part, StructType):
            known[part] = _placed(part, rules)
    return known[struct]


def place(member: Member, lowest: int, rules: Rules) -> Placement | None:
    """A member at its written offset, or else at the first that suits it from `lowest` on."""
    found = extents(member, rules)
    if not found:
        return None
    size, alignment = found[0]
    is_padded = isinstance(member.type, (ArrayType, StructType)) and not rules.is_scalar
    offset = written_offset(member)
    offset = rounded_up(lowest, alignment) if offset is None else offset
    return Placement(offset, size, alignment, rounded_up(size, alignment) if is_padded else size)


def matrix_line(matrix: MatrixType, member: Member, rules: Rules) -> Extent:
    """That of one column of a matrix, or of one row if the member that holds it is RowMajor."""
    length = matrix.columns if is_decorated(member, "RowMajor") else matrix.element.length
    size, alignment = _vector(length, _bytes(matrix.element.element) or 1, rules)
    return Extent(size, max(alignment, rules.least_alignment))


def _placed(struct: StructType, rules: Rules) -> tuple[Placement, ...] | None:
    found, end = [], 0
    for member in struct.members:
        placement = place(member, end, rules)
        if placement is None:
            return None
        found.append(placement)
        end = min(placement.offset + placement.reserved, _LARGEST)
    return None if struct.is_reference else tuple(found)


def _bytes(scalar: Type) -> int | None:
    if isinstance(scalar, PointerType):
        return 8 if scalar.storage_class == "PhysicalStorageBuffer" else None
    return 4 if scalar is BOOL else scalar.width // 8 or None if isinstance(scalar, (IntegerType, FloatType)) else None


def _vector(length: int, component: int, rules: Rules) -> Extent:
    return Extent(length * component, component * (1 if rules.is_scalar or length < 2 else 2 if length == 2 else 4))


def _extent(of: Type, member: Member, rules: Rules) -> Extent | None:
    if isinstance(of, StructType):
        found = placements(of, rules)
        if found is None:
            return None
        size = max((one.offset + one.size for one in found), default=0)
        return Extent(size, max([rules.least_alignment, *(one.alignment for one in found)]))
    if isinstance(of, MatrixType):
        line = matrix_line(of, member, rules)
        stride = decoration_number(member, "MatrixStride") or rounded_up(*line)
        is_by_rows = is_decorated(member, "RowMajor")
        return Extent(
            (of.element.length - 1) * stride + line.size if is_by_rows else of.columns * stride, line.alignment
        )
    length, component = (of.length, _bytes(of.element)) if isinstance(of, VectorType) else (1, _bytes(of))
    return _vector(length, component, rules) if component else None
