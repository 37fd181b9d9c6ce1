"""Vulkan's names for the properties and the features of a device that a shader can depend on."""

from __future__ import annotations

from spv_lsp.devices.device import flag_of

SUBGROUP_SIZE = "subgroupSize"
SUBGROUP_OPERATIONS = "subgroupSupportedOperations"
QUADS_IN_ALL_STAGES = "subgroupQuadOperationsInAllStages"
MESH_DERIVATIVES = "meshAndTaskShaderDerivatives"

SUBGROUP_STAGES = "subgroupSupportedStages"
SIZED_STAGES = "requiredSubgroupSizeStages"
MATRIX_STAGES = "cooperativeMatrixSupportedStages"
STAGE_MASKS = (SUBGROUP_STAGES, SIZED_STAGES, MATRIX_STAGES)

# The execution modes that each property of independence is about.
INDEPENDENCES = {
    "denormBehaviorIndependence": ("DenormPreserve", "DenormFlushToZero"),
    "roundingModeIndependence": ("RoundingModeRTE", "RoundingModeRTZ"),
}
INDEPENDENT_32_BITS = "VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY"  # which a device with the next has too
INDEPENDENT_WIDTHS = "VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL"
FLOAT_MODES = ("SignedZeroInfNanPreserve", *(mode for modes in INDEPENDENCES.values() for mode in modes))
FLOAT_CONTROLS = tuple(f"shader{mode}Float{width}" for mode in FLOAT_MODES for width in (16, 32, 64))

# A host checks these, and cannot enable them.
PROPERTIES = frozenset({SUBGROUP_SIZE, SUBGROUP_OPERATIONS, QUADS_IN_ALL_STAGES, MESH_DERIVATIVES}).union(
    STAGE_MASKS, INDEPENDENCES, FLOAT_CONTROLS
)
# Only a device with VK_KHR_portability_subset can lack these.
PORTABILITY_FEATURES = ("tessellationIsolines", "tessellationPointMode", "shaderSampleRateInterpolationFunctions")
# The features that we read beside those that enable a capability.
FEATURES = (
    *PORTABILITY_FEATURES, "vertexPipelineStoresAndAtomics", "fragmentStoresAndAtomics", "subgroupSizeControl",
    "shaderSubgroupExtendedTypes", "subgroupBroadcastDynamicId", "shaderSubgroupRotateClustered",
    "shaderSubgroupUniformControlFlow", "shaderEarlyAndLateFragmentTests", "shaderUniformBufferUnsizedArray",
    "meshShader", "taskShader", "maintenance4", "maintenance9", "dynamicRenderingLocalRead", "scalarBlockLayout",
    "uniformBufferStandardLayout", "cooperativeMatrixWorkgroupScope", "cooperativeMatrixFlexibleDimensions",
    *(f"shader{place}Float{width}Atomics" for place in ("Buffer", "Shared") for width in (16, 32, 64)),
)  # fmt: skip

_STAGE_BITS = {
    "Vertex": "VERTEX_BIT",
    "TessellationControl": "TESSELLATION_CONTROL_BIT",
    "TessellationEvaluation": "TESSELLATION_EVALUATION_BIT",
    "Geometry": "GEOMETRY_BIT",
    "Fragment": "FRAGMENT_BIT",
    "GLCompute": "COMPUTE_BIT",
    "TaskEXT": "TASK_BIT_EXT",
    "TaskNV": "TASK_BIT_EXT",
    "MeshEXT": "MESH_BIT_EXT",
    "MeshNV": "MESH_BIT_EXT",
    "RayGenerationKHR": "RAYGEN_BIT_KHR",
    "AnyHitKHR": "ANY_HIT_BIT_KHR",
    "ClosestHitKHR": "CLOSEST_HIT_BIT_KHR",
    "MissKHR": "MISS_BIT_KHR",
    "IntersectionKHR": "INTERSECTION_BIT_KHR",
    "CallableKHR": "CALLABLE_BIT_KHR",
}


def stage_bit(model: str) -> str | None:
    """VK_SHADER_STAGE_COMPUTE_BIT for GLCompute. None for Kernel, which is no stage of Vulkan's."""
    return f"VK_SHADER_STAGE_{_STAGE_BITS[model]}" if model in _STAGE_BITS else None


def stage_in(mask: str, model: str) -> str:
    """The feature that a device has if one of its `STAGE_MASKS` holds the stage of an execution model."""
    return flag_of(mask, stage_bit(model) or model)
