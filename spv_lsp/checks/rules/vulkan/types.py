"""Where Vulkan allows runtime arrays and images, and what an input or an output can hold."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from spv_lsp.checks.api import Code, ParsedOp, Problem, Severity, op_rule
from spv_lsp.checks.codes.environments import standalone
from spv_lsp.checks.queries import (
    INPUT_AND_OUTPUT,
    RESOURCE_CLASSES,
    TYPE_SOURCES,
    VULKAN,
    bits_of,
    block_of,
    content_of,
    contents,
    image_in,
    is_physical,
    once_for,
    own_parts,
    span_of_member,
    span_of_type,
    storage_class_of,
    variable_pointer,
    without_array,
)
from spv_lsp.checks.queries.module_head import not_requiring
from spv_lsp.model.types import ArrayType, RuntimeArrayType, StructType, Type
from spv_lsp.targets.buffer_layout import arrays_around, is_decorated

TYPE_NOT_IN_VULKAN = Code(
    "type-not-in-vulkan",
    Severity.WARNING,
    """In Vulkan a runtime array is the last member of a buffer's struct, or a whole array of buffers or images. A
    struct holds no images. An input or an output holds no images, pointers, bf16 or 8-bit numbers.""",
    spec=[
        *map(standalone, ["OpTypeRuntimeArray-04680", "None-04667", "Input-09557", "OpTypeFloat-10370"]),
        standalone("OpTypeFloat-10823"),
        "VUID-RuntimeSpirv-None-10980",
        "Vulkan#interfaces-iointerfaces-locations",
    ],
)

_WITH_RUNTIME_ARRAYS = ("StorageBuffer", "PhysicalStorageBuffer", "Uniform")
_ONLY_LAST = "in Vulkan a runtime array can only be the last member of a buffer's struct"


def _ends_in_runtime_array(found: Type) -> bool:
    return isinstance(found, StructType) and any(isinstance(one, RuntimeArrayType) for one in found.parts[-1:])


def _variable_fault(op: ParsedOp) -> Problem | None:
    pointer = variable_pointer(op)
    if pointer is None:
        return None
    found, storage_class = pointer.element, pointer.storage_class
    if isinstance(found, RuntimeArrayType) and storage_class not in RESOURCE_CLASSES:
        message = f"in Vulkan a variable in {storage_class} cannot be a runtime array; give the array a length"
        return TYPE_NOT_IN_VULKAN.at(span_of_type(op, found), message)
    struct = without_array(found)
    if _ends_in_runtime_array(struct) and storage_class not in _WITH_RUNTIME_ARRAYS:
        message = f"in Vulkan a struct in {storage_class} cannot hold a runtime array; give the array a length"
        return TYPE_NOT_IN_VULKAN.at(span_of_type(op, struct.parts[-1]), message)
    return None


def _type_fault(op: ParsedOp, part: Type, blocks: set[Type]) -> Problem | None:
    if isinstance(part, ArrayType | RuntimeArrayType) and isinstance(part.element, RuntimeArrayType):
        return TYPE_NOT_IN_VULKAN.at(span_of_type(op, part.element), f"{_ONLY_LAST}, not an element of an array")
    if not isinstance(part, StructType):
        return None
    for index, member in enumerate(part.members):
        if isinstance(member.type, RuntimeArrayType) and index < len(part.members) - 1:
            return TYPE_NOT_IN_VULKAN.at(span_of_member(op, part, index), f"{_ONLY_LAST}; move it to the end")
        if image_in(arrays_around(member.type)[1]):
            message = "in Vulkan a struct cannot hold an image; give the image a variable of its own"
            return TYPE_NOT_IN_VULKAN.at(span_of_member(op, part, index), message, spec=standalone("None-04667"))
    if _ends_in_runtime_array(part) and part not in blocks and not is_decorated(part, "Block"):
        message = f"{_ONLY_LAST}, and this struct is no buffer"
        return TYPE_NOT_IN_VULKAN.at(span_of_member(op, part, len(part.members) - 1), message)
    return None


def _interface_fault(op: ParsedOp) -> Problem | None:
    storage_class = storage_class_of(op)
    for part in contents(content_of(op)) if storage_class in INPUT_AND_OUTPUT else ():
        if is_physical(part):
            what, rule = "a pointer; pass its address as an integer", standalone("Input-09557")
        elif part.kind == "bf16" or part.kind.startswith("f8"):
            what, rule = part.kind, standalone("OpTypeFloat-10370" if part.kind == "bf16" else "OpTypeFloat-10823")
        elif part.kind == "int" and bits_of(part) == 8:
            what, rule = f"{part}; widen it", "VUID-RuntimeSpirv-None-10980"
        elif image_in(part):
            what, rule = "an image", "Vulkan#interfaces-iointerfaces-locations"
        else:
            continue
        message = f"in Vulkan a variable in {storage_class} cannot hold {what}"
        return TYPE_NOT_IN_VULKAN.at(span_of_type(op, part), message, spec=rule)
    return None


@op_rule(*TYPE_SOURCES, emits=[TYPE_NOT_IN_VULKAN], only_in=VULKAN)
def type_not_in_vulkan(op: ParsedOp) -> Iterator[Problem]:
    if problem := _variable_fault(op) or _interface_fault(op):
        yield problem
        return
    parts, pointer = own_parts(op), variable_pointer(op)
    blocks: set[Type] = {block for part in parts if (block := block_of(part))}
    if pointer:  # an array of buffers that lack Block has its own code
        blocks.add(without_array(pointer.element))
    for part in parts:
        if problem := _type_fault(op, part, blocks):
            yield replace(problem, only_in=once_for(part))
            return
    if pointer and isinstance(pointer.element, RuntimeArrayType) and _is_resource(pointer.element.element):
        message = "in Vulkan a runtime array of buffers or images needs the capability RuntimeDescriptorArray"
        condition = not_requiring("RuntimeDescriptorArray")
        yield TYPE_NOT_IN_VULKAN.at(span_of_type(op, pointer.element), message, only_in=condition)


def _is_resource(found: Type) -> bool:
    return isinstance(found, StructType) or image_in(found) is not None
