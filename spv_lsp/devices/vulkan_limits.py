"""The limits of Vulkan that a module can pass, each with the least that every device has.

The figures are those of "Required Limits" in the specification. One that goes with a feature, such as
maxGeometryOutputVertices, is the least of a device that has the feature.
"""

from __future__ import annotations

from spv_lsp.devices.device import Limits
from spv_lsp.dialect.model import Version

# Those that `#spirv.resource_limits` has no key for. An element of an array goes by its index.
_LEAST = {
    "maxPushConstantsSize": 128,
    "maxBoundDescriptorSets": 4,
    "maxUniformBufferRange": 16384,
    "maxStorageBufferRange": 1 << 27,
    "maxPerStageResources": 128,
    "maxPerStageDescriptorSamplers": 16,
    "maxPerStageDescriptorUniformBuffers": 12,
    "maxPerStageDescriptorStorageBuffers": 4,
    "maxPerStageDescriptorSampledImages": 16,
    "maxPerStageDescriptorStorageImages": 4,
    "maxPerStageDescriptorInputAttachments": 4,
    "maxDescriptorSetSamplers": 96,
    "maxDescriptorSetUniformBuffers": 72,
    "maxDescriptorSetStorageBuffers": 24,
    "maxDescriptorSetSampledImages": 96,
    "maxDescriptorSetStorageImages": 24,
    "maxDescriptorSetInputAttachments": 4,
    "maxVertexInputAttributes": 16,
    "maxVertexOutputComponents": 64,
    "maxTessellationPatchSize": 32,
    "maxTessellationControlPerVertexInputComponents": 64,
    "maxTessellationControlPerVertexOutputComponents": 64,
    "maxTessellationEvaluationInputComponents": 64,
    "maxTessellationEvaluationOutputComponents": 64,
    "maxGeometryShaderInvocations": 32,
    "maxGeometryInputComponents": 64,
    "maxGeometryOutputComponents": 64,
    "maxGeometryOutputVertices": 256,
    "maxFragmentInputComponents": 64,
    "maxFragmentOutputAttachments": 4,
    "maxFragmentCombinedOutputResources": 4,
    "maxSampleMaskWords": 1,
    "maxClipDistances": 8,
    "maxCullDistances": 8,
    "maxCombinedClipAndCullDistances": 8,
    "maxTransformFeedbackStreams": 1,
    "maxTransformFeedbackStreamDataSize": 512,
    "maxTransformFeedbackBufferDataSize": 512,
    "maxTransformFeedbackBufferDataStride": 512,
    "maxTaskWorkGroupInvocations": 128,
    "maxTaskPayloadSize": 16384,
    "maxTaskSharedMemorySize": 32768,
    "maxTaskPayloadAndSharedMemorySize": 32768,
    "maxMeshWorkGroupInvocations": 128,
    "maxMeshWorkGroupTotalCount": 1 << 22,
    "maxMeshSharedMemorySize": 28672,
    "maxMeshPayloadAndSharedMemorySize": 28672,
    "maxMeshOutputMemorySize": 32768,
    "maxMeshPayloadAndOutputMemorySize": 48128,
    "maxMeshOutputComponents": 128,
    "maxMeshOutputVertices": 256,
    "maxMeshOutputPrimitives": 256,
    **{f"max{stage}WorkGroupSize[{axis}]": 128 for stage in ("Task", "Mesh") for axis in range(3)},
    **{f"max{stage}WorkGroupCount[{axis}]": 65535 for stage in ("Compute", "Mesh") for axis in range(3)},
}
_RAISED_BY_1_4 = {
    "maxPushConstantsSize": 256,
    "maxBoundDescriptorSets": 7,
    "maxUniformBufferRange": 65536,
    "maxPerStageResources": 200,
    "maxPerStageDescriptorUniformBuffers": 15,
    "maxDescriptorSetUniformBuffers": 90,
    "maxDescriptorSetStorageBuffers": 96,
    "maxDescriptorSetStorageImages": 144,
    "maxFragmentCombinedOutputResources": 16,
}

SUBGROUPS_IN_WORKGROUP = "maxComputeWorkgroupSubgroups"  # no version promises any
NAMES = (*_LEAST, SUBGROUPS_IN_WORKGROUP)


def guaranteed_limits(version: Version) -> Limits:
    if version >= (1, 4):
        return Limits((256, 256, 64), invocations=256, shared_memory=16384, by_name=_LEAST | _RAISED_BY_1_4)
    return Limits((128, 128, 64), invocations=128, shared_memory=16384, by_name=_LEAST)
