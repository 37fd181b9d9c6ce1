"""IREE's description of a device, as the `spirv.target_env` that IREE makes of it late in a compilation.

#iree_gpu.target<arch = "valhall4", features = "spirv:v1.6,cap:Shader", wgp = <compute = fp32|int8, storage = b32|b8,
                 subgroup = shuffle, max_workgroup_memory_bytes = 32768>>
"""

from __future__ import annotations

import re

_STORAGE_16 = "StorageBuffer16BitAccess StorageUniform16 StoragePushConstant16 SPV_KHR_16bit_storage"
_STORAGE_8 = "StorageBuffer8BitAccess UniformAndStorageBuffer8BitAccess StoragePushConstant8 SPV_KHR_8bit_storage"
_DOT_PRODUCT = "DotProduct DotProductInput4x8BitPacked DotProductInputAll SPV_KHR_integer_dot_product"
# The capabilities and extensions of each word, by its key.
_GRANTS = {
    "compute": {"fp64": "Float64", "fp16": "Float16", "int64": "Int64", "int16": "Int16", "int8": "Int8"},
    "storage": {"b16": _STORAGE_16, "b8": _STORAGE_8},
    "subgroup": {
        "shuffle": "GroupNonUniformShuffle GroupNonUniformShuffleRelative",
        "arithmetic": "GroupNonUniformArithmetic",
    },
    "dot": {"dp4xi8toi32": _DOT_PRODUCT},
}
_LIMITS = {
    "max_workgroup_memory_bytes": "max_compute_shared_memory_size",
    "max_thread_count_per_workgroup": "max_compute_workgroup_invocations",
    "max_workgroup_sizes": "max_compute_workgroup_size",
}
_entries = re.compile(r'(\w+)\s*=\s*("[^"]*"|\[[^\]]*\]|[\w|]+)').findall


def target_env_of(device: str) -> tuple[str, str] | None:
    """The device's name, and the text of its target. None for a device that does not take SPIR-V."""
    entries = {key: value.strip('"') for key, value in _entries(device)}
    features = [feature.partition(":") for feature in entries.get("features", "").split(",")]
    version = next((value for kind, _, value in features if kind == "spirv"), None)
    if version is None:
        return None
    names = [value for kind, _, value in features if kind in ("cap", "ext")]
    for key, grants in _GRANTS.items():
        names += (name for word in entries.get(key, "").split("|") for name in grants.get(word, "").split())
    if "DotProduct" in names and "Int8" in names:
        names.append("DotProductInput4x8Bit")
    if "<" in entries.get("mma", ""):
        names += ["CooperativeMatrixKHR", "SPV_KHR_cooperative_matrix"]
    capabilities = ", ".join(name for name in names if not name.startswith("SPV_"))
    extensions = ", ".join(name for name in names if name.startswith("SPV_"))
    limits = [f"{limit} = {entries[key]}" for key, limit in _LIMITS.items() if key in entries]
    if sizes := re.findall(r"\d+", entries.get("subgroup_size_choices", "")):
        limits += [f"min_subgroup_size = {sizes[0]}", f"max_subgroup_size = {sizes[-1]}"]
    triple = f"#spirv.vce<{version}, [{capabilities}], [{extensions}]>"
    return entries.get("arch", ""), f"#spirv.target_env<{triple}, #spirv.resource_limits<{', '.join(limits)}>>"
