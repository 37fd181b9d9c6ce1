"""The directives that only the formats of older releases use. Those leave out types that newer ones spell."""

from __future__ import annotations

from collections.abc import Sequence

from spv_lsp.model.types import (
    I32,
    UNKNOWN,
    CooperativeMatrixType,
    PointerType,
    StructType,
    Type,
    member_count,
    member_type,
)
from spv_lsp.syntax.ops.matching import Draft, directive, note_type
from spv_lsp.syntax.reader import Mismatch, Reader
from spv_lsp.syntax.values.types import read_type, read_type_list
from spv_lsp.text.spelling import counted


@directive("i32")
def _i32(_reader: Reader, draft: Draft, name: str) -> None:
    if draft.operands.get(name):
        draft.types[name] = [I32]


def _pointer(reader: Reader, draft: Draft, name: str) -> Type:
    first, found = reader.peek(), read_type(reader)
    if not isinstance(found, PointerType) and found is not UNKNOWN:
        raise Mismatch(f"expected a pointer type, not {found}", reader.since(first), "invalid-type")
    note_type(reader, draft, name, found, reader.since(first))
    return found


@directive("AtomicPointer", "pointer-type")
def _atomic_pointer(reader: Reader, draft: Draft, name: str) -> None:
    pointer = _pointer(reader, draft, name)
    for value in draft.spec.operands + draft.spec.results:
        draft.types.setdefault(value.name, [pointer.element if isinstance(pointer, PointerType) else UNKNOWN])


@directive("ChainTypes", "pointer-type, index-type, ...")
def _chain_types(reader: Reader, draft: Draft, name: str) -> None:
    pointer = _pointer(reader, draft, name)
    element, indices = draft.operands.get("element", []), draft.operands.get("indices", [])
    if not element and not indices:
        raise Mismatch(f"{reader.parsed.name} needs at least one index", reader.parsed.span, "operand-count")
    reader.expect(",")
    first, types = reader.peek(), read_type_list(reader)
    span = reader.since(first)
    if len(types) != len(element + indices):
        message = f"{counted(len(element + indices), 'operand')} in brackets, but {counted(len(types), 'index type')}"
        raise Mismatch(message, span, "operand-count")
    if element:
        note_type(reader, draft, "element", types[0], span)
    draft.types["indices"], reader.parsed.type_spans["indices"] = types[len(element) :], span
    draft.all_result_types = [chain_result(pointer, [None] * len(indices))]


def chain_result(pointer: Type, indices: Sequence[int | None]) -> Type:
    """The pointer that an access chain yields. UNKNOWN if that depends on an index that is None, or there is none."""
    if not isinstance(pointer, PointerType):
        return UNKNOWN
    reached: Type | None = pointer.element
    for index in indices:
        if reached is None or (index is None and isinstance(reached, StructType) and len(set(reached.parts)) != 1):
            return UNKNOWN
        reached = member_type(reached, index or 0)
    if reached is None or reached is UNKNOWN or UNKNOWN in reached.parts:
        return UNKNOWN
    return PointerType(pointer.prefix, reached, pointer.storage_class)


@directive("Constructed", "composite-type")
def _constructed(reader: Reader, draft: Draft, name: str, result: str) -> None:
    """Each constituent has the type of the member at its place."""
    first, found = reader.peek(), read_type(reader)
    span, given = reader.since(first), len(draft.operands[name])
    wanted = 1 if isinstance(found, CooperativeMatrixType) else member_count(found)
    if wanted is not None and wanted != given:
        raise Mismatch(f"{found} takes {counted(wanted, 'constituent')}, not {given}", span, "operand-count")
    if wanted is None and member_type(found, 0) is None:
        raise Mismatch(f"the result must be a composite, not {found}", span, "invalid-type")
    note_type(reader, draft, result, found, span)
    draft.types[name] = [member_type(found, index) or UNKNOWN for index in range(given)]
