"""Find a misspelt key in a device's file. Unnoticed, it would count as a key that the file omits.

A file has hundreds of real keys that we do not read. So a key counts as misspelt only if it is very near to one that we
do read, and which the file lacks.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from functools import cache, lru_cache

from spv_lsp.devices import opencl_support, vulkan_limits, vulkan_names
from spv_lsp.devices.device import Api, DeviceError
from spv_lsp.spec import vulkan
from spv_lsp.text.spelling import did_you_mean, shortened

_MOST_UNMATCHED = 3  # letters of both names together: a wrong or swapped letter makes two
_SHORTEST, _LONGEST = 5, 100
_OF_EXPORTERS = {"pipelineCacheUUID", "CL_DRIVER_VERSION"}  # nobody types these
_IN_PROFILES = """capabilities profiles api-version requirements depends extensions features properties limits
    deviceName maxComputeWorkGroupSize maxComputeWorkGroupInvocations maxComputeSharedMemorySize minSubgroupSize
    maxSubgroupSize VkPhysicalDeviceSubgroupProperties supportedOperations supportedStages quadOperationsInAllStages
    VkCooperativeMatrixPropertiesKHR saturatingAccumulation"""
_IN_CLINFO = """NAME VERSION PROFILE EXTENSIONS IL_VERSION ADDRESS_BITS MAX_WORK_ITEM_SIZES MAX_WORK_GROUP_SIZE
    LOCAL_MEM_SIZE GLOBAL_MEM_SIZE SUB_GROUP_SIZES_INTEL"""
# What tells real names apart that are otherwise alike: shaderInt16 and shaderInt64, or an extension's vendor.
_marks_in = re.compile(r"[0-9]|^vk_[a-z]+_|(?:khr|ext|nv)$").findall


def refuse_misspelt_keys(document: object, api: Api) -> None:
    keys: set[str] = set()
    for key in _keys_in(document):
        if key in _OF_EXPORTERS:
            return
        keys.add(key)
    for key in sorted(keys):
        if (meant := meant_by(key, api)) and meant not in keys:
            raise DeviceError(f"has the unknown key '{shortened(key)}'{did_you_mean(meant)}")


@lru_cache(maxsize=8192)
def meant_by(key: str, api: Api) -> str | None:
    known, lower = _known_keys(api), key.lower()
    if key in known or not _SHORTEST <= len(key) <= _LONGEST:
        return None
    letters, marks = set(lower), sorted(_marks_in(lower))
    near = (name for name in known if abs(len(name) - len(key)) <= _MOST_UNMATCHED)
    alike = (name for name in near if len(letters ^ set(name.lower())) <= _MOST_UNMATCHED)
    unmatched = {name: _unmatched(lower, name.lower()) for name in alike if sorted(_marks_in(name.lower())) == marks}
    nearest = min(unmatched, key=lambda name: (unmatched[name], name), default=None)
    return nearest if nearest and unmatched[nearest] <= min(_MOST_UNMATCHED, len(key) // 3) else None


def _unmatched(first: str, second: str) -> int:
    matched = sum(block.size for block in SequenceMatcher(None, first, second).get_matching_blocks())
    return len(first) + len(second) - 2 * matched


def _keys_in(document: object) -> Iterator[str]:
    """But for those of formats, and for the names that a file gives its own blocks and profiles."""
    pending = [(document, "")]
    while pending:
        value, owner = pending.pop()
        if isinstance(value, dict) and owner != "formats":
            yield from () if owner in ("capabilities", "profiles") else value
            pending += [(inner, key) for key, inner in value.items()]
        elif isinstance(value, list):
            pending += [(inner, "") for inner in value]


@cache
def _known_keys(api: Api) -> Collection[str]:
    if api == "OpenCL":
        queries = (
            opencl_support.ATOMICS,
            opencl_support.FENCES,
            *map(opencl_support.float_atomics_query, (16, 32, 64)),
        )
        return {*opencl_support.QUERIES, *queries, *(f"CL_DEVICE_{name}" for name in _IN_CLINFO.split())}
    limits = (name.partition("[")[0] for name in vulkan_limits.NAMES)
    return {*_IN_PROFILES.split(), *limits, *vulkan_names.PROPERTIES, *vulkan_names.FEATURES, *vulkan.enabler_names()}
