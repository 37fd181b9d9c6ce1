"""Matrices and cooperative matrices."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import ParsedOp, Problem, must_be, op_rule, role, shown, type_span
from spv_lsp.checks.codes.mlir import (
    INCONSISTENT_TYPES,
    INVALID_ATTRIBUTE,
    INVALID_MEMORY_ACCESS,
    SHAPE_MISMATCH,
    TYPE_NOT_ALLOWED,
    WRONG_STORAGE_CLASS,
)
from spv_lsp.checks.queries import pointee
from spv_lsp.checks.queries.expectations import alignment_faults, points_into, same_components
from spv_lsp.dialect import release_changes
from spv_lsp.model.types import (
    UNKNOWN,
    CooperativeMatrixType,
    FloatType,
    IntegerType,
    MatrixType,
    Type,
    VectorType,
    same,
    scalar_of,
)

# The ops on the vendors' matrices, which only older releases have.
_VENDOR_PRODUCTS = ("NV.CooperativeMatrixMulAdd", "INTEL.JointMatrixMad")
_VENDOR_STORAGE = {
    **dict.fromkeys(
        ("NV.CooperativeMatrixLoad", "NV.CooperativeMatrixStore"),
        ("Workgroup", "StorageBuffer", "PhysicalStorageBuffer"),
    ),
    **dict.fromkeys(
        ("INTEL.JointMatrixLoad", "INTEL.JointMatrixStore"),
        ("Workgroup", "CrossWorkgroup", "UniformConstant", "Generic"),
    ),
}
# The sizes that must agree, each as "name.dimension".
_EQUAL_SIZES = {
    "OuterProduct": ("vector1.components result.rows", "vector2.components result.columns"),
    "Transpose": ("matrix.rows result.columns", "matrix.columns result.rows"),
    "MatrixTimesVector": ("matrix.columns vector.components", "matrix.rows result.components"),
    "VectorTimesMatrix": ("vector.components matrix.rows", "matrix.columns result.components"),
    "MatrixTimesMatrix": (
        "leftmatrix.columns rightmatrix.rows",
        "leftmatrix.rows result.rows",
        "rightmatrix.columns result.columns",
    ),
    "KHR.CooperativeMatrixMulAdd": ("a.columns b.rows", "a.rows c.rows", "b.columns c.columns"),
    **dict.fromkeys(_VENDOR_PRODUCTS, ("a.columns b.rows", "a.rows result.rows", "b.columns result.columns")),
}
_USES = {"a": "MatrixA", "b": "MatrixB", "c": "MatrixAcc"}
# The memory operand that makes no sense in each direction.
_BACKWARDS = {"KHR.CooperativeMatrixLoad": "MakePointerAvailable", "KHR.CooperativeMatrixStore": "MakePointerVisible"}


def _size(found: Type, dimension: str) -> int | None:
    if isinstance(found, MatrixType | CooperativeMatrixType) and dimension == "columns":
        return found.columns
    if isinstance(found, MatrixType):
        return found.element.length
    if isinstance(found, CooperativeMatrixType):
        return found.rows
    return found.length if isinstance(found, VectorType) else None


@op_rule(*_EQUAL_SIZES, emits=[SHAPE_MISMATCH])
def shape_mismatch_of_matrices(op: ParsedOp) -> Iterator[Problem]:
    for pair in _EQUAL_SIZES[op.key]:
        (first, along), (second, across) = (side.split(".") for side in pair.split())
        wanted, found = _size(op.type_of(first), along), _size(op.type_of(second), across)
        if wanted and found and wanted != found:
            message = f"{role(op, second)} must have {wanted} {across}, as {role(op, first)} has {wanted} {along}"
            yield SHAPE_MISMATCH.at(type_span(op, second), f"{message}, but it has {found}")
            return


@op_rule(
    "Transpose",
    "MatrixTimesVector",
    "VectorTimesMatrix",
    "MatrixTimesMatrix",
    "MatrixTimesScalar",
    emits=[INCONSISTENT_TYPES],
)
def inconsistent_types_of_matrices(op: ParsedOp) -> Iterator[Problem]:
    first, *others = [*op.operands, "result"]
    wanted = scalar_of(op.type_of(first))
    for name in others:
        if name == "scalar" and not same(wanted, op.type_of(name)):
            yield must_be(INCONSISTENT_TYPES, op, name, wanted, "the matrix's component type")
            return
        if problem := next(same_components(op, name, wanted, role(op, first)), None):
            yield problem
            return


@op_rule(
    "KHR.CooperativeMatrixMulAdd", *_VENDOR_PRODUCTS, emits=[TYPE_NOT_ALLOWED, INCONSISTENT_TYPES, INVALID_ATTRIBUTE]
)
def type_not_allowed_as_factor(op: ParsedOp) -> Iterator[Problem]:
    matrices = {name: found for name in _USES if isinstance(found := op.type_of(name), CooperativeMatrixType)}
    scope = next((found.scope for found in matrices.values()), None)
    for name, found in matrices.items():
        if found.use and found.use != _USES[name]:
            message = f"{role(op, name)} of {op.name} must have the use {_USES[name]}, not {found.use}"
            yield TYPE_NOT_ALLOWED.at(type_span(op, name), message)
        elif found.scope != scope:
            message = f"{role(op, name)} must have the scope {scope}, as the first matrix does, not {found.scope}"
            yield INCONSISTENT_TYPES.at(type_span(op, name), message)
        elif "matrix_operands" in op.attributes and not isinstance(found.element, IntegerType):
            message = f"matrix operands are for matrices of integers, but {role(op, name)} holds {found.element}"
            yield INVALID_ATTRIBUTE.at(op.span_of("matrix_operands"), message)
        else:
            continue
        return


@op_rule(*_VENDOR_PRODUCTS, emits=[INCONSISTENT_TYPES])
def inconsistent_types_of_factors(op: ParsedOp) -> Iterator[Problem]:
    first, second = scalar_of(op.type_of("a")), scalar_of(op.type_of("b"))
    signs_differ = isinstance(first, IntegerType) and isinstance(second, IntegerType) and first.width == second.width
    if not (signs_differ and op.key.startswith("NV") and release_changes.MIXED_SIGN_FACTORS.has(op.dialect)):
        yield from same_components(op, "b", first, role(op, "a"))


@op_rule("KHR.CooperativeMatrixLength", "NV.CooperativeMatrixLength", emits=[INVALID_ATTRIBUTE])
def invalid_attribute_of_matrix_length(op: ParsedOp) -> Iterator[Problem]:
    found, wanted = op.type_attribute("cooperative_matrix_type"), "coopmatrix" if "KHR" in op.key else "NV.coopmatrix"
    if op.has("has-verifier") and found is not UNKNOWN and found.kind != wanted:
        message = f"{op.name} needs a !{op.dialect.prefix}.{wanted} type, not {shown(found)}"
        yield INVALID_ATTRIBUTE.at(op.span_of("cooperative_matrix_type"), message)


@op_rule(*_BACKWARDS, *_VENDOR_STORAGE, emits=[TYPE_NOT_ALLOWED, WRONG_STORAGE_CLASS])
def type_not_allowed_as_matrix_memory(op: ParsedOp) -> Iterator[Problem]:
    stored = pointee(op.type_of("pointer"))
    if not isinstance(stored, IntegerType | FloatType | VectorType) and stored is not UNKNOWN:
        message = f"{op.name} needs a pointer to a scalar or a vector, not to {shown(stored)}"
        yield TYPE_NOT_ALLOWED.at(type_span(op, "pointer"), message)
    elif op.key in _VENDOR_STORAGE:
        yield from points_into(op, "pointer", *_VENDOR_STORAGE[op.key])


@op_rule(*_BACKWARDS, emits=[INVALID_MEMORY_ACCESS], when=lambda op: release_changes.MATRIX_OPERANDS.has(op.dialect))
def invalid_memory_access_of_matrix(op: ParsedOp) -> Iterator[Problem]:
    operands = op.keywords("memory_operand")
    if _BACKWARDS[op.key] in operands:
        message = f"{op.name} cannot have the memory operand {_BACKWARDS[op.key]}"
        yield INVALID_MEMORY_ACCESS.at(op.span_of("memory_operand"), message)
    elif release_changes.MATRIX_ALIGNMENT.has(op.dialect):
        yield from alignment_faults(op, "memory_operand", "alignment") if operands else ()
    elif "Aligned" in operands:
        message = f"{op.name} cannot be Aligned in this release of MLIR"
        yield INVALID_MEMORY_ACCESS.at(op.span_of("memory_operand"), message)
