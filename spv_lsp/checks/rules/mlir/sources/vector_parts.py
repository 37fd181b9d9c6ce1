"""Ops of the vector dialect that take a part out of a vector, or put one in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from spv_lsp.checks.api import ParsedOp, Problem, counted, must_be, op_rule, shown
from spv_lsp.checks.codes.mlir import INCONSISTENT_TYPES, SHAPE_MISMATCH, TYPE_NOT_ALLOWED
from spv_lsp.checks.codes.syntax import INVALID_INDEX
from spv_lsp.checks.queries.source_ops import is_poison_index, is_source
from spv_lsp.dialect import release_changes
from spv_lsp.model.attributes import DYNAMIC
from spv_lsp.model.types import Type, VectorType, part_at_depth, same, shape_of

# By op: the whole vector, and its part.
_POSITIONED = {"vector.extract": ("source", "result"), "vector.insert": ("dest", "valueToStore")}


@op_rule(*_POSITIONED, emits=[INCONSISTENT_TYPES, INVALID_INDEX], when=is_source)
def invalid_index_of_position(op: ParsedOp) -> Iterator[Problem]:
    whole, part = _POSITIONED[op.key]
    vector, position, span = op.type_of(whole), op.integers("static_position"), op.span_of("static_position")
    if not isinstance(vector, VectorType) or position is None:
        return
    if len(position) > len(vector.shape):
        message = f"{shown(vector)} has {counted(len(vector.shape), 'dimension')}, but the position has {len(position)}"
        yield INVALID_INDEX.at(span, message)
        return
    for index, size in zip(position, vector.shape, strict=False):
        if not (0 <= index < size or index == DYNAMIC or is_poison_index(op, index)):
            yield INVALID_INDEX.at(span, f"index {index} is outside {shown(vector)}; it must be from 0 to {size - 1}")
            return
    wanted = part_at_depth(vector, len(position))
    if not _is_part(op, op.type_of(part), wanted):
        yield must_be(INCONSISTENT_TYPES, op, part, wanted, "what lies at that position")


def _is_part(op: ParsedOp, found: Type, wanted: Type) -> bool:
    if same(found, wanted):
        return True
    if shape_of(found) == ():
        return shape_of(wanted) is None and not release_changes.SCALAR_VECTOR_PARTS.has(op.dialect)
    if op.key == "vector.insert":  # MLIR compares only the ranks
        return len(shape_of(found) or ()) == len(shape_of(wanted) or ())
    is_lone_element = {shape_of(found), shape_of(wanted)} == {None, (1,)}
    return is_lone_element and not release_changes.EXACT_VECTOR_PARTS.has(op.dialect)


@op_rule("vector.extractelement", "vector.insertelement", emits=[INVALID_INDEX, TYPE_NOT_ALLOWED], when=is_source)
def invalid_index_of_element(op: ParsedOp) -> Iterator[Problem]:
    name = "vector" if op.key == "vector.extractelement" else "dest"
    vector, position = op.type_of(name), op.operands["position"]
    if not isinstance(vector, VectorType):
        return
    if len(vector.shape) > 1:
        yield must_be(TYPE_NOT_ALLOWED, op, name, "a 0-D or 1-D vector")
    elif len(position) != len(vector.shape):
        message = f"{op.name} takes {'a' if vector.shape else 'no'} position in {shown(vector)}"
        yield INVALID_INDEX.at(op.span_of("position"), message)


def _misfit(op: ParsedOp, vector: VectorType, offsets: Sequence[int], sizes: Sequence[int]) -> Problem | None:
    """Why a slice does not lie within the first dimensions of a vector."""
    if any(stride != 1 for stride in op.integers("strides") or ()):
        return INVALID_INDEX.at(op.span_of("strides"), f"{op.name} takes only strides of 1")
    for offset, size, limit in zip(offsets, sizes, vector.shape, strict=False):
        if size < 1:
            return INVALID_INDEX.at(op.span_of("sizes"), f"a slice has at least 1 element, not {size}")
        if offset < 0 or offset + size > limit:
            message = f"a slice of {size} at offset {offset} is outside a dimension of {limit} in {shown(vector)}"
            return INVALID_INDEX.at(op.span_of("offsets"), message)
    return None


@op_rule("vector.extract_strided_slice", emits=[INVALID_INDEX, SHAPE_MISMATCH], when=is_source)
def invalid_index_of_extracted_slice(op: ParsedOp) -> Iterator[Problem]:
    source, offsets, sizes, strides = op.type_of("source"), *map(op.integers, ("offsets", "sizes", "strides"))
    if not isinstance(source, VectorType) or offsets is None or sizes is None or strides is None:
        return
    if not len(offsets) == len(sizes) == len(strides) <= len(source.shape):
        message = f"'offsets', 'sizes' and 'strides' must be equally long, with {len(source.shape)} numbers at most"
        yield INVALID_INDEX.at(op.span_of("offsets"), message)
    elif misfit := _misfit(op, source, offsets, sizes):
        yield misfit
    elif (shape := (*sizes, *source.shape[len(sizes) :])) != shape_of(op.result):
        yield must_be(SHAPE_MISMATCH, op, "result", replace(source, shape=shape), "as 'sizes' says")


@op_rule("vector.insert_strided_slice", emits=[INVALID_INDEX, SHAPE_MISMATCH], when=is_source)
def invalid_index_of_inserted_slice(op: ParsedOp) -> Iterator[Problem]:
    part, whole = op.type_of("valueToStore"), op.type_of("dest")
    offsets, strides = op.integers("offsets"), op.integers("strides")
    if not isinstance(part, VectorType) or not isinstance(whole, VectorType) or offsets is None or strides is None:
        return
    leading = len(whole.shape) - len(part.shape)
    if leading < 0:
        yield must_be(SHAPE_MISMATCH, op, "valueToStore", f"of rank {len(whole.shape)} at most")
    elif len(offsets) != len(whole.shape):
        message = f"{op.name} takes one offset for each dimension of {shown(whole)}, not {len(offsets)}"
        yield INVALID_INDEX.at(op.span_of("offsets"), message)
    elif len(strides) != len(part.shape):
        message = f"{op.name} takes one stride for each dimension of {shown(part)}, not {len(strides)}"
        yield INVALID_INDEX.at(op.span_of("strides"), message)
    elif misfit := _misfit(op, whole, offsets, (1,) * leading + part.shape):
        yield misfit
