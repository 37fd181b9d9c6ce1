"""Read one block under `capabilities` in a Vulkan Profiles file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_

from spv_lsp.devices.device import Limits, MatrixShape
from spv_lsp.devices.json_values import Json, items, number, numbers, table, text, wrong
from spv_lsp.devices.vulkan_support import SUBGROUP_OPERATIONS
from spv_lsp.spec import vulkan

_STAGES = "subgroupSupportedStages"
_CORE = "VkPhysicalDeviceVulkan1"  # as in VkPhysicalDeviceVulkan12Properties
# The members that hold the struct of Vulkan 1.0, or its limits.
_NESTED = ("features", "properties", "limits")
_EXECUTION_MODELS = {
    "VERTEX": "Vertex",
    "TESSELLATION_CONTROL": "TessellationControl",
    "TESSELLATION_EVALUATION": "TessellationEvaluation",
    "GEOMETRY": "Geometry",
    "FRAGMENT": "Fragment",
    "COMPUTE": "GLCompute",
    "TASK": "TaskEXT TaskNV",
    "MESH": "MeshEXT MeshNV",
    "RAYGEN": "RayGenerationKHR",
    "ANY_HIT": "AnyHitKHR",
    "CLOSEST_HIT": "ClosestHitKHR",
    "MISS": "MissKHR",
    "INTERSECTION": "IntersectionKHR",
    "CALLABLE": "CallableKHR",
}
_KINDS = {"INTEGRATED_GPU": "IntegratedGPU", "DISCRETE_GPU": "DiscreteGPU", "CPU": "CPU"}
_ELEMENTS = {"FLOAT": "f", "BFLOAT": "bf", "SINT": "si", "UINT": "ui"}


@dataclass(frozen=True)
class Block:
    features: dict[str, bool]  # with the extensions, and the properties that enable something
    limits: Limits
    device_name: str
    vendor_id: int | None
    kind: str | None
    lists_subgroup_operations: bool


def read_block(block: Json) -> Block:
    features = dict.fromkeys(table(block, "extensions"), True)
    for name, value in _members(table(block, "features")):
        if value in (True, False):
            features[name] = features.get(name, False) or bool(value)
        elif value is not None and vulkan.enabled_capabilities({name}):
            raise wrong(name, value, "true or false")
    structs = table(block, "properties")
    properties: Json = {}
    for name, value in _members({name: one for name, one in structs.items() if not _lists_matrices(name)}):
        properties[name] = properties.get(name) or value  # a struct that the driver did not fill in is all zeros
    features |= {name: value for name, value in properties.items() if isinstance(value, bool)}
    # vulkan.gpuinfo.org writes true for every boolean in an extension's properties, so a core struct overrules it.
    core = {name: one for name, one in structs.items() if name.startswith(_CORE) and any(table(structs, name).values())}
    features |= {name: value for name, value in _members(core) if isinstance(value, bool)}
    operations = _flags(properties, SUBGROUP_OPERATIONS)
    features |= dict.fromkeys(operations, True)
    kind = str(properties.get("deviceType")).removeprefix("VK_PHYSICAL_DEVICE_TYPE_")
    return Block(
        features,
        _limits(properties, [*_matrix_shapes(structs), *_matrix_shapes(block)]),
        text(properties, "deviceName"),
        number(properties, "vendorID"),
        _KINDS.get(kind),
        bool(operations),
    )


def _members(structs: Json) -> Iterator[tuple[str, object]]:
    """Each member by the one name that it has in all the structs that hold it."""
    for struct in structs:
        pending = [table(structs, struct)]
        while pending:
            members = pending.pop()
            for member, value in members.items():
                if member not in _NESTED or not isinstance(value, dict):
                    yield vulkan.member_name(struct, member), value
                elif "Layered" not in struct:  # those describe the device underneath
                    pending.append(value)


def _flags(properties: Json, key: str) -> list[str]:
    """The single bits of a mask, which is a list of names or a number.

    A name such as VK_SHADER_STAGE_ALL counts only if it stands alone: exporters add it to masks that are not full.
    """
    bits = vulkan.flag_bits(key)
    if isinstance(properties.get(key), list):
        named = [bits.get(str(name), 0) for name in properties[key]]
        mask = reduce(or_, [bit for bit in named if bit.bit_count() == 1] or named, 0)
    else:
        mask = number(properties, key) or 0
    return [name for name, bit in bits.items() if bit.bit_count() == 1 and bit & mask]


def _limits(properties: Json, shapes: list[MatrixShape]) -> Limits:
    stages = (name.removeprefix("VK_SHADER_STAGE_").partition("_BIT")[0] for name in _flags(properties, _STAGES))
    models = frozenset(model for stage in stages for model in _EXECUTION_MODELS.get(stage, "").split())
    has_few_quads = properties.get("subgroupQuadOperationsInAllStages") is False
    return Limits(
        workgroup_size=(numbers(properties, "maxComputeWorkGroupSize") or ())[:3] or None,
        workgroup_count=(numbers(properties, "maxComputeWorkGroupCount") or ())[:3] or None,
        invocations=number(properties, "maxComputeWorkGroupInvocations"),
        shared_memory=number(properties, "maxComputeSharedMemorySize"),
        push_constants=number(properties, "maxPushConstantsSize"),
        descriptor_sets=number(properties, "maxBoundDescriptorSets"),
        # Exports write 0 for a size that the driver did not report.
        subgroup_size=number(properties, "subgroupSize") or None,
        min_subgroup_size=number(properties, "minSubgroupSize") or None,
        max_subgroup_size=number(properties, "maxSubgroupSize") or None,
        subgroup_stages=models | {"GLCompute"} if models else None,
        quad_stages=frozenset({"Fragment", "GLCompute"}) if has_few_quads else None,
        matrix_shapes=frozenset(shapes) or None,
    )


def _lists_matrices(key: str) -> bool:
    return key.removeprefix("Vk").lower() in ("cooperativematrixpropertieskhr", "cooperativematrixproperties")


def _matrix_shapes(owner: Json) -> Iterator[MatrixShape]:
    """The schema has no place for these. They are read from a list named after their struct."""
    for key in filter(_lists_matrices, owner):
        for one in items(owner, key):
            sizes = [number(one, f"{axis}Size") for axis in "MNK"] if isinstance(one, dict) else []
            if not sizes or None in sizes:
                raise wrong(key, one, "an object with MSize, NSize and KSize")
            m, n, k = (size or 0 for size in sizes)
            a, b, c, result = (_element(text(one, f"{part}Type")) for part in ("A", "B", "C", "Result"))
            scope = _bare(text(one, "scope") or "SUBGROUP", "VK_SCOPE_").title().replace("_", "")
            yield MatrixShape(m, n, k, a, b, c, result, bool(one.get("saturatingAccumulation")), scope)


def _bare(enumerant: str, prefix: str) -> str:
    return enumerant.removeprefix(prefix).removesuffix("_KHR").removesuffix("_NV")


def _element(component_type: str) -> str:
    """f16 for VK_COMPONENT_TYPE_FLOAT16_KHR. A type that MLIR's cooperative matrices lack keeps Vulkan's name."""
    name = _bare(component_type, "VK_COMPONENT_TYPE_")
    kind = name.rstrip("0123456789")
    return _ELEMENTS[kind] + name[len(kind) :] if kind in _ELEMENTS else name
