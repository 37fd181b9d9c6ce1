"""What an op asks of a device that no capability expresses.

Int64Atomics, for example, stands for three of Vulkan's features: one each for buffers, shared memory and images.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from spv_lsp.devices.device import Api, MatrixShape, address_width
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import CooperativeMatrixType, FloatType, IntegerType, MmaMatrixType, PointerType, scalar_of
from spv_lsp.requirements.of_types import ARITHMETIC
from spv_lsp.targets.limits import numbers_of
from spv_lsp.text.span import Span


class FeatureRequirement(NamedTuple):
    api: Api
    feature: str  # "shaderSubgroupExtendedTypes"
    refines: str | None = None  # a device that lacks this capability has been told so, and is not told twice
    extension: str | None = None  # the one that brings the feature, unless the capability does


class MatrixRequirement(NamedTuple):
    """A cooperative matrix, or a product of them. None stands for any. Signs of integers are left out."""

    scope: str
    m: int | None = None
    n: int | None = None
    k: int | None = None
    a: str | None = None
    b: str | None = None
    c: str | None = None
    result: str | None = None
    accumulator: str | None = None  # either of the last two

    def fits(self, shape: MatrixShape) -> bool:
        a, b, c, result = (signless(element) for element in (shape.a, shape.b, shape.c, shape.result))
        offered = (shape.scope, shape.m, shape.n, shape.k, a, b, c, result)
        is_alike = all(wanted in (None, has) for wanted, has in zip(self, offered, strict=False))
        return is_alike and self.accumulator in (None, c, result)


class FeatureUse(NamedTuple):
    requirement: FeatureRequirement | MatrixRequirement
    subject: str  # starts a message
    span: Span


_ATOMIC_PLACES = {
    "StorageBuffer": "Buffer",
    "PhysicalStorageBuffer": "Buffer",
    "Uniform": "Buffer",
    "Workgroup": "Shared",
    "Image": "Image",
}
_FLOAT_CONTROLS = (
    "DenormPreserve",
    "DenormFlushToZero",
    "SignedZeroInfNanPreserve",
    "RoundingModeRTE",
    "RoundingModeRTZ",
)
_EXTENDED_TYPES = {("int", 8), ("int", 16), ("int", 64), ("float", 16)}
_EXTENDED = FeatureRequirement(
    "Vulkan", "shaderSubgroupExtendedTypes", extension="VK_KHR_shader_subgroup_extended_types"
)


def signless(element: str) -> str:
    return element[1:] if element.startswith(("si", "ui")) else element


def feature_uses_of(parsed: ParsedOp) -> tuple[FeatureUse, ...]:
    if not parsed.is_verifiable:
        return ()
    if not parsed.is_spirv:
        return tuple(_before_lowering(parsed)) if parsed.is_source else ()
    key, uses = parsed.key, list(_matrices(parsed)) if type(parsed.result) is CooperativeMatrixType else []
    if key.startswith("Group"):
        uses += _group(parsed)
    elif key.removeprefix("EXT.").startswith("Atomic"):
        uses += _atomic(parsed)
    elif key.startswith("ExecutionMode"):
        uses += _execution_mode(parsed)
    elif key == "module" and (model := parsed.keyword("addressing_model")) in ("Physical32", "Physical64"):
        requirement = FeatureRequirement("OpenCL", address_width(32 if model == "Physical32" else 64))
        uses.append(FeatureUse(requirement, f"the addressing model {model}", parsed.span_of("addressing_model")))
    return tuple(uses)


def _before_lowering(parsed: ParsedOp) -> Iterator[FeatureUse]:
    """What the SPIR-V op that a gpu op becomes will use."""
    matrices = [use.type for use in parsed.uses if isinstance(use.type, MmaMatrixType)]
    if parsed.key == "gpu.subgroup_mma_compute" and len(matrices) == 3:
        (m, n), k = matrices[2].shape, matrices[0].shape[1]
        a, b, c = (signless(str(matrix.component)) for matrix in matrices)
        subject = f"the product of cooperative matrices {m}x{n}x{k} (MxNxK), {a} * {b} + {c},"
        yield FeatureUse(MatrixRequirement("Subgroup", m, n, k, a, b, c, c), subject, parsed.span)


def lowered_feature_uses(parsed: ParsedOp, ops: Sequence[str], emulated: Set[str]) -> Iterator[FeatureUse]:
    """For a gpu op that becomes some `ops`. A type whose capability is `emulated` has been widened by then."""
    scalar = scalar_of(parsed.uses[0].type) if parsed.uses else None
    if isinstance(scalar, IntegerType | FloatType) and any(".GroupNonUniform" in name for name in ops):
        kind = (scalar.kind, scalar.width)
        if kind in _EXTENDED_TYPES and ARITHMETIC[kind] not in emulated:
            yield FeatureUse(_EXTENDED, f"{parsed.name} on {scalar}", parsed.span)


def _group(parsed: ParsedOp) -> Iterator[FeatureUse]:
    # The data is the first operand; a later one is an id or a size, whose width does not matter.
    scalar = scalar_of(parsed.uses[0].type if parsed.uses else parsed.result)
    if isinstance(scalar, IntegerType | FloatType) and (scalar.kind, scalar.width) in _EXTENDED_TYPES:
        subject = f"{parsed.name} on {scalar}"
        yield FeatureUse(_EXTENDED, subject, parsed.span)
        is_uniform = "NonUniform" not in parsed.key and parsed.keyword("execution_scope") == "Subgroup"
        if is_uniform and scalar.kind == "int" and scalar.width < 32:
            yield FeatureUse(
                FeatureRequirement("OpenCL", "cl_khr_subgroup_extended_types", "Groups"), subject, parsed.span
            )
    if parsed.key == "GroupNonUniformRotateKHR" and len(parsed.uses) == 3:
        requirement = FeatureRequirement("Vulkan", "shaderSubgroupRotateClustered", "GroupNonUniformRotateKHR")
        yield FeatureUse(requirement, f"{parsed.name} with a cluster size", parsed.span)


def _atomic(parsed: ParsedOp) -> Iterator[FeatureUse]:
    pointer = parsed.uses[0].type if parsed.uses else None
    if not isinstance(pointer, PointerType) or pointer.storage_class not in _ATOMIC_PLACES:
        return
    value, place = pointer.element, _ATOMIC_PLACES[pointer.storage_class]
    if isinstance(value, IntegerType) and value.width == 64:
        requirement = FeatureRequirement("Vulkan", f"shader{place}Int64Atomics", "Int64Atomics")
    elif isinstance(value, FloatType) and value.kind == "float" and parsed.key == "EXT.AtomicFAdd":
        requirement = FeatureRequirement(
            "Vulkan", f"shader{place}Float{value.width}AtomicAdd", f"AtomicFloat{value.width}AddEXT"
        )
    elif isinstance(value, FloatType) and value.kind == "float":
        extension = "VK_EXT_shader_atomic_float2" if value.width == 16 else "VK_EXT_shader_atomic_float"
        requirement = FeatureRequirement("Vulkan", f"shader{place}Float{value.width}Atomics", extension=extension)
    else:
        return
    yield FeatureUse(requirement, f"{parsed.name} on {value} in {pointer.storage_class}", parsed.span)


def _execution_mode(parsed: ParsedOp) -> Iterator[FeatureUse]:
    mode, span = parsed.keyword("execution_mode"), parsed.span_of("execution_mode")
    if mode == "LocalSizeId":
        requirement = FeatureRequirement("Vulkan", "maintenance4", extension="VK_KHR_maintenance4")
        yield FeatureUse(requirement, "the execution mode LocalSizeId", span)
    for width in numbers_of(parsed.attributes.get("values")) if mode in _FLOAT_CONTROLS else ():
        if width in (16, 32, 64):
            requirement = FeatureRequirement("Vulkan", f"shader{mode}Float{width}", mode)
            yield FeatureUse(requirement, f"the execution mode {mode} for f{width}", span)


def _matrices(parsed: ParsedOp) -> Iterator[FeatureUse]:
    """Every matrix is the result of some op, so the operands of the others need no look."""
    result = parsed.result
    if not isinstance(result, CooperativeMatrixType) or result.kind != "coopmatrix":
        return
    rows, columns, element = result.rows, result.columns, signless(str(result.element))
    factors = [use.type for use in parsed.uses if isinstance(use.type, CooperativeMatrixType)]
    if parsed.key == "KHR.CooperativeMatrixMulAdd" and len(factors) == 3:
        a, b, c = (signless(str(factor.element)) for factor in factors)
        requirement = MatrixRequirement(result.scope, rows, columns, factors[0].columns, a, b, c, element)
        subject = f"the product of cooperative matrices {rows}x{columns}x{requirement.k} (MxNxK), {a} * {b} + {c},"
        yield FeatureUse(requirement, subject, parsed.span)
        return
    if result.use == "MatrixA":
        requirement = MatrixRequirement(result.scope, m=rows, k=columns, a=element)
    elif result.use == "MatrixB":
        requirement = MatrixRequirement(result.scope, k=rows, n=columns, b=element)
    else:
        requirement = MatrixRequirement(result.scope, m=rows, n=columns, accumulator=element)
    yield FeatureUse(requirement, f"the cooperative matrix <{result.body()}>", parsed.span)
