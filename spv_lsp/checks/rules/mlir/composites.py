"""Ops that build composites and take them apart."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import ParsedOp, Problem, counted, inside, must_be, op_rule, result_span, shown
from spv_lsp.checks.codes.mlir import CONSTITUENT_MISMATCH, INCONSISTENT_TYPES, SHAPE_MISMATCH, TYPE_NOT_ALLOWED
from spv_lsp.checks.codes.syntax import INVALID_INDEX
from spv_lsp.dialect import release_changes
from spv_lsp.model.attributes import ArrayAttr, IntegerAttr
from spv_lsp.model.derived_types import BadIndex, indexed_type
from spv_lsp.model.types import UNKNOWN, CooperativeMatrixType, VectorType, member_count, member_type, same

_UNDEFINED_COMPONENT = (-1, 0xFFFFFFFF)


@op_rule("CompositeConstruct", emits=[CONSTITUENT_MISMATCH, TYPE_NOT_ALLOWED])
def constituent_mismatch(op: ParsedOp) -> Iterator[Problem]:
    result, uses = op.result, op.uses
    count = 1 if isinstance(result, CooperativeMatrixType) else member_count(result)
    if count is None and uses and release_changes.UNSIZED_CONSTRUCTION.has(op.dialect):
        count = 1
    if isinstance(result, VectorType) and len(uses) == 1 and release_changes.CHECKED_VECTOR_PARTS.has(op.dialect):
        yield CONSTITUENT_MISMATCH.at(uses[0].span, "a vector is built from at least two parts")
        return
    if count is None:
        if uses:  # MLIR counts no members in such a type
            message = f"{op.name} cannot make {shown(result)}, whose size is unknown"
            yield TYPE_NOT_ALLOWED.at(result_span(op), message)
        return
    in_pieces = (
        isinstance(result, VectorType) and len(uses) != count and not release_changes.WHOLE_CONSTITUENTS.has(op.dialect)
    )
    given = sum(use.type.length if in_pieces and isinstance(use.type, VectorType) else 1 for use in uses)
    if given != count:
        noun = "component" if in_pieces else "constituent"
        message = f"{shown(result)} is made of {counted(count, noun)}, not {given}"
        yield CONSTITUENT_MISMATCH.at(result_span(op), message)
        return
    for index, use in enumerate(uses):
        found = use.type.element if in_pieces and isinstance(use.type, VectorType) else use.type
        wanted = member_type(result, index) or UNKNOWN
        if not same(found, wanted):
            message = f"{shown(result)} needs {shown(wanted)} here, not {shown(found)}"
            yield CONSTITUENT_MISMATCH.at(use.span, message)
            return


@op_rule("CompositeExtract", "CompositeInsert", emits=[INVALID_INDEX, INCONSISTENT_TYPES])
def invalid_index_of_member(op: ParsedOp) -> Iterator[Problem]:
    composite, indices = op.type_of("composite"), op.attributes.get("indices")
    name = "object" if op.key == "CompositeInsert" else "component"
    member = indexed_type(composite, indices) if indices else UNKNOWN
    if isinstance(member, BadIndex):
        yield INVALID_INDEX.at(member.span, member.message)
    elif not same(member, op.type_of(name)):
        yield must_be(INCONSISTENT_TYPES, op, name, member, "the member at these indices")
    elif not same(composite, op.type_of("result")):
        yield must_be(INCONSISTENT_TYPES, op, "result", composite, "the type of the composite")


@op_rule("VectorShuffle", emits=[INVALID_INDEX, SHAPE_MISMATCH])
def invalid_index_of_shuffle(op: ParsedOp) -> Iterator[Problem]:
    picks, result = op.attributes.get("components"), op.result
    if not isinstance(picks, ArrayAttr) or not isinstance(result, VectorType):
        return
    if len(picks.elements) != result.length:
        message = f"{shown(result)} has {result.length} components, but this list picks {len(picks.elements)}"
        yield SHAPE_MISMATCH.at(picks.span, message)
        return
    total = sum(member_count(use.type) or 0 for use in op.uses)
    for pick in picks.elements:
        index = pick.value if isinstance(pick, IntegerAttr) else None
        if index is not None and not 0 <= index < total and index not in _UNDEFINED_COMPONENT:
            message = f"the two vectors have the components 0 to {total - 1}, not {index}; -1 leaves one undefined"
            yield INVALID_INDEX.at(inside(picks, pick), message)
            return
