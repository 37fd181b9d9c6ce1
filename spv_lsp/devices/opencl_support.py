"""From OpenCL's extensions and device queries to what a device accepts of SPIR-V.

The facts are those of Khronos's "OpenCL SPIR-V Environment Specification" and of the vendors' extensions.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from spv_lsp.devices.device import Device, Limits, flag_of
from spv_lsp.dialect.model import Version
from spv_lsp.spec import khronos

_ALWAYS = "OpenCL 1.0"
# What each extension, or each query that answers true or non-zero, enables. The first to enable an item is the one
# that messages name.
_ENABLES = {
    _ALWAYS: "Addresses Float16Buffer Int16 Int8 Kernel Linkage Vector16",
    "FULL_PROFILE": "Int64",
    "cles_khr_int64": "Int64",
    "cl_khr_fp16": "Float16",
    "cl_khr_fp64": "Float64",
    "CL_DEVICE_DOUBLE_FP_CONFIG": "Float64",
    "CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES": "DeviceEnqueue",
    "CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT": "GenericPointer",
    "CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT": "Groups",
    "CL_DEVICE_MAX_NUM_SUB_GROUPS": "Groups SubgroupDispatch",
    "cl_khr_subgroups": "Groups",
    "CL_DEVICE_PIPE_SUPPORT": "Pipes",
    "CL_DEVICE_IMAGE_SUPPORT": "ImageBasic LiteralSampler Sampled1D Image1D SampledBuffer ImageBuffer",
    "CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS": "ImageReadWrite",
    "OpenCL 2.2": "SubgroupDispatch PipeStorage",
    "cl_khr_int64_base_atomics": "Int64Atomics",
    "cl_khr_int64_extended_atomics": "Int64Atomics",
    "cl_khr_mipmap_image_writes": "ImageMipmap",
    "cl_khr_subgroup_named_barrier": "NamedBarrier",
    "cl_khr_subgroup_non_uniform_vote": "GroupNonUniform GroupNonUniformVote",
    "cl_khr_subgroup_ballot": "GroupNonUniformBallot",
    "cl_khr_subgroup_non_uniform_arithmetic": "GroupNonUniformArithmetic",
    "cl_khr_subgroup_shuffle": "GroupNonUniformShuffle",
    "cl_khr_subgroup_shuffle_relative": "GroupNonUniformShuffleRelative",
    "cl_khr_subgroup_clustered_reduce": "GroupNonUniformClustered",
    "cl_khr_subgroup_rotate": "GroupNonUniformRotateKHR SPV_KHR_subgroup_rotate",
    "cl_khr_spirv_no_integer_wrap_decoration": "SPV_KHR_no_integer_wrap_decoration",
    "cl_khr_spirv_linkonce_odr": "SPV_KHR_linkonce_odr",
    "cl_khr_extended_bit_ops": "BitInstructions SPV_KHR_bit_instructions",
    "cl_khr_integer_dot_product": "DotProduct DotProductInput4x8BitPacked SPV_KHR_integer_dot_product",
    "CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR": "DotProductInput4x8Bit",
    "cl_khr_expect_assume": "ExpectAssumeKHR SPV_KHR_expect_assume",
    "cl_khr_work_group_uniform_arithmetic": "GroupUniformArithmeticKHR SPV_KHR_uniform_group_instructions",
    "cl_khr_kernel_clock": "ShaderClockKHR SPV_KHR_shader_clock",
    "cl_ext_float_atomics": """AtomicFloat16AddEXT AtomicFloat32AddEXT AtomicFloat64AddEXT AtomicFloat16MinMaxEXT
        AtomicFloat32MinMaxEXT AtomicFloat64MinMaxEXT SPV_EXT_shader_atomic_float_add
        SPV_EXT_shader_atomic_float16_add SPV_EXT_shader_atomic_float_min_max""",
    "cl_intel_spirv_subgroups": """Groups SubgroupShuffleINTEL SubgroupBufferBlockIOINTEL SubgroupImageBlockIOINTEL
        SPV_INTEL_subgroups""",
    "cl_intel_spirv_media_block_io": "SubgroupImageMediaBlockIOINTEL SPV_INTEL_media_block_io",
    "cl_intel_bfloat16_conversions": "Bfloat16ConversionINTEL SPV_INTEL_bfloat16_conversion",
    "cl_intel_split_work_group_barrier": "SplitBarrierINTEL SPV_INTEL_split_barrier",
}
# OpenCL 2 has these on every device. OpenCL 3.0 made them optional, and added the queries.
_IN_OPENCL_2 = (
    "CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES",
    "CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT",
    "CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT",
    "CL_DEVICE_PIPE_SUPPORT",
)
_has_vendor_suffix = re.compile(r"[A-Z]{2}$").search

COLLECTIVES = "CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT"
SUB_GROUPS = "CL_DEVICE_MAX_NUM_SUB_GROUPS"
_WITH_SUB_GROUPS = ("cl_khr_subgroups", "cl_intel_subgroups", "cl_intel_spirv_subgroups")
OPTIONAL_IN_OPENCL_3 = (*_IN_OPENCL_2, SUB_GROUPS)

# The orders and the scopes that atomics can have, and those that barriers can.
ATOMICS, FENCES = "CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES", "CL_DEVICE_ATOMIC_FENCE_CAPABILITIES"
ATOMIC_FLAGS = tuple(  # the lowest bit first
    f"CL_DEVICE_ATOMIC_{name}"
    for name in (
        "ORDER_RELAXED", "ORDER_ACQ_REL", "ORDER_SEQ_CST",
        "SCOPE_WORK_ITEM", "SCOPE_WORK_GROUP", "SCOPE_DEVICE", "SCOPE_ALL_DEVICES",
    )
)  # fmt: skip
# What every device has of those, by its major version. Before 3.0 there is no query, and no device has more.
_LEAST_ATOMIC_BITS = {
    1: {ATOMICS: 0b0100001, FENCES: 0b0010100},
    2: {ATOMICS: 0b1111111, FENCES: 0b1111111},
    3: {ATOMICS: 0b0010001, FENCES: 0b0010011},
}

QUERIES = tuple(name for name in _ENABLES if name.startswith("CL_DEVICE_"))
# The newest SPIR-V that a device of each version is sure to take, if it takes any.
SPIRV_VERSIONS: dict[Version, Version] = {
    (1, 2): (1, 0),
    (2, 0): (1, 0),
    (2, 1): (1, 0),
    (2, 2): (1, 2),
    (3, 0): (1, 0),
}


def opencl_device(
    name: str, version: Version, spirv_version: Version | None, stated: Iterable[str], limits: Limits
) -> Device:
    features = {_ALWAYS, *stated, *(_IN_OPENCL_2 if version[0] == 2 else ())}
    if version == (2, 2):
        features.add("OpenCL 2.2")
    enabled = {item for feature in features for item in capabilities_by(feature)}
    extensions = frozenset(item for item in enabled if item.startswith("SPV_"))
    capabilities = frozenset(map(khronos.capability_name, enabled - extensions))
    if version in ((2, 1), (2, 2)) or not features.isdisjoint(_WITH_SUB_GROUPS):
        features.add(SUB_GROUPS)
    for query, bits in _LEAST_ATOMIC_BITS[max(1, min(version[0], 3))].items():
        features.update(atomic_features(query, bits))
    return Device(name, "OpenCL", version, spirv_version, capabilities, extensions, frozenset(features), limits, limits)


def atomic_features(query: str, bits: int) -> list[str]:
    return [flag_of(query, flag) for position, flag in enumerate(ATOMIC_FLAGS) if bits >> position & 1]


def float_atomics_query(width: int) -> str:
    return f"CL_DEVICE_{ {16: 'HALF', 32: 'SINGLE'}.get(width, 'DOUBLE') }_FP_ATOMIC_CAPABILITIES_EXT"


def float_atomic(width: int, memory: str, operation: str) -> str:
    """The feature for ADD or MIN_MAX in GLOBAL or LOCAL memory."""
    return flag_of(float_atomics_query(width), f"CL_DEVICE_{memory}_FP_ATOMIC_{operation}_EXT")


def capabilities_by(feature: str) -> list[str]:
    return _ENABLES.get(feature, "").split()


def enablers(item: str) -> tuple[str, ...]:
    """The extensions and queries of which any one enables a capability or a SPIR-V extension."""
    name = khronos.capability_name(item)
    return tuple(feature for feature, names in _ENABLES.items() if name in map(khronos.capability_name, names.split()))


def is_guaranteed(item: str) -> bool:
    return _ALWAYS in enablers(item)


def is_decidable(item: str) -> bool:
    """Whether an export tells if a device has it. Drivers take many vendors' extensions without announcing them."""
    return bool(enablers(item)) or not (item.startswith("SPV_") or _has_vendor_suffix(item))
