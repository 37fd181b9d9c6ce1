"""Ops that convert, but to SPIR-V that spirv-val or the target's client API refuses."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from spv_lsp.checks.api import Context, ParsedOp, Problem, Statement, context_rule, ops_to_convert
from spv_lsp.checks.codes.lowering import INVALID_AFTER_LOWERING
from spv_lsp.checks.queries.lowering import conversion_targets, for_target, route_to
from spv_lsp.lowering.conversion import Lowering, lowering_of, side_of, span_of
from spv_lsp.lowering.memrefs import is_memref
from spv_lsp.lowering.type_classes import scalar_class, scalar_in, storage_class_of
from spv_lsp.model.conversion_key import conversion_key_of, scalable_vector_in
from spv_lsp.model.types import IntegerType, Type, VectorType
from spv_lsp.targets.target import Target

_READ_ONLY = ("Uniform", "UniformConstant", "PushConstant", "Input")


class _Complaint(NamedTuple):
    message: str  # follows the op's name
    rule: str = "SPIR-V#_universal_validation_rules"


def _workgroup_reduction(_op: ParsedOp, lowering: Lowering, target: Target) -> _Complaint | None:
    if target.api == "Vulkan" and ".GroupNonUniform" in lowering.ops[0]:
        message = f"becomes {lowering.ops[0]} over the workgroup, but Vulkan allows that only over a subgroup"
        way = "use gpu.subgroup_reduce, and combine the subgroups through workgroup memory"
        return _Complaint(f"{message}; {way}", "VUID-StandaloneSpirv-None-04642")
    return None


def _atomic(op: ParsedOp, lowering: Lowering, target: Target) -> _Complaint | None:
    if target.api != "Vulkan" or "MemorySemantics.AcquireRelease" not in lowering.keywords:
        return None
    atomic = next(name for name in lowering.ops if ".Atomic" in name)
    message = f"becomes {atomic} with the semantics AcquireRelease and no kind of memory, which Vulkan forbids"
    is_emulated = op.key == "memref.store"
    way = "give the target the storage capability for this width" if is_emulated else "change them after the conversion"
    return _Complaint(f"{message}; {way}", "VUID-StandaloneSpirv-MemorySemantics-10870")


def _read_only(op: ParsedOp, _lowering: Lowering, target: Target) -> _Complaint | None:
    for memref in filter(is_memref, (use.type for use in op.uses)):
        place = storage_class_of(memref, side_of(target) or "shader")
        if place == "Uniform" and target.api == "Vulkan":
            message = "writes to Uniform memory, which is read-only in Vulkan; use a StorageBuffer"
            return _Complaint(message, "VUID-StandaloneSpirv-Uniform-06925")
        if place in _READ_ONLY[1:]:
            return _Complaint(f"writes to {place} memory, which is read-only")
    return None


def _pointer_cast(op: ParsedOp, lowering: Lowering, target: Target) -> _Complaint | None:
    memref = op.type_of("base")
    is_logical = is_memref(memref) and storage_class_of(memref, "shader") != "PhysicalStorageBuffer"
    if side_of(target) == "shader" and is_logical and "spirv.Bitcast" in lowering.ops:
        way = f"use memref.{op.key.partition('.')[2]} on a memref of vectors"
        return _Complaint(f"casts a pointer to an element into a pointer to a vector, which a shader cannot; {way}")
    return None


def _chosen_memref(op: ParsedOp, _lowering: Lowering, target: Target) -> _Complaint | None:
    if side_of(target) == "shader" and any(map(is_memref, op.results or ())):
        message = "yields a memref, so it needs variable pointers, which --spirv-update-vce does not declare"
        return _Complaint(f"{message}; access each memref in its own branch")
    return None


def _passed_memref(op: ParsedOp, _lowering: Lowering, target: Target) -> _Complaint | None:
    places = {storage_class_of(use.type, "shader") for use in op.uses if is_memref(use.type)}
    if side_of(target) == "shader" and not places.isdisjoint(("StorageBuffer", "Workgroup")):
        message = "passes a memref, so it needs variable pointers, which --spirv-update-vce does not declare"
        return _Complaint(f"{message}; pass the elements, or write the function's body here")
    return None


def _unstructured(_op: ParsedOp, _lowering: Lowering, target: Target) -> _Complaint | None:
    if side_of(target) == "shader":
        message = "becomes a branch with no merge block, which a shader cannot have; use scf.if or scf.while"
        return _Complaint(message, "SPIR-V#StructuredControlFlow")
    return None


def _matrix(_op: ParsedOp, lowering: Lowering, target: Target) -> _Complaint | None:
    if target.api == "Vulkan" and any(".KHR." in name for name in lowering.ops):
        message = "needs the memory model Vulkan in a shader, but the conversion always chooses GLSL450"
        return _Complaint(f"{message}; change the model of the spirv.module afterwards", "SPV_KHR_cooperative_matrix")
    return None


def _odd_texel(op: ParsedOp) -> Type | None:
    """The element of an image that a load reads, unless the conversion gives it a format that suits Vulkan."""
    memref = op.type_of("memref")
    if not is_memref(memref) or storage_class_of(memref, "shader") != "Image":
        return None
    return None if str(memref.element) in ("f32", "si32", "ui32") else memref.element


def _image(op: ParsedOp, _lowering: Lowering, target: Target) -> _Complaint | None:
    texel = _odd_texel(op)
    if texel is None:
        return None
    start = f"reads an image of {texel}"
    way = "use si32 or ui32" if isinstance(texel, IntegerType) else "use f32"
    if isinstance(texel, IntegerType) and texel.width == 64:
        return _Complaint(f"{start}, to which the conversion gives a format of 32 bits; {way}, or a buffer")
    if target.api != "Vulkan":
        return None
    if isinstance(texel, IntegerType) and texel.width == 32:
        message = f"{start}, which Vulkan takes as unsigned, but the conversion gives it the signed format R32i; {way}"
        return _Complaint(message, "VUID-StandaloneSpirv-Image-04965")
    message = f"{start}, which Vulkan does not allow; {way}, or a buffer"
    return _Complaint(message, "VUID-StandaloneSpirv-OpTypeImage-04656")


_Check = Callable[[ParsedOp, Lowering, Target], _Complaint | None]
_CHECKS: dict[str, tuple[_Check, ...]] = {
    "gpu.all_reduce": (_workgroup_reduction,),
    "gpu.subgroup_mma_store_matrix": (_read_only, _matrix),
    "memref.atomic_rmw": (_atomic,),
    "memref.load": (_image,),
    "memref.store": (_read_only, _atomic),
    "vector.load": (_pointer_cast,),
    "vector.store": (_read_only, _pointer_cast),
    "func.call": (_passed_memref,),
    "cf.cond_br": (_unstructured,),
    **dict.fromkeys(("arith.select", "scf.if", "scf.for", "scf.while"), (_chosen_memref,)),
}


def _may_be_invalid(op: ParsedOp) -> bool:
    """Spares the commonest ops a look at their target."""
    if not conversion_key_of(op):
        return False
    if op.key == "memref.load":
        return _odd_texel(op) is not None
    if op.key == "func.call":
        return any(is_memref(use.type) for use in op.uses)
    if op.key == "memref.store":
        memref = op.type_of("memref")
        is_narrow = scalar_class(scalar_in(memref)) not in ("i32", "f32", "i64", "f64", "index")
        is_scalar = is_memref(memref) and not isinstance(memref.element, VectorType)
        return is_memref(memref) and ((is_narrow and is_scalar) or storage_class_of(memref, "shader") in _READ_ONLY)
    return _CHECKS[op.key] != (_chosen_memref,) or any(map(is_memref, op.results or ()))


@context_rule(*_CHECKS, emits=[INVALID_AFTER_LOWERING], when=_may_be_invalid)
def invalid_after_lowering(op: Statement, context: Context) -> Iterator[Problem]:
    for target in conversion_targets(op, context):
        route = route_to(op, target)
        lowering = route.lowering(op.parsed, target)
        if not lowering or not lowering.ops or not route.keeps_result:
            continue
        if not all(target.meets(use.requirement) for use in lowering.uses if use.source == "lowering"):
            continue  # it does not convert in the first place
        for check in _CHECKS[op.parsed.key]:
            if complaint := check(op.parsed, lowering, target):
                key = op.block.region.scope, complaint
                message = f"{op.parsed.key} {complaint.message}"
                yield for_target(
                    INVALID_AFTER_LOWERING.at(None, message, spec=complaint.rule, duplicate_key=key), target
                )
                return


def _scalable_vector(op: ParsedOp) -> VectorType | None:
    key = conversion_key_of(op)
    return scalable_vector_in(key) if key else None


@context_rule(emits=[INVALID_AFTER_LOWERING], among=ops_to_convert, when=_scalable_vector)
def invalid_after_lowering_scalable(op: Statement, context: Context) -> Iterator[Problem]:
    vector = _scalable_vector(op.parsed)
    for target in conversion_targets(op, context)[:1]:
        if (lowering := lowering_of(op.parsed, target)) and lowering.ops:
            message = (
                "SPIR-V has no scalable vectors, so this one is serialized with its least length; use a fixed length"
            )
            key = op.block.region.scope, vector
            yield INVALID_AFTER_LOWERING.at(
                span_of(op.parsed, vector), message, spec="SPIR-V dialect", duplicate_key=key
            )
