"""Constants and specialization constants."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from math import prod

from spv_lsp.checks.api import (
    Context,
    ParsedOp,
    Problem,
    Related,
    Span,
    Statement,
    context_rule,
    counted,
    defined_here,
    listing,
    op_rule,
    shortened,
    shown,
)
from spv_lsp.checks.codes.mlir import (
    CONSTITUENT_MISMATCH,
    INVALID_ATTRIBUTE,
    INVALID_CONSTANT,
    INVALID_REGION,
    MISPLACED_OP,
    NOT_CONSTANT,
    TYPE_NOT_ALLOWED,
    UNDEFINED_SYMBOL,
    WRONG_SYMBOL_KIND,
)
from spv_lsp.checks.queries import symbol_type
from spv_lsp.checks.queries.origins import CONSTANT_OPS, is_understood, must_come_from, resolve, symbols_in
from spv_lsp.dialect import release_changes
from spv_lsp.model import types
from spv_lsp.model.attributes import ArrayAttr, Attribute, DenseAttr, FloatAttr, IntegerAttr, TypedAttr
from spv_lsp.model.constraints import allows, constraint_of
from spv_lsp.model.types import UNKNOWN, ArrayType, CooperativeMatrixType, Type, member_type, same


def _misfit(op: ParsedOp, value: Attribute, wanted: Type, alias: Span | None = None) -> Problem | None:
    """Why a value is no constant of a type. `alias` is the name that the value came through."""
    span = alias or value.span
    if isinstance(value, ArrayAttr) and isinstance(wanted, ArrayType):
        inner = span if alias or value.alias else None
        return next(filter(None, (_misfit(op, element, wanted.element, inner) for element in value.elements)), None)
    if isinstance(value, ArrayAttr) and isinstance(wanted, types.StructType) and _has_more_constants(op):
        if wanted.name or len(value.elements) != len(wanted.members):
            lack = "cannot have a name" if wanted.name else f"needs {counted(len(wanted.members), 'value')}"
            return INVALID_CONSTANT.at(span, f"a constant of {shown(wanted)} {lack}")
        inner = span if alias or value.alias else None
        misfits = (_misfit(op, *pair, inner) for pair in zip(value.elements, wanted.parts, strict=True))
        return next(filter(None, misfits), None)
    reason = _reason(op, value, wanted)
    return INVALID_CONSTANT.at(span, reason) if reason else None


def _has_more_constants(op: ParsedOp) -> bool:
    return release_changes.STRUCT_AND_MATRIX_CONSTANTS.has(op.dialect)


def _reason(op: ParsedOp, value: Attribute, wanted: Type) -> str | None:
    if isinstance(wanted, CooperativeMatrixType) and not release_changes.SHAPED_MATRICES.has(op.dialect):
        return "a cooperative matrix cannot be a constant in this release of MLIR"
    if isinstance(wanted, CooperativeMatrixType) and not (isinstance(value, DenseAttr) and value.is_splat):
        return "a constant cooperative matrix has one value throughout, written dense<value>"
    if isinstance(value, ArrayAttr):
        return f"a list in brackets makes an array, not {shown(wanted)}"
    if not isinstance(value, TypedAttr) or op.template.startswith(("dense_resource", "opaque"), value.span.start):
        return "a constant is a number, a bool, a dense or sparse value, or a list of them"
    if same(value.type, wanted):
        return None
    shape = types.shape_of(value.type)
    if shape is None or not isinstance(wanted, ArrayType):
        return f"this value has type {shown(value.type)}, but {shown(wanted)} is needed"
    count, element = 1, wanted  # type: tuple[int, Type]
    while isinstance(element, ArrayType):
        count, element = count * element.length, element.element
    if not isinstance(element, types.IntegerType | types.FloatType):
        return f"a dense value fills only arrays of scalars; list the elements of {shown(wanted)} in brackets"
    if not same(element, types.scalar_of(value.type)):
        return f"{shown(wanted)} holds {element}, but the value holds {types.scalar_of(value.type)}"
    given = prod(size or 0 for size in shape)
    return None if given == count else f"{shown(wanted)} has {counted(count, 'scalar')}, but the value has {given}"


@op_rule("Constant", emits=[INVALID_CONSTANT])
def invalid_constant(op: ParsedOp) -> Iterator[Problem]:
    if "value" in op.attributes and (problem := _misfit(op, op.attributes["value"], op.result)):
        yield problem


def _type_of(op: ParsedOp, value: Attribute | None) -> Type | None:
    if isinstance(value, ArrayAttr) and value.elements:
        element = _type_of(op, value.elements[0])
        return element and ArrayType(op.dialect.prefix, len(value.elements), element)
    return value.type if isinstance(value, TypedAttr) else None


@op_rule("EXT.ConstantCompositeReplicate", emits=[INVALID_CONSTANT])
def invalid_constant_to_replicate(op: ParsedOp) -> Iterator[Problem]:
    found, members = _type_of(op, op.attributes.get("value")), [op.result]
    while members[-1] is not UNKNOWN and (member := member_type(members[-1], 0)):
        members.append(member)
    if not found or not any(same(found, member) for member in members[1:]):
        wanted = listing(map(shown, members[1:]))
        message = f"the value that fills {shown(op.result)} must be {wanted}{f', not {shown(found)}' if found else ''}"
        yield INVALID_CONSTANT.at(op.span_of("value"), message)


@op_rule("SpecConstant", emits=[INVALID_CONSTANT, INVALID_ATTRIBUTE, TYPE_NOT_ALLOWED])
def invalid_constant_as_default(op: ParsedOp) -> Iterator[Problem]:
    value, number, of = op.attributes.get("default_value"), op.integer("spec_id"), op.type_attribute("spec_id")
    if number and isinstance(of, types.IntegerType) and (number < 0 or number.bit_length() >= of.width):
        message = "a specialization constant's id cannot be negative, or have its sign bit set"
        yield INVALID_ATTRIBUTE.at(op.span_of("spec_id"), message)
    elif not op.is_generic and "spec_id" in op.attributes and number is None:
        yield INVALID_ATTRIBUTE.at(op.span_of("spec_id"), "a specialization constant's id is an integer")
    if not isinstance(value, IntegerAttr | FloatAttr):
        message = "a specialization constant's default is a bool, an integer or a float"
        yield INVALID_CONSTANT.at(op.span_of("default_value"), message)
    elif not _is_spirv_scalar(op, value.type):
        yield TYPE_NOT_ALLOWED.at(value.span, f"{shown(value.type)} is no SPIR-V scalar type")


def _is_spirv_scalar(op: ParsedOp, found: Type) -> bool:
    if isinstance(found, types.IntegerType):
        return found.width in (1, 8, 16, 32, 64)
    return allows(constraint_of(op.dialect, "VectorExtractDynamic", "result"), found)


@op_rule("SpecConstantComposite", "EXT.SpecConstantCompositeReplicate", emits=[TYPE_NOT_ALLOWED, CONSTITUENT_MISMATCH])
def type_not_allowed_as_spec_composite(op: ParsedOp) -> Iterator[Problem]:
    found, given = op.type_attribute("type"), len(symbols_in(op, "constituents"))
    is_listed = op.key == "SpecConstantComposite"
    if not allows(constraint_of(op.dialect, "CompositeConstruct", "result"), found):
        yield TYPE_NOT_ALLOWED.at(op.span_of("type"), f"{op.name} needs a composite type, not {shown(found)}")
    elif is_listed and isinstance(found, CooperativeMatrixType | types.RuntimeArrayType):
        noun = "a runtime array" if isinstance(found, types.RuntimeArrayType) else "a cooperative matrix"
        yield TYPE_NOT_ALLOWED.at(op.span_of("type"), f"{op.name} cannot make {noun}")
    elif is_listed and (count := types.member_count(found)) not in (None, given):
        message = f"{shown(found)} is made of {counted(count or 0, 'constituent')}, not {given}"
        yield CONSTITUENT_MISMATCH.at(op.span_of("constituents"), message)


@context_rule(
    "SpecConstantComposite",
    "EXT.SpecConstantCompositeReplicate",
    emits=[CONSTITUENT_MISMATCH, UNDEFINED_SYMBOL, WRONG_SYMBOL_KIND],
)
def constituent_mismatch_of_spec_composite(op: Statement, context: Context) -> Iterator[Problem]:
    composite = op.parsed.type_attribute("type")
    may_nest = op.parsed.key == "SpecConstantComposite" and release_changes.NESTED_SPEC_COMPOSITES.has(
        op.parsed.dialect
    )
    keys = ("SpecConstant", "SpecConstantComposite") if may_nest else ("SpecConstant",)
    for index, symbol in enumerate(symbols_in(op.parsed, "constituents") or symbols_in(op.parsed, "constituent")):
        found, wanted = resolve(op, symbol, keys, context), member_type(composite, index) or UNKNOWN
        if isinstance(found, Problem):
            yield found
        elif found and not same(given := symbol_type(found.parsed), wanted):
            message = f"{shown(composite)} needs {shown(wanted)} here, but @{shortened(symbol.name)} is {shown(given)}"
            yield CONSTITUENT_MISMATCH.at(
                symbol.span, message, related=defined_here(found), duplicate_key=(found, wanted)
            )
            return


def _unwrappable(inner: ParsedOp) -> str | None:
    if inner.has("usable-in-spec-constant") or not is_understood(inner):
        return None
    return f"{shortened(inner.name)} cannot compute a specialization constant"


@op_rule("SpecConstantOperation", emits=[MISPLACED_OP])
def misplaced_op_in_spec_constant(op: ParsedOp) -> Iterator[Problem]:
    if op.wrapped and (reason := _unwrappable(op.wrapped)):
        yield MISPLACED_OP.at(op.wrapped.span, reason)


def _variable_operand(op: Statement, context: Context) -> Problem | None:
    problems = (
        must_come_from(op, use, CONSTANT_OPS, "a specialization constant's operand", context) for use in op.parsed.uses
    )
    return next(filter(None, problems), None)


@context_rule("SpecConstantOperation", emits=[NOT_CONSTANT], when=lambda op: op.uses)
def not_constant_in_spec_constant(op: Statement, context: Context) -> Iterator[Problem]:
    if problem := _variable_operand(op, context):
        yield problem


@context_rule(
    "SpecConstantOperation", emits=[INVALID_REGION, MISPLACED_OP, NOT_CONSTANT], when=lambda op: op.is_generic
)
def invalid_region_of_spec_constant(op: Statement, context: Context) -> Iterator[Problem]:
    blocks = context.blocks(op.regions[0]) if op.regions else []
    ops = list(islice(context.ops(blocks[0]), 3)) if blocks else []
    if len(ops) != 2:
        yield INVALID_REGION.at(None, f"{op.parsed.name} holds one op, and then yields its result")
    elif reason := _unwrappable(ops[0].parsed):
        yield MISPLACED_OP.at(None, reason, related=(Related(ops[0], None, "it stands here"),))
    elif problem := _variable_operand(ops[0], context):
        yield NOT_CONSTANT.at(None, problem.message, related=problem.related)
