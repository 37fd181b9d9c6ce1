"""Ops of the vector dialect that rearrange a whole vector."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from spv_lsp.checks.api import ParsedOp, Problem, counted, must_be, op_rule, shown, type_span
from spv_lsp.checks.codes.mlir import INCONSISTENT_TYPES, INVALID_CAST, SHAPE_MISMATCH, TYPE_NOT_ALLOWED
from spv_lsp.checks.codes.syntax import INVALID_INDEX
from spv_lsp.checks.queries.source_ops import is_poison_index, is_source, width_of
from spv_lsp.model.types import ShapedType, VectorType, same


@op_rule("vector.broadcast", emits=[SHAPE_MISMATCH], when=is_source)
def shape_mismatch_of_broadcast(op: ParsedOp) -> Iterator[Problem]:
    source, result = op.type_of("source"), op.result
    if isinstance(source, ShapedType):
        yield must_be(SHAPE_MISMATCH, op, "source", "a scalar or a vector")
    if not isinstance(source, VectorType) or not isinstance(result, VectorType):
        return
    last_first = zip(reversed(source.shape), reversed(result.shape), strict=False)
    if len(source.shape) > len(result.shape):
        reason = "it has more dimensions"
    elif sizes := next((sizes for sizes in last_first if sizes[0] not in (1, sizes[1])), None):
        reason = f"only a dimension of 1 can be stretched, not one of {sizes[0]} to {sizes[1]}"
    else:
        return
    yield SHAPE_MISMATCH.at(
        type_span(op, "vector"), f"{shown(source)} cannot be broadcast to {shown(result)}: {reason}"
    )


@op_rule("vector.bitcast", emits=[INVALID_CAST], when=is_source)
def invalid_cast_of_vector_bits(op: ParsedOp) -> Iterator[Problem]:
    source, result = op.type_of("source"), op.result
    if not isinstance(source, VectorType) or not isinstance(result, VectorType):
        return
    before, after = ((width_of(one.element) or 0) * (one.shape or (1,))[-1] for one in (source, result))
    if source.shape[:-1] != result.shape[:-1]:
        yield INVALID_CAST.at(type_span(op, "result"), f"{op.name} can change only the last dimension")
    elif before and after and before != after:
        where = " in its last dimension" if len(source.shape) > 1 else ""
        message = f"{op.name} keeps the bits, but {shown(source)} has {before}{where} and {shown(result)} has {after}"
        yield INVALID_CAST.at(type_span(op, "result"), message)


@op_rule("vector.shape_cast", emits=[INVALID_CAST], when=is_source)
def invalid_cast_of_shape(op: ParsedOp) -> Iterator[Problem]:
    source, result = op.type_of("source"), op.result
    if not isinstance(source, VectorType) or not isinstance(result, VectorType):
        return
    if not same(source.element, result.element):
        yield INVALID_CAST.at(type_span(op, "result"), f"{op.name} cannot change the element type")
    elif source.length != result.length:
        message = f"{op.name} keeps the elements, but {shown(source)} has {source.length}, not {result.length}"
        yield INVALID_CAST.at(type_span(op, "result"), message)


@op_rule("vector.shuffle", emits=[INCONSISTENT_TYPES, INVALID_INDEX, SHAPE_MISMATCH], when=is_source)
def invalid_index_of_vector_shuffle(op: ParsedOp) -> Iterator[Problem]:
    first, second, mask = op.type_of("v1"), op.type_of("v2"), op.integers("mask")
    if not isinstance(first, VectorType) or not isinstance(second, VectorType) or mask is None:
        return
    count = sum((vector.shape or (1,))[0] for vector in (first, second))
    outside = next((index for index in mask if not 0 <= index < count and not is_poison_index(op, index)), None)
    result = VectorType((len(mask), *first.shape[1:]), first.element)
    if len(first.shape) != len(second.shape) or first.shape[1:] != second.shape[1:]:
        message = f"the vectors of {op.name} may differ only in their first dimension, unlike {first} and {second}"
        yield SHAPE_MISMATCH.at(type_span(op, "v2"), message)
    elif not mask:
        yield INVALID_INDEX.at(op.span_of("mask"), f"{op.name} needs at least one index")
    elif outside is not None:
        message = f"index {outside} is outside the two vectors, which have {counted(count, 'element')} together"
        yield INVALID_INDEX.at(op.span_of("mask"), message)
    elif not same(result, op.result):
        yield must_be(INCONSISTENT_TYPES, op, "vector", result, "one element for each index")


@op_rule("vector.transpose", emits=[INVALID_INDEX, SHAPE_MISMATCH], when=is_source)
def invalid_index_of_permutation(op: ParsedOp) -> Iterator[Problem]:
    source, result, order = op.type_of("vector"), op.result, op.integers("permutation")
    if not isinstance(source, VectorType) or not isinstance(result, VectorType) or order is None:
        return
    if sorted(order) != list(range(len(source.shape))):
        message = f"the permutation must name each of the {len(source.shape)} dimensions once, counting from 0"
        yield INVALID_INDEX.at(op.span_of("permutation"), message)
    elif (shape := tuple(source.shape[index] for index in order)) != result.shape:
        yield must_be(SHAPE_MISMATCH, op, "result", replace(result, shape=shape))


@op_rule("vector.deinterleave", "vector.reduction", emits=[TYPE_NOT_ALLOWED], when=is_source)
def type_not_allowed_by_shape(op: ParsedOp) -> Iterator[Problem]:
    vector = op.uses[0].type
    if not isinstance(vector, VectorType):
        return
    if op.key == "vector.reduction" and len(vector.shape) > 1:
        yield must_be(TYPE_NOT_ALLOWED, op, "vector", "a 1-D vector", "vector.multi_reduction takes more dimensions")
    elif op.key == "vector.reduction" and not same(op.result, vector.element):
        yield must_be(TYPE_NOT_ALLOWED, op, "dest", vector.element, "one element of the vector")
    elif op.key == "vector.deinterleave" and vector.shape and vector.shape[-1] % 2:
        yield must_be(TYPE_NOT_ALLOWED, op, "source", "a vector whose last dimension is even")


@op_rule("vector.constant_mask", "vector.create_mask", emits=[INVALID_INDEX], when=is_source)
def invalid_index_of_mask(op: ParsedOp) -> Iterator[Problem]:
    if not isinstance(mask := op.result, VectorType):
        return
    shape, is_constant = mask.shape or (1,), op.key == "vector.constant_mask"
    bounds = op.integers("mask_dim_sizes") or () if is_constant else ()
    count = len(bounds if is_constant else op.uses)
    span = op.span_of("mask_dim_sizes") if is_constant else type_span(op, "result")
    if count != len(shape):
        yield INVALID_INDEX.at(span, f"{shown(mask)} takes {counted(len(shape), 'bound')}, not {count}")
    elif outside := next((pair for pair in zip(bounds, shape, strict=False) if not 0 <= pair[0] <= pair[1]), None):
        yield INVALID_INDEX.at(
            span, f"the bound {outside[0]} must be from 0 to {outside[1]}, the size of its dimension"
        )
    elif 0 in bounds and any(bounds):
        yield INVALID_INDEX.at(span, "a bound of 0 makes the whole mask false, so every bound must then be 0")
