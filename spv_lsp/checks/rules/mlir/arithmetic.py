"""Arithmetic whose types TableGen does not tie together: pairs, dot products, exponents and selection."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import ParsedOp, Problem, must_be, op_rule, shown
from spv_lsp.checks.codes.mlir import (
    INCONSISTENT_TYPES,
    INVALID_ATTRIBUTE,
    MISSING_ATTRIBUTE,
    SHAPE_MISMATCH,
    TYPE_NOT_ALLOWED,
)
from spv_lsp.checks.queries import bits_of, components
from spv_lsp.checks.queries.expectations import different_shapes
from spv_lsp.model.types import IntegerType, StructType, VectorType, same, scalar_of

_PACKED_WIDTH = _EXPONENT_WIDTH = 32


@op_rule("IAddCarry", "ISubBorrow", "SMulExtended", "UMulExtended", emits=[INCONSISTENT_TYPES])
def inconsistent_types_of_pair(op: ParsedOp) -> Iterator[Problem]:
    wanted, members = op.type_of("operand1"), op.result.parts
    if not same(wanted, op.type_of("operand2")):
        yield must_be(INCONSISTENT_TYPES, op, "operand2", wanted, "the type of operand 'operand1'")
    elif len(members) != 2 or not all(same(wanted, member) for member in members):
        yield must_be(INCONSISTENT_TYPES, op, "result", f"a struct of two {shown(wanted)}")


@op_rule("GL.FrexpStruct", emits=[INCONSISTENT_TYPES])
def inconsistent_types_of_frexp(op: ParsedOp) -> Iterator[Problem]:
    operand, result = op.type_of("operand"), op.result
    if isinstance(result, StructType) and len(result.parts) == 2:
        significand, exponent = result.parts
        scalar = exponent.element if isinstance(exponent, VectorType) else exponent
        is_exponent = isinstance(scalar, IntegerType) and scalar.width == _EXPONENT_WIDTH
        if same(significand, operand) and is_exponent and components(exponent) == components(operand):
            return
    wanted = f"vector<{operand.length}xi32>" if isinstance(operand, VectorType) else "i32"
    yield must_be(INCONSISTENT_TYPES, op, "result", f"a struct of {shown(operand)} and {wanted}")


@op_rule("GL.Ldexp", emits=[SHAPE_MISMATCH])
def shape_mismatch_of_exponent(op: ParsedOp) -> Iterator[Problem]:
    if components(op.type_of("x")) != components(op.type_of("exp")):
        yield different_shapes(op, "x", "exp")


@op_rule("Select", emits=[SHAPE_MISMATCH])
def shape_mismatch_of_condition(op: ParsedOp) -> Iterator[Problem]:
    condition = op.type_of("condition")
    if isinstance(condition, VectorType) and components(op.result) != condition.length:
        yield different_shapes(op, "condition", "result")


@op_rule("VectorTimesScalar", emits=[INCONSISTENT_TYPES])
def inconsistent_types_of_scaling(op: ParsedOp) -> Iterator[Problem]:
    vector = op.type_of("vector")
    if not same(vector, op.result):
        yield must_be(INCONSISTENT_TYPES, op, "result", vector, "the type of the vector")
    elif not same(scalar_of(vector), op.type_of("scalar")):
        yield must_be(INCONSISTENT_TYPES, op, "scalar", scalar_of(vector), "the vector's component type")


@op_rule(
    "SDot",
    "SUDot",
    "UDot",
    "SDotAccSat",
    "SUDotAccSat",
    "UDotAccSat",
    emits=[INVALID_ATTRIBUTE, INCONSISTENT_TYPES, MISSING_ATTRIBUTE, TYPE_NOT_ALLOWED],
)
def invalid_attribute_of_dot_product(op: ParsedOp) -> Iterator[Problem]:
    factor = op.type_of("vector1")
    needed, width = bits_of(factor) or 0, bits_of(op.result)
    if not isinstance(factor, IntegerType) and "format" in op.attributes:
        message = f"a packed format is for vectors packed into an integer, not for {shown(factor)}"
        yield INVALID_ATTRIBUTE.at(op.span_of("format"), message)
    elif isinstance(factor, IntegerType) and "format" not in op.attributes:
        yield MISSING_ATTRIBUTE.at(None, f"{op.name} of integers needs their format, <PackedVectorFormat4x8Bit>")
    elif isinstance(factor, IntegerType) and factor.width != _PACKED_WIDTH:
        yield must_be(TYPE_NOT_ALLOWED, op, "vector1", "a 32-bit integer", "four packed bytes")
    elif width and width < needed:
        yield must_be(INCONSISTENT_TYPES, op, "result", f"at least {needed} bits wide", f"as all of {factor} is")
