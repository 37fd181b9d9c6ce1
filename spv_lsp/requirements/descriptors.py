"""The Vulkan descriptor that a variable's type stands for, and the capabilities that arrays of descriptors take."""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import (
    UNKNOWN,
    ArrayType,
    ImageType,
    PointerType,
    RuntimeArrayType,
    SampledImageType,
    StructType,
    Type,
)
from spv_lsp.targets.buffer_layout import is_decorated


class DescriptorType(NamedTuple):
    name: str  # what follows VK_DESCRIPTOR_TYPE_
    counts_as: tuple[str, ...]  # in the names of limits, as in maxPerStageDescriptorStorageBuffers
    in_capabilities: str  # as in StorageBufferArrayDynamicIndexing
    is_writable: bool = False

    @property
    def noun(self) -> str:
        return self.name.lower().replace("_", " ")


STORAGE_BUFFER = DescriptorType("STORAGE_BUFFER", ("StorageBuffers",), "StorageBuffer", True)
UNIFORM_BUFFER = DescriptorType("UNIFORM_BUFFER", ("UniformBuffers",), "UniformBuffer")
STORAGE_IMAGE = DescriptorType("STORAGE_IMAGE", ("StorageImages",), "StorageImage", True)
_STORAGE_TEXELS = DescriptorType("STORAGE_TEXEL_BUFFER", ("StorageImages",), "StorageTexelBuffer", True)
_SAMPLED_IMAGE = DescriptorType("SAMPLED_IMAGE", ("SampledImages",), "SampledImage")
_UNIFORM_TEXELS = DescriptorType("UNIFORM_TEXEL_BUFFER", ("SampledImages",), "UniformTexelBuffer")
_COMBINED = DescriptorType("COMBINED_IMAGE_SAMPLER", ("SampledImages", "Samplers"), "SampledImage")
_INPUT_ATTACHMENT = DescriptorType("INPUT_ATTACHMENT", ("InputAttachments",), "InputAttachment")
_BY_KIND = {
    "sampler": DescriptorType("SAMPLER", ("Samplers",), "SampledImage"),
    "arm.tensor": DescriptorType("TENSOR_ARM", (), "StorageTensor"),
}


def descriptor_type_of(pointer: Type) -> DescriptorType | None:
    """For the type of a variable that is one descriptor, or an array of them."""
    if not isinstance(pointer, PointerType):
        return None
    resource = pointer.element
    resource = resource.element if isinstance(resource, ArrayType | RuntimeArrayType) else resource
    if isinstance(resource, StructType) and pointer.storage_class in ("StorageBuffer", "Uniform"):
        is_uniform = pointer.storage_class == "Uniform" and not is_decorated(resource, "BufferBlock")
        return UNIFORM_BUFFER if is_uniform else STORAGE_BUFFER
    if pointer.storage_class != "UniformConstant":
        return None
    if isinstance(resource, SampledImageType):
        return _UNIFORM_TEXELS if resource.element.dim == "Buffer" else _COMBINED
    if not isinstance(resource, ImageType):
        return _BY_KIND.get(resource.kind)
    if resource.dim == "SubpassData":
        return _INPUT_ATTACHMENT
    if resource.sampler_use == "NoSampler":
        return _STORAGE_TEXELS if resource.dim == "Buffer" else STORAGE_IMAGE
    return _UNIFORM_TEXELS if resource.dim == "Buffer" else _SAMPLED_IMAGE


def descriptor_array_in(op: ParsedOp) -> PointerType | None:
    """The pointer to an array of descriptors that a global variable declares, or that an access chain may index.

    An array of structs inside a buffer has such a type too, so what the chain starts from decides.
    """
    pointer = UNKNOWN
    if op.key == "GlobalVariable":
        pointer = op.type_attribute("type")
    elif op.key in ("AccessChain", "InBoundsAccessChain") and op.uses:
        pointer = op.uses[0].type
    if isinstance(pointer, PointerType) and isinstance(pointer.element, (ArrayType, RuntimeArrayType)):
        return pointer if descriptor_type_of(pointer) else None
    return None
