"""What the conversion to SPIR-V makes of a gpu, arith or memref op, and what that takes."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from spv_lsp.dialect.model import Dialect
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.attributes import ArrayAttr, TargetEnvAttr
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import BOOL, FloatType, IntegerType, ShapedType, Type, VectorType, scalar_of
from spv_lsp.targets.lowering.conversions import ConversionKey, conversion_key_of, conversion_of
from spv_lsp.targets.requirements import Requirement, RequirementUse, capability, extension, needs_of
from spv_lsp.targets.specification import enumerant_needs
from spv_lsp.targets.target import Target
from spv_lsp.targets.type_needs import ARITHMETIC, STORAGE
from spv_lsp.text.span import Span


class Lowering(NamedTuple):
    ops: tuple[str, ...]  # full names: "spirv.GroupNonUniformShuffleXor"; empty if there is an obstacle
    demands: tuple[RequirementUse, ...] = ()
    obstacle: str | None = None  # why no capability would let it convert, as a whole message
    remark: str | None = None  # "i8 is emulated with i32, since the target lacks Int8"
    span: Span | None = None  # of the obstacle; None for the op's name


class ConversionCertainty(IntEnum):
    """How sure it is that code will be converted to SPIR-V."""

    HOST = 0
    FUNCTION = 1  # in a function under a declared target, where only the conversion of arith insists on success
    KERNEL = 2  # in a gpu.module, where every op must convert


def certainty_of(target_scope: Statement | None, target: Target) -> ConversionCertainty:
    while target_scope:
        parsed = target_scope.parsed
        if parsed.key == "gpu.module":
            listed = parsed.attributes.get("targets")
            others = listed.elements if isinstance(listed, ArrayAttr) else ()
            is_ours = not others or any(isinstance(one, TargetEnvAttr) for one in others)
            return ConversionCertainty.KERNEL if is_ours else ConversionCertainty.HOST
        if "gpu.container_module" in parsed.attributes:
            return ConversionCertainty.HOST
        target_scope = target_scope.block.region.target_scope
    return ConversionCertainty.FUNCTION if target.owner else ConversionCertainty.HOST


def must_convert(parsed: ParsedOp, stage: ConversionCertainty) -> bool:
    return stage is ConversionCertainty.KERNEL or (
        stage is ConversionCertainty.FUNCTION and parsed.name.startswith("arith.")
    )


def lowering_of(parsed: ParsedOp, target: Target | None) -> Lowering | None:
    """None for an op whose conversion we do not know."""
    recipe = conversion_key_of(parsed)
    if recipe is None:
        return None
    dialect = parsed.dialect
    have = (target.capabilities if target else None) or frozenset()
    conversion = conversion_of(recipe, dialect, is_kernel="Kernel" in have and "Shader" not in have)
    if conversion is None:
        return None
    if conversion.obstacle:
        return Lowering((), obstacle=conversion.obstacle)
    for found in recipe.types if recipe.name.startswith("arith.") else ():
        if obstacle := _inexpressible(scalar_of(found) if "VectorAnyINTEL" in have else found):
            return Lowering((), obstacle=f"{parsed.name} cannot be lowered: {obstacle}", span=_span_of(parsed, found))
    specs = [spec for key in conversion.ops if (spec := dialect.ops.get(f"{dialect.prefix}.{key}"))]
    demands = []
    for spec in specs:
        needs = [capability("Shader", "Kernel")] if spec.extended else list(needs_of(spec.availability))
        if conversion.group_operation:
            needs += needs_of(dialect.enums["GroupOperation"].cases[conversion.group_operation].availability)
        demands += [
            RequirementUse(need, f"{parsed.name} becomes {spec.name}, which", parsed.span, "lowering") for need in needs
        ]
    for need in enumerant_needs(dialect, "BuiltIn", conversion.built_in) if conversion.built_in else ():
        demands.append(
            RequirementUse(
                need, f"{parsed.name} reads the built-in {conversion.built_in}, which", parsed.span, "khronos"
            )
        )
    for need, subject, culprit in _type_needs(recipe, dialect, target, conversion.is_unsigned):
        demands.append(RequirementUse(need, subject, _span_of(parsed, culprit), "lowering"))
    distinct = {demand.need: demand for demand in reversed(demands)}
    remark = _emulation(recipe, target) if target and not conversion.is_unsigned else None
    return Lowering(
        tuple(spec.name for spec in specs), tuple(one for one in demands if distinct[one.need] is one), None, remark
    )


def _span_of(parsed: ParsedOp, culprit: Type) -> Span:
    spans = (mark.span for mark in parsed.marked("type") if culprit in (mark.subject, _element(mark.subject)))
    return next(spans, parsed.span)


def _element(of: Type) -> Type:
    """The scalar in a vector, in a memref, or in a memref of vectors."""
    return scalar_of(scalar_of(of))


def _inexpressible(of: Type) -> str | None:
    scalar = of.element if isinstance(of, VectorType) else of
    if isinstance(scalar, IntegerType | FloatType) and scalar.width > 8 and scalar.width not in (16, 32, 64):
        return f"SPIR-V has no {scalar}, and the conversion cannot emulate it"
    if isinstance(of, VectorType) and of.length > 1 and (len(of.shape) > 1 or of.length not in (2, 3, 4, 8, 16)):
        return f"SPIR-V has no {of}; unroll it into vectors of 2, 3 or 4 elements first"
    return None


def _type_needs(
    recipe: ConversionKey, dialect: Dialect, target: Target | None, is_unsigned: bool
) -> Iterator[tuple[Requirement, str, Type]]:
    is_op = recipe.name != "gpu.func"
    for found in recipe.types:
        value = found.element if isinstance(found, ShapedType) else found
        scalar = scalar_of(value)
        if is_op and isinstance(value, VectorType) and value.length in (8, 16):
            yield capability("Vector16"), f"a vector of {value.length} elements", value
        storage_class = _storage_class(found, target) if is_op else None
        if storage_class == "StorageBuffer":
            for need in needs_of(dialect.enums["StorageClass"].cases[storage_class].availability):
                yield need, "a memref in the storage class StorageBuffer", found
        if not isinstance(scalar, IntegerType | FloatType) or scalar.kind == "bf16":
            continue
        needed = ARITHMETIC.get((scalar.kind, scalar.width))
        if needed is None:
            continue
        if scalar.width == 64:
            yield capability(needed), f"{scalar} cannot be emulated, so it", scalar
        elif is_unsigned:
            yield capability(needed), f"{recipe.name} cannot emulate {scalar}, so it", scalar
        elif target and _is_stored_narrow(storage_class, scalar.width, target):
            yield capability(needed), f"the target keeps {scalar} narrow in a {storage_class}, so {recipe.name}", scalar


def _storage_class(of: Type, target: Target | None) -> str | None:
    """Where a memref will live, if we know."""
    if not isinstance(of, ShapedType):
        return None
    if of.storage_class or of.rest:
        return of.storage_class
    have = target.capabilities if target else None
    return "StorageBuffer" if have and "Shader" in have and "Kernel" not in have else None


def _is_stored_narrow(storage_class: str | None, width: int, target: Target) -> bool:
    needed = STORAGE.get((storage_class or "", width))
    return needed in (target.capabilities or ()) and target.meets(extension(f"SPV_KHR_{width}bit_storage"))


def _emulation(recipe: ConversionKey, target: Target) -> str | None:
    for scalar in map(scalar_of, recipe.types):
        if isinstance(scalar, IntegerType | FloatType) and scalar is not BOOL and scalar.width < 32:
            needed = ARITHMETIC.get((scalar.kind, scalar.width))
            if needed and not target.meets(capability(needed)):
                wide = "i32" if scalar.kind == "int" else "f32"
                return f"{scalar} is emulated with {wide}, since the target lacks {needed}"
    return None
