"""Constants, casts and selections of arith, index and complex, and which types each kind of reduction takes."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import ParsedOp, Problem, inside, must_be, op_rule, shown, type_span
from spv_lsp.checks.codes.mlir import (
    INCONSISTENT_TYPES,
    INVALID_CAST,
    INVALID_CONSTANT,
    SHAPE_MISMATCH,
    TYPE_NOT_ALLOWED,
)
from spv_lsp.checks.queries.source_ops import is_source, width_of
from spv_lsp.dialect import release_changes
from spv_lsp.model.attributes import ArrayAttr, DenseAttr, FloatAttr, TypedAttr
from spv_lsp.model.types import (
    BOOL,
    INDEX,
    ComplexType,
    FloatType,
    IntegerType,
    VectorType,
    same,
    scalar_of,
    with_element,
)

# Each cast that changes a width, and the one that goes the other way.
_WIDENING = {"arith.extf": "arith.truncf", "arith.extsi": "arith.trunci", "arith.extui": "arith.trunci"}
_NARROWING = {"arith.truncf": "arith.extf", "arith.trunci": "arith.extsi or arith.extui"}

# By op: the attribute that says how values are combined, and the operand that is.
_COMBINING = {
    "gpu.all_reduce": ("op", "value"),
    "gpu.subgroup_reduce": ("op", "value"),
    "memref.atomic_rmw": ("kind", "value"),
    "vector.reduction": ("kind", "dest"),
}
_FOR_FLOATS = frozenset(
    {"addf", "mulf", "minf", "maxf", "minimumf", "maximumf", "minnumf", "maxnumf", "minimumnumf", "maximumnumf"}
)
_FOR_ANY_NUMBER = frozenset({"add", "mul", "min", "max", "assign"})


@op_rule("arith.constant", emits=[INCONSISTENT_TYPES, INVALID_CONSTANT], when=is_source)
def invalid_constant_of_arith(op: ParsedOp) -> Iterator[Problem]:
    value = op.attributes.get("value")
    if value is None or "#" in op.template[value.span.start : value.span.end]:  # another dialect's may have a type
        return
    if not isinstance(value, TypedAttr):
        yield INVALID_CONSTANT.at(value.span, f"{op.name} takes a number, true, false or a dense<...> value")
        return
    is_scalable = isinstance(value.type, VectorType) and bool(value.type.scalable)
    needs_splat = is_scalable and release_changes.SCALABLE_SPLATS.has(op.dialect)
    if not same(value.type, op.result):
        yield must_be(INCONSISTENT_TYPES, op, "result", value.type, "the type of the value")
    elif isinstance(value.type, IntegerType) and value.type.sign != "i":
        message = f"the integers of arith have no sign: write i{value.type.width}, not {value.type}"
        yield INVALID_CONSTANT.at(type_span(op, "result"), message)
    elif isinstance(value, DenseAttr) and not value.is_splat and needs_splat:
        yield INVALID_CONSTANT.at(value.span, "a scalable vector has no fixed length, so it takes one value only")


@op_rule("complex.constant", emits=[INVALID_CONSTANT], when=is_source)
def invalid_constant_of_complex(op: ParsedOp) -> Iterator[Problem]:
    value, of = op.attributes.get("value"), op.result
    if not isinstance(value, ArrayAttr) or not isinstance(of, ComplexType):
        return
    if len(value.elements) != 2:
        yield INVALID_CONSTANT.at(value.span, f"a complex constant has 2 parts, not {len(value.elements)}")
        return
    for part in value.elements:
        is_allowed = isinstance(part, FloatAttr) or release_changes.INTEGER_COMPLEX_CONSTANTS.has(op.dialect)
        if not (is_allowed and isinstance(part, TypedAttr) and part.type is of.component):
            message = f"each part of a {of} is a number of type {of.component}, such as 1.0 : {of.component}"
            yield INVALID_CONSTANT.at(inside(value, part), message)
            return


@op_rule(*_WIDENING, *_NARROWING, "arith.bitcast", "arith.convertf", emits=[INVALID_CAST], when=is_source)
def invalid_cast_of_width(op: ParsedOp) -> Iterator[Problem]:
    source, result = scalar_of(op.type_of("in")), scalar_of(op.type_of("out"))
    before, after = width_of(source), width_of(result)
    if before is None or after is None:
        return
    if op.key == "arith.bitcast":
        message = f"{op.name} keeps the bits, but {source} has {before} and {result} has {after}"
        is_right = before == after
    elif op.key == "arith.convertf":
        message = f"{op.name} needs another float type as wide as {source}, not {result}"
        is_right = before == after and source is not result
    else:
        is_widening = op.key in _WIDENING
        message = (
            f"{op.name} needs a result that is {'wider' if is_widening else 'narrower'} than {source}, not {result}"
        )
        message += f"; use {(_WIDENING | _NARROWING)[op.key]}" if before != after else ""
        is_right = after > before if is_widening else after < before
    if not is_right:
        yield INVALID_CAST.at(type_span(op, "out"), message)


@op_rule("arith.index_cast", "arith.index_castui", "index.casts", "index.castu", emits=[INVALID_CAST], when=is_source)
def invalid_cast_of_index(op: ParsedOp) -> Iterator[Problem]:
    source, result = scalar_of(op.uses[0].type), scalar_of(op.result)
    if (source is INDEX) == (result is INDEX):
        message = f"{op.name} converts between index and an integer type, not from {source} to {result}"
        yield INVALID_CAST.at(type_span(op, "out" if op.key.startswith("arith.") else "output"), message)


@op_rule("arith.select", emits=[SHAPE_MISMATCH], when=is_source)
def shape_mismatch_of_select(op: ParsedOp) -> Iterator[Problem]:
    condition, wanted = op.type_of("condition"), with_element(op.result, BOOL)
    if condition is not BOOL and not same(condition, wanted):
        either = f"i1 or {shown(wanted)}" if isinstance(wanted, VectorType) else "i1"
        yield must_be(SHAPE_MISMATCH, op, "condition", either if wanted.kind != "tensor" else wanted)


@op_rule("arith.addui_extended", "arith.subui_extended", emits=[SHAPE_MISMATCH], when=is_source)
def shape_mismatch_of_carry(op: ParsedOp) -> Iterator[Problem]:
    wanted = with_element(op.type_of("sum"), BOOL)
    if wanted.kind != "tensor" and not same(op.type_of("overflow"), wanted):
        yield must_be(SHAPE_MISMATCH, op, "overflow", wanted, "one carry bit for each sum")


@op_rule(*_COMBINING, emits=[TYPE_NOT_ALLOWED], when=is_source)
def type_not_allowed_for_kind(op: ParsedOp) -> Iterator[Problem]:
    attribute, value = _COMBINING[op.key]
    kind, scalar = op.keyword(attribute), scalar_of(op.type_of(value))
    if kind is None or kind in _FOR_ANY_NUMBER or not (isinstance(scalar, IntegerType | FloatType) or scalar is INDEX):
        return
    if op.key == "memref.atomic_rmw" and kind in ("minnumf", "maxnumf"):  # MLIR does not look at these
        return
    if (kind in _FOR_FLOATS) != isinstance(scalar, FloatType):
        message = f"'{kind}' is for {'floats' if kind in _FOR_FLOATS else 'integers'}, so it cannot take {scalar}"
        yield TYPE_NOT_ALLOWED.at(op.span_of(attribute), message)
