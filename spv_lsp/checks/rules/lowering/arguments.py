"""Arguments of a kernel that convert, but that no client API can pass."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Context, ParsedOp, Problem, Statement, context_rule
from spv_lsp.checks.codes.lowering import INVALID_AFTER_LOWERING
from spv_lsp.checks.queries.lowering import conversion_targets, for_target, route_to
from spv_lsp.lowering.conversion import side_of, span_of
from spv_lsp.lowering.memrefs import element_bytes, is_memref
from spv_lsp.lowering.type_classes import class_of
from spv_lsp.model.conversion_key import is_kernel
from spv_lsp.model.types import BOOL, ShapedType, Type, VectorType
from spv_lsp.targets.target import Target

Complaint = tuple[str, str]  # a message, and the rule that it cites
_LAYOUT = "Vulkan#interfaces-resources-layout"


def _arguments(op: ParsedOp) -> tuple[Type, ...]:
    return op.signature.inputs if op.signature and is_kernel(op) else ()


@context_rule("gpu.func", emits=[INVALID_AFTER_LOWERING], when=_arguments)
def invalid_after_lowering_argument(op: Statement, context: Context) -> Iterator[Problem]:
    targets = conversion_targets(op, context)
    for argument in dict.fromkeys(_arguments(op.parsed)):
        for target in targets:
            side = side_of(target) if route_to(op, target).keeps_result else None
            complaint = side and (_of_shader if side == "shader" else _of_kernel)(argument, target)
            if complaint:
                problem = INVALID_AFTER_LOWERING.at(span_of(op.parsed, argument), complaint[0], spec=complaint[1])
                yield for_target(problem, target)
                break


def _of_shader(argument: Type, target: Target) -> Complaint | None:
    """--spirv-lower-abi-attrs turns each argument into a global variable with a descriptor set and a binding."""
    known = class_of(argument, "shader")
    if known is None:
        return None
    if argument is BOOL:
        return "a shader's argument is passed in a buffer, which cannot hold an i1; pass an i32", "SPIR-V dialect"
    if not is_memref(argument):
        message = (
            "--spirv-lower-abi-attrs takes only scalars and memrefs as a shader's arguments; pass this in a memref"
        )
        return (message, "SPIR-V dialect") if known.shape else None
    if known.storage_class == "Function":
        return "a shader's argument becomes a global variable, which cannot be in Function memory", "SPIR-V dialect"
    if target.api != "Vulkan" or known.storage_class == "Image":
        return None
    if known.storage_class not in ("StorageBuffer", "Uniform"):
        way = "; make it with memref.alloc" if known.storage_class == "Workgroup" else ""
        message = "this argument gets a binding, which Vulkan allows for StorageBuffer and Uniform"
        return f"{message} but not for {known.storage_class}{way}", "VUID-StandaloneSpirv-DescriptorSet-06491"
    return _of_layout(argument, known.storage_class, target)


def _of_layout(memref: ShapedType, storage_class: str, target: Target) -> Complaint | None:
    """The conversion packs the elements with no gaps."""
    stride = element_bytes(memref)
    if stride is None or "scalarBlockLayout" in target.features:
        return None
    if isinstance(memref.element, VectorType) and memref.element.length == 3:
        message = f"the elements lie {stride} bytes apart, but Vulkan aligns them as vectors of 4; use such vectors"
        return f"{message}, or enable scalarBlockLayout", _LAYOUT
    if storage_class == "Uniform" and stride % 16 and "uniformBufferStandardLayout" not in target.features:
        message = "Vulkan wants the elements of a Uniform buffer a multiple of 16 bytes apart"
        return f"{message}; use vectors of 16 bytes or a StorageBuffer, or enable uniformBufferStandardLayout", _LAYOUT
    return None


def _of_kernel(argument: Type, target: Target) -> Complaint | None:
    known, rule = class_of(argument, "kernel"), "OpenCL#_kernel_arguments"
    if known is None or target.api != "OpenCL":
        return None
    if not known.storage_class:
        return ("OpenCL cannot pass an i1 to a kernel; pass an i32", rule) if known.scalar == "i1" else None
    if known.storage_class in ("Function", "Generic", "Input"):
        places = "CrossWorkgroup, Workgroup or UniformConstant"
        return f"in OpenCL, a kernel's argument points to {places} memory, not to {known.storage_class}", rule
    return None
