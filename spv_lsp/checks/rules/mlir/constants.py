"""Constants and specialization constants."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from math import prod

from spv_lsp.checks.api.code import code
from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem, Related
from spv_lsp.checks.api.rule import Stage, context_rule, op_rule
from spv_lsp.checks.queries.origins import is_understood, must_come_from, resolve, symbols_in
from spv_lsp.checks.queries.wording import defined_here, shown
from spv_lsp.checks.rules.mlir.blocks import INVALID_REGION
from spv_lsp.checks.rules.mlir.composites import CONSTITUENT_MISMATCH
from spv_lsp.checks.rules.mlir.declared import INVALID_ATTRIBUTE, TYPE_NOT_ALLOWED
from spv_lsp.checks.rules.mlir.modules import symbol_type
from spv_lsp.checks.rules.mlir.placement import MISPLACED_OP
from spv_lsp.dialect import release_changes
from spv_lsp.ir.nodes import Statement
from spv_lsp.model import types
from spv_lsp.model.attributes import ArrayAttr, Attribute, DenseAttr, FloatAttr, IntegerAttr, TypedAttr
from spv_lsp.model.constraints import allows, constraint_of
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import UNKNOWN, ArrayType, CooperativeMatrixType, Type, member_type, same
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import counted, listing, shortened

INVALID_CONSTANT = code(
    "invalid-constant",
    """A constant's value must fit its type. A number has the result's own type. A `dense` value has it too, or fills
    an array with as many scalars. A list in brackets makes an array. A specialization constant is one bool, integer
    or float.""",
    bad="%weights = spirv.Constant dense<0.5> : tensor<3xf32> : !spirv.array<4 x f32>",
    good="%weights = spirv.Constant dense<0.5> : tensor<4xf32> : !spirv.array<4 x f32>",
)


def _misfit(op: ParsedOp, value: Attribute, wanted: Type, alias: Span | None = None) -> Problem | None:
    """Why a value is no constant of a type. `alias` is the name that the value came through."""
    span = alias or value.span
    if isinstance(value, ArrayAttr) and isinstance(wanted, ArrayType):
        inner = span if alias or value.alias else None
        return next(filter(None, (_misfit(op, element, wanted.element, inner) for element in value.elements)), None)
    reason = _reason(op, value, wanted)
    return Problem(INVALID_CONSTANT, reason, span) if reason else None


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


@op_rule("Constant")
def value_fits_the_type(op: ParsedOp) -> Iterator[Problem]:
    if "value" in op.attributes and (problem := _misfit(op, op.attributes["value"], op.result)):
        yield problem


def _type_of(op: ParsedOp, value: Attribute | None) -> Type | None:
    if isinstance(value, ArrayAttr) and value.elements:
        element = _type_of(op, value.elements[0])
        return element and ArrayType(op.dialect.prefix, len(value.elements), element)
    return value.type if isinstance(value, TypedAttr) else None


@op_rule("EXT.ConstantCompositeReplicate")
def value_is_a_member(op: ParsedOp) -> Iterator[Problem]:
    found, members = _type_of(op, op.attributes.get("value")), [op.result]
    while members[-1] is not UNKNOWN and (member := member_type(members[-1], 0)):
        members.append(member)
    if not found or not any(same(found, member) for member in members[1:]):
        wanted = listing(map(shown, members[1:]))
        message = f"the value that fills {shown(op.result)} must be {wanted}{f', not {shown(found)}' if found else ''}"
        yield Problem(INVALID_CONSTANT, message, op.span_of("value"))


@op_rule("SpecConstant")
def default_is_a_scalar(op: ParsedOp) -> Iterator[Problem]:
    value, number, of = op.attributes.get("default_value"), op.integer("spec_id"), op.type_attribute("spec_id")
    if number and isinstance(of, types.IntegerType) and (number < 0 or number.bit_length() >= of.width):
        message = "a specialization constant's id cannot be negative, or have its sign bit set"
        yield Problem(INVALID_ATTRIBUTE, message, op.span_of("spec_id"))
    elif not op.is_generic and "spec_id" in op.attributes and number is None:
        yield Problem(INVALID_ATTRIBUTE, "a specialization constant's id is an integer", op.span_of("spec_id"))
    if not isinstance(value, IntegerAttr | FloatAttr):
        message = "a specialization constant's default is a bool, an integer or a float"
        yield Problem(INVALID_CONSTANT, message, op.span_of("default_value"))
    elif not _is_spirv_scalar(op, value.type):
        yield Problem(TYPE_NOT_ALLOWED, f"{shown(value.type)} is no SPIR-V scalar type", value.span)


def _is_spirv_scalar(op: ParsedOp, found: Type) -> bool:
    if isinstance(found, types.IntegerType):
        return found.width in (1, 8, 16, 32, 64)
    return allows(constraint_of(op.dialect, "VectorExtractDynamic", "result"), found)


@op_rule("SpecConstantComposite", "EXT.SpecConstantCompositeReplicate")
def type_is_a_composite(op: ParsedOp) -> Iterator[Problem]:
    found, given = op.type_attribute("type"), len(symbols_in(op, "constituents"))
    is_listed = op.key == "SpecConstantComposite"
    if not allows(constraint_of(op.dialect, "CompositeConstruct", "result"), found):
        yield Problem(TYPE_NOT_ALLOWED, f"{op.name} needs a composite type, not {shown(found)}", op.span_of("type"))
    elif is_listed and isinstance(found, CooperativeMatrixType | types.RuntimeArrayType):
        noun = "a runtime array" if isinstance(found, types.RuntimeArrayType) else "a cooperative matrix"
        yield Problem(TYPE_NOT_ALLOWED, f"{op.name} cannot make {noun}", op.span_of("type"))
    elif is_listed and (count := types.member_count(found)) not in (None, given):
        message = f"{shown(found)} is made of {counted(count or 0, 'constituent')}, not {given}"
        yield Problem(CONSTITUENT_MISMATCH, message, op.span_of("constituents"))


@context_rule("SpecConstantComposite", "EXT.SpecConstantCompositeReplicate")
def constituents_have_the_members_types(op: Statement, context: Context) -> Iterator[Problem]:
    composite = op.parsed.type_attribute("type")
    for index, symbol in enumerate(symbols_in(op.parsed, "constituents") or symbols_in(op.parsed, "constituent")):
        found, wanted = resolve(op, symbol, ("SpecConstant",), context), member_type(composite, index) or UNKNOWN
        if isinstance(found, Problem):
            yield found
        elif found and not same(given := symbol_type(found.parsed), wanted):
            message = f"{shown(composite)} needs {shown(wanted)} here, but @{shortened(symbol.name)} is {shown(given)}"
            yield Problem(
                CONSTITUENT_MISMATCH, message, symbol.span, related=defined_here(found), duplicate_key=(found, wanted)
            )
            return


def _unwrappable(inner: ParsedOp) -> str | None:
    if inner.has("usable-in-spec-constant") or not is_understood(inner):
        return None
    return f"{shortened(inner.name)} cannot compute a specialization constant"


@op_rule("SpecConstantOperation", stage=Stage.DECLARED)
def wrapped_op_can_be_specialized(op: ParsedOp) -> Iterator[Problem]:
    if op.wrapped and (reason := _unwrappable(op.wrapped)):
        yield Problem(MISPLACED_OP, reason, op.wrapped.span)


def _variable_operand(op: Statement, context: Context) -> Problem | None:
    keys = ("Constant", "mlir.referenceof", "SpecConstantOperation")
    problems = (must_come_from(op, use, keys, "a specialization constant's operand", context) for use in op.parsed.uses)
    return next(filter(None, problems), None)


@context_rule("SpecConstantOperation", when=lambda op: op.uses)
def wrapped_operands_are_constant(op: Statement, context: Context) -> Iterator[Problem]:
    if problem := _variable_operand(op, context):
        yield problem


@context_rule("SpecConstantOperation", when=lambda op: op.is_generic)
def region_wraps_one_op(op: Statement, context: Context) -> Iterator[Problem]:
    blocks = context.blocks(op.regions[0]) if op.regions else []
    ops = list(islice(context.ops(blocks[0]), 3)) if blocks else []
    if len(ops) != 2:
        yield Problem(INVALID_REGION, f"{op.parsed.name} holds one op, and then yields its result")
    elif reason := _unwrappable(ops[0].parsed):
        yield Problem(MISPLACED_OP, reason, related=(Related(ops[0], None, "it stands here"),))
    elif problem := _variable_operand(ops[0], context):
        yield Problem(problem.code, problem.message, related=problem.related)
