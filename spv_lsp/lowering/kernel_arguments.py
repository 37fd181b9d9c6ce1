"""The global variable that an argument of a shader's entry point becomes."""

from __future__ import annotations

from spv_lsp.lowering.memrefs import element_bytes, element_count, is_memref
from spv_lsp.lowering.type_classes import class_of, narrow_features, scalar_in, storage_class_of
from spv_lsp.model.types import (
    INDEX,
    UNKNOWN,
    ArrayType,
    ImageType,
    IntegerType,
    Member,
    PointerType,
    RuntimeArrayType,
    SampledImageType,
    ShapedType,
    StructType,
    Type,
    VectorType,
)
from spv_lsp.targets.target import Target

_PREFIX = "spirv"


def variable_type_of(argument: Type, storage_class: str | None, target: Target | None, index_bits: int) -> Type:
    """Numbers are given as integers of their size, since only sizes matter to the host.

    `storage_class` is that of the argument's `spirv.interface_var_abi`.
    """
    if isinstance(argument, PointerType):
        return argument
    if not is_memref(argument):
        size = _stride(ShapedType("memref", (1,), argument), argument, target, index_bits)
        content = IntegerType(8 * size) if size else UNKNOWN
        return PointerType(_PREFIX, StructType(_PREFIX, (Member(content, 0),)), storage_class or "StorageBuffer")
    place = storage_class_of(argument, "shader") or ""
    if place == "Image":
        image = ImageType(
            _PREFIX, argument.element, "Dim2D", "NoDepth", "NonArrayed", "SingleSampled", "NeedSampler", ""
        )
        return PointerType(_PREFIX, SampledImageType(_PREFIX, image), "UniformConstant")
    return PointerType(_PREFIX, StructType(_PREFIX, (Member(_array(argument, target, index_bits), 0),)), place)


def _array(memref: ShapedType, target: Target | None, index_bits: int) -> Type:
    """Narrow numbers that the target lacks are packed into those of 32 bits."""
    count, stride = element_count(memref), _stride(memref, memref, target, index_bits)
    if stride is None:
        return UNKNOWN
    if count is None:
        return RuntimeArrayType(_PREFIX, IntegerType(8 * stride), stride)
    size = count * (_unwidened_bytes(memref, index_bits) or stride)
    return ArrayType(_PREFIX, -(-size // stride), IntegerType(8 * stride), stride)


def _unwidened_bytes(memref: ShapedType, index_bits: int) -> int | None:
    size = element_bytes(memref)
    return size * index_bits // 32 if size and scalar_in(memref) is INDEX else size


def _stride(memref: ShapedType, argument: Type, target: Target | None, index_bits: int) -> int | None:
    """In a buffer the storage capability decides whether a number stays narrow, and else the arithmetic one."""
    type_class = class_of(argument, "shader")
    deciding = [*narrow_features([type_class] if type_class else []).values()][-1:]
    if target and not all(target.meets(requirement) for feature in deciding for requirement in feature):
        return 4 * (memref.element.length if isinstance(memref.element, VectorType) else 1)
    return _unwidened_bytes(memref, index_bits)
