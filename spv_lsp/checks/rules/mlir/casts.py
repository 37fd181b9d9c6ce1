"""Conversions between numbers, and between pointers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from spv_lsp.checks.api import (
    Context,
    ParsedOp,
    Problem,
    Related,
    Statement,
    context_rule,
    must_be,
    op_rule,
    result_span,
    shown,
    type_span,
)
from spv_lsp.checks.codes.mlir import (
    INCONSISTENT_TYPES,
    INVALID_CAST,
    SHAPE_MISMATCH,
    TYPE_NOT_ALLOWED,
    WRONG_STORAGE_CLASS,
)
from spv_lsp.checks.queries import bits_of, is_physical
from spv_lsp.checks.queries.expectations import different_shapes, points_into, same_pointee
from spv_lsp.dialect import release_changes
from spv_lsp.model.types import (
    CooperativeMatrixType,
    IntegerType,
    PointerType,
    Type,
    VectorType,
    member_count,
    scalar_of,
)

_SPECIFIC = ("Workgroup", "CrossWorkgroup", "Function")
# The integer and the pointer of each conversion between the two.
_ADDRESSES = {"ConvertPtrToU": ("result", "pointer"), "ConvertUToPtr": ("operand", "result")}


@op_rule("Bitcast", emits=[INVALID_CAST])
def invalid_cast_of_bits(op: ParsedOp) -> Iterator[Problem]:
    source, result = op.type_of("operand"), op.result
    if source is result:
        message = f"{op.name} must change the type, but the operand is {shown(source)} already"
    elif isinstance(source, PointerType) != isinstance(result, PointerType):
        message = f"{op.name} cannot turn {shown(source)} into {shown(result)}: only one of them is a pointer"
    elif isinstance(source, CooperativeMatrixType) or isinstance(result, CooperativeMatrixType):
        if _is_same_grid(source, result) and bits_of(scalar_of(source)) == bits_of(scalar_of(result)):
            return
        message = f"{op.name} of a cooperative matrix changes only its components' type, to one of the same width"
    elif bits_of(source) != bits_of(result):
        message = f"{op.name} keeps the size, but {source} has {bits_of(source)} bits and {result} {bits_of(result)}"
    else:
        return
    yield INVALID_CAST.at(result_span(op), message)


def _is_same_grid(first: Type, second: Type) -> bool:
    return isinstance(first, CooperativeMatrixType) and replace(first, element=scalar_of(second)) is second


@op_rule("FConvert", "SConvert", "UConvert", emits=[INVALID_CAST, SHAPE_MISMATCH])
def invalid_cast_to_same_width(op: ParsedOp) -> Iterator[Problem]:
    source, result = scalar_of(op.type_of("operand")), scalar_of(op.result)
    if op.type_of("operand").kind != op.result.kind and op.result.parts + op.type_of("operand").parts:
        if op.type_of("operand").parts:  # older releases get here with a matrix, and look at the operand's kind only
            yield different_shapes(op, "operand", "result")
    elif op.key == "FConvert" and source is not result and not release_changes.FLOAT_CASTS_CHANGE_WIDTH.has(op.dialect):
        return
    elif (width := bits_of(source)) and width == bits_of(result):
        message = f"{op.name} must change the width, but both {source} and {result} have {width} bits"
        yield INVALID_CAST.at(result_span(op), message)


@op_rule(
    "INTEL.ConvertFToBF16",
    "INTEL.ConvertBF16ToF",
    emits=[SHAPE_MISMATCH],
    when=lambda op: release_changes.UNDECLARED_BFLOAT_CASTS.has(op.dialect),
)
def shape_mismatch_of_bfloat_cast(op: ParsedOp) -> Iterator[Problem]:
    source = op.type_of("operand")
    if isinstance(source, VectorType) and source.length != member_count(op.result):
        yield different_shapes(op, "operand", "result")


@op_rule(
    "PtrCastToGeneric", "GenericCastToPtr", "GenericCastToPtrExplicit", emits=[WRONG_STORAGE_CLASS, INCONSISTENT_TYPES]
)
def wrong_storage_class_of_cast(op: ParsedOp) -> Iterator[Problem]:
    generic, specific = ("result", "pointer") if op.key == "PtrCastToGeneric" else ("pointer", "result")
    problems = [*points_into(op, generic, "Generic"), *points_into(op, specific, *_SPECIFIC)]
    yield from problems[:1] or same_pointee(op, "pointer", "result")


@op_rule(*_ADDRESSES, emits=[TYPE_NOT_ALLOWED])
def type_not_allowed_as_address(op: ParsedOp) -> Iterator[Problem]:
    name = _ADDRESSES[op.key][0]
    found = op.type_of(name)
    if isinstance(found, IntegerType) and found.sign != "i":
        yield must_be(TYPE_NOT_ALLOWED, op, name, f"signless (i{found.width})")


@context_rule(*_ADDRESSES, emits=[INVALID_CAST])
def invalid_cast_of_logical_pointer(op: Statement, context: Context) -> Iterator[Problem]:
    module = next(
        (owner for owner in context.ancestors(op) if owner.parsed.is_spirv and owner.parsed.key == "module"), None
    )
    model, name = module.parsed.keyword("addressing_model") if module else None, _ADDRESSES[op.parsed.key][1]
    if module and (
        model == "Logical" or (model == "PhysicalStorageBuffer64" and not is_physical(op.parsed.type_of(name)))
    ):
        which = "no pointer" if model == "Logical" else "only a pointer into PhysicalStorageBuffer"
        message = f"{op.parsed.name} needs a physical pointer, and under {model} addressing {which} is one"
        related = (Related(module, module.parsed.span_of("addressing_model"), "the addressing model is set here"),)
        yield INVALID_CAST.at(
            type_span(op.parsed, name), message, related=related, duplicate_key=(module, op.parsed.key)
        )
