"""The array that a memref becomes."""

from __future__ import annotations

from math import prod
from typing import TypeGuard

from spv_lsp.lowering.type_classes import scalar_class, scalar_in
from spv_lsp.model.types import ComplexType, ShapedType, Type, VectorType

_BYTES = {"i1": 1, "i8": 1, "f8": 1, "i16": 2, "f16": 2, "bf16": 2, "i32": 4, "index": 4, "f32": 4, "i64": 8, "f64": 8}


def is_memref(of: Type) -> TypeGuard[ShapedType]:
    return isinstance(of, ShapedType) and of.kind == "memref"


def has_unread_layout(memref: ShapedType) -> bool:
    """Such as an affine map, of which we say nothing."""
    return memref.layout is not None and memref.layout.strides is None


def has_dynamic_strides(memref: ShapedType) -> bool:
    """Whether an element's place depends on more than its indices. The conversion has only those to compute it."""
    if memref.layout is None:
        return None in (memref.shape or ())[1:]
    return memref.layout.strides is not None and None in (*memref.layout.strides, memref.layout.offset)


def element_count(memref: ShapedType) -> int | None:
    """The length of the array; None if it is not known before the kernel runs, or not to us."""
    if memref.shape is None or None in memref.shape or has_unread_layout(memref) or has_dynamic_strides(memref):
        return None
    sizes = [size or 0 for size in memref.shape]
    if memref.layout is None:
        return prod(sizes)
    extents = (size * (stride or 0) for size, stride in zip(sizes, memref.layout.strides or (), strict=False))
    return (memref.layout.offset or 0) + max(extents, default=1)


def element_bytes(memref: ShapedType) -> int | None:
    """The array's stride, unless the target makes the conversion widen or pack the elements."""
    element, scalar = memref.element, _BYTES.get(scalar_class(scalar_in(memref)) or "")
    count = element.length if isinstance(element, VectorType) else 2 if isinstance(element, ComplexType) else 1
    return scalar * count if scalar else None
