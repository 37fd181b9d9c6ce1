"""Targets with a name, such as vulkan1.1: what every device of one version of a client API offers."""

from __future__ import annotations

from functools import cache

from spv_lsp.devices.device import Device, Limits, address_width
from spv_lsp.devices.opencl_support import SPIRV_VERSIONS, opencl_device
from spv_lsp.devices.vulkan_limits import guaranteed_limits
from spv_lsp.devices.vulkan_support import vulkan_device
from spv_lsp.spec import vulkan

# OpenCL promises a workgroup of one item only. No real device stops there, so the size is left unstated.
_OPENCL_LIMITS = Limits(shared_memory=32768)

_VULKAN = {f"vulkan{one.version[0]}.{one.version[1]}": one.version for one in vulkan.VERSIONS.values()}
_OPENCL = {f"opencl{major}.{minor}": (major, minor) for major, minor in SPIRV_VERSIONS}

NAMES = (*_VULKAN, *_OPENCL)
RANGES = ", ".join(f"{min(names)} to {max(names)}" for names in (_VULKAN, _OPENCL))


@cache
def preset(name: str) -> Device:
    """An OpenCL preset is of the full profile, on a device that takes SPIR-V."""
    if name in _VULKAN:
        return vulkan_device(name, _VULKAN[name], {}, guaranteed_limits(_VULKAN[name]))
    version, features = _OPENCL[name], ["FULL_PROFILE", address_width(32), address_width(64)]
    return opencl_device(name, version, SPIRV_VERSIONS[version], features, _OPENCL_LIMITS)
