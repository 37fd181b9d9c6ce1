"""Small facts about types."""

from __future__ import annotations

from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import (
    UNKNOWN,
    ArrayType,
    FloatType,
    ImageType,
    IntegerType,
    PointerType,
    RuntimeArrayType,
    SampledImageType,
    Type,
    VectorType,
)

BUFFER_CLASSES = ("StorageBuffer", "Uniform", "PushConstant")


def is_physical(found: Type) -> bool:
    return isinstance(found, PointerType) and found.storage_class == "PhysicalStorageBuffer"


def pointee(found: Type) -> Type:
    return found.element if isinstance(found, PointerType) else UNKNOWN


def bits_of(found: Type) -> int | None:
    """The size of a scalar or a vector."""
    count, scalar = (found.length, found.element) if isinstance(found, VectorType) else (1, found)
    return count * scalar.width if isinstance(scalar, IntegerType | FloatType) else None


def components(found: Type) -> int:
    return found.length if isinstance(found, VectorType) else 1


def image_in(found: Type) -> ImageType | None:
    image = found.element if isinstance(found, SampledImageType) else found
    return image if isinstance(image, ImageType) else None


def symbol_type(definition: ParsedOp) -> Type:
    """The type of a global variable or a specialization constant."""
    return definition.type_attribute("default_value" if definition.key == "SpecConstant" else "type")


def without_array(of: Type) -> Type:
    """One binding can be an array of resources."""
    return of.element if isinstance(of, ArrayType | RuntimeArrayType) else of
