"""Why an op does not convert whatever capabilities the target has, where that follows from its types."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import NamedTuple

from spv_lsp.lowering.advice import WITHOUT_TENSORS
from spv_lsp.lowering.memrefs import element_count, has_dynamic_strides, has_unread_layout, is_memref
from spv_lsp.lowering.type_classes import (
    STORAGE_CLASSES,
    VECTOR_LENGTHS,
    Side,
    scalar_class,
    scalar_in,
    storage_class_of,
)
from spv_lsp.model.conversion_key import ConversionKey
from spv_lsp.model.types import BOOL, UNKNOWN_SPACE, FloatType, IntegerType, ShapedType, Type, VectorType
from spv_lsp.pipeline.model import Pass
from spv_lsp.text.spelling import shortened

_ACCESSES = (
    "memref.load", "memref.store", "memref.atomic_rmw", "vector.load", "vector.store", "gpu.subgroup_mma_load_matrix",
    "gpu.subgroup_mma_store_matrix",
)  # fmt: skip
_GPU_SPACES = {"global": "0", "workgroup": "3", "private": "6"}


class Refusal(NamedTuple):
    reason: str  # with the way round, unless that is an earlier pass
    awaits_pass: bool = False  # an earlier pass is expected to remove it
    culprit: Type | str | None = None  # the type or the keyword at fault
    is_by_name: bool = False  # no use of the op converts
    earlier_pass: Pass | None = None  # the one of mlir-opt's that removes it

    def message(self, op: str, way: str | None = None) -> str:
        """`way` says where the earlier pass belongs, and which others it calls for."""
        if not self.awaits_pass:
            return f"{op} cannot be lowered: {self.reason}"
        way = way or (f"run {self.earlier_pass.flag} first" if self.earlier_pass else "")
        rest = "; ".join(filter(None, [self.reason, way]))
        return f"{op} has no conversion to SPIR-V{'; ' if self.is_by_name else ' as it stands: '}{rest}"


def type_refusal(key: ConversionKey, side: Side, any_vector: bool) -> Refusal | None:
    """`any_vector`: the target has VectorAnyINTEL, with which forks convert vectors of every shape."""
    found = [refusal for one in key.types if (refusal := _of_type(one, key.name, side, any_vector))]
    if found:  # what a pass mends comes first: that pass may well replace the other types too
        return max(found, key=lambda refusal: refusal.awaits_pass)
    rule = _BY_OP.get(key.name)
    return rule(key) if rule else None


def _of_type(of: Type, op: str, side: Side, any_vector: bool) -> Refusal | None:
    if isinstance(of, ShapedType) and of.kind == "memref":
        return _of_memref(of, side) or _of_type(of.element, op, side, any_vector)
    if isinstance(of, ShapedType) and op.startswith(("arith.", "math.")) and op != "arith.constant":
        return Refusal(f"SPIR-V does not compute with tensors; {WITHOUT_TENSORS}", True, of)
    if isinstance(of, ShapedType) and (of.shape is None or None in of.shape):
        return Refusal(f"SPIR-V has no tensor of unknown size; {WITHOUT_TENSORS}", True, of)
    if isinstance(of, ShapedType) and not 0 < prod(size or 0 for size in of.shape or ()) < 2**32:
        return Refusal("a tensor becomes an array, which must have at least one element and fewer than 2^32", False, of)
    if of.kind in ("tuple", "function", "none") or (of.kind.startswith("!gpu.") and of.kind != "!gpu.mma_matrix"):
        return Refusal(f"{shortened(str(of))} has no SPIR-V type; use scalars and memrefs", culprit=of)
    if op == "arith.constant" and isinstance(of, VectorType) and of.length == 1:  # it becomes a scalar
        return _of_type(of.element, op, side, any_vector)
    if isinstance(of, VectorType) and not any_vector and (refusal := _of_vector(of)):
        return refusal
    scalar = scalar_in(of)
    if isinstance(scalar, IntegerType | FloatType) and not scalar_class(scalar):
        way = "use i32 or i64" if isinstance(scalar, IntegerType) else "use f32 or f64"
        return Refusal(f"SPIR-V has no {scalar}, and the conversion cannot emulate it; {way}", culprit=scalar)
    return None


def _of_vector(of: VectorType) -> Refusal | None:
    name, unroll = shortened(str(of)), "cut it into vectors of 2, 3 or 4 elements"
    if of.scalable and (len(of.shape) > 1 or of.length not in VECTOR_LENGTHS):
        return scalable(of)
    if len(of.shape) > 1:
        return Refusal(f"SPIR-V has no vectors of several dimensions such as {name}; {unroll}", True, of)
    if of.length not in (1, *VECTOR_LENGTHS):
        return Refusal(f"SPIR-V has no {name}; {unroll}", culprit=of)
    return None


def scalable(of: VectorType) -> Refusal:
    return Refusal(f"SPIR-V has no scalable vectors such as {shortened(str(of))}; use a fixed length", culprit=of)


def _of_memref(of: ShapedType, side: Side) -> Refusal | None:
    reason = None
    if storage_class_of(of, side) is None and of.memory_space != UNKNOWN_SPACE:
        return _of_memory_space(of, side)
    if of.shape is None:
        reason = "SPIR-V has no pointer to a memref of unknown rank; give it a shape, such as ?"
    elif 0 in of.shape:
        reason = "SPIR-V has no empty arrays; give the memref an element, or the size ?"
    elif None not in of.shape and has_dynamic_strides(of):
        reason = "a memref of fixed shape with a dynamic offset or stride has no SPIR-V type; "
        reason += "use the whole buffer, and add the offset to the index"
    elif isinstance(of.element, VectorType) and of.element.element is BOOL:
        reason = "vectors of i1 cannot be kept in memory; store vectors of i8 or i32"
    elif storage_class_of(of, side) == "Image" and not 1 <= len(of.shape) <= 3:
        reason = "a memref in the storage class Image becomes an image, so it must have 1 to 3 dimensions"
    elif is_memref(of.element):
        reason = "a memref of memrefs has no SPIR-V type; pass each by itself"
    return Refusal(reason, culprit=of) if reason else None


def _of_memory_space(of: ShapedType, side: Side) -> Refusal:
    space = shortened(of.memory_space or "")
    prefix, _, keyword = space.removesuffix(">").partition("<")
    number = _GPU_SPACES.get(keyword) if prefix == "#gpu.address_space" else None
    instead = STORAGE_CLASSES[side][number or "0"]
    way = f"write #spirv.storage_class<{instead}>" if number else f"name one, as in #spirv.storage_class<{instead}>"
    # Compilers map the attributes of their own dialects themselves.
    is_foreign = space.startswith("#") and not number
    return Refusal(f"the memory space {space} has no storage class in MLIR's conversion; {way}", is_foreign, of)


def _of_access(key: ConversionKey) -> Refusal | None:
    for memref in filter(is_memref, key.operands):
        if has_dynamic_strides(memref):
            if memref.layout:
                reason = "its memref has a dynamic offset or stride; use the whole buffer, and compute the index"
            else:
                reason = "only the first size of its memref may be ?, since the others make up the strides; "
                reason += "flatten it to one dimension, and compute the index"
            return Refusal(reason, culprit=memref)
    return None


def _of_allocation(key: ConversionKey) -> Refusal | None:
    for memref in filter(is_memref, key.types):
        if memref.shape and None in memref.shape:
            reason = "SPIR-V allocates only what has a fixed size; allocate the most that can be needed"
            return Refusal(reason, culprit=memref)
    return None


def _of_cast(key: ConversionKey) -> Refusal | None:
    """A cast converts only to nothing, so both memrefs must become the same pointer."""
    source, result = key.operands[0], key.results[0]
    if not is_memref(source) or not is_memref(result) or has_unread_layout(source) or has_unread_layout(result):
        return None
    if element_count(source) == element_count(result):
        return None
    reason = "its two memrefs become different SPIR-V types, as they differ in size"
    if key.name == "memref.cast":
        return Refusal(reason, True, result, earlier_pass=Pass("canonicalize"))
    return Refusal(f"{reason}; index the original memref", culprit=result)


def _of_call(key: ConversionKey) -> Refusal | None:
    reason = "a SPIR-V function has at most one result; return a vector from vector.from_elements"
    return Refusal(reason, True) if key.results[1:] else None


def _of_kernel(key: ConversionKey) -> Refusal | None:
    if "kernel" not in key.words:
        return Refusal("only a gpu.func that is a kernel converts; make it a func.func, or mark it 'kernel'")
    return None


_BY_OP: dict[str, Callable[[ConversionKey], Refusal | None]] = {
    **dict.fromkeys(_ACCESSES, _of_access),
    **dict.fromkeys(("memref.alloc", "memref.alloca", "memref.dealloc"), _of_allocation),
    **dict.fromkeys(("memref.cast", "memref.reinterpret_cast"), _of_cast),
    "func.call": _of_call,
    "gpu.func": _of_kernel,
}
