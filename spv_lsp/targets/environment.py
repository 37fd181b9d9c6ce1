"""A client API, which adds rules of its own to those of SPIR-V."""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.devices.device import Device
from spv_lsp.dialect.model import Version
from spv_lsp.targets.target import Target

# For each version of SPIR-V, the lowest version of each API that takes it. Vulkan 1.1 takes 1.4 by an extension.
_LOWEST: dict[str, dict[Version, Version]] = {
    "Vulkan": {(1, 0): (1, 0), (1, 5): (1, 2), (1, 6): (1, 3)} | {(1, minor): (1, 1) for minor in range(1, 5)},
    "OpenCL": {(1, 0): (1, 2)}
    | {(1, minor): (2, 2) for minor in (1, 2)}
    | {(1, minor): (3, 0) for minor in range(3, 7)},
}
# The features that change the rules. With the others left out, a hundred devices make only a few environments.
LAYOUT_FEATURES = frozenset(
    {
        "VK_KHR_relaxed_block_layout",
        "uniformBufferStandardLayout",
        "scalarBlockLayout",
        "workgroupMemoryExplicitLayout",
        "workgroupMemoryExplicitLayoutScalarBlockLayout",
        "maintenance4",
        "maintenance9",
    }
)


class Environment(NamedTuple):
    api: str  # "Vulkan" or "OpenCL"
    version: Version | None  # of the API; None while the version of SPIR-V is misspelt
    features: frozenset[str] = frozenset()  # in Vulkan's words, such as scalarBlockLayout


def environment_of(target: Target | None, requires: Target | None) -> Environment | None:
    """The API is never guessed. Where its version is not stated, it is the lowest that takes the module."""
    if target is None or target.api is None or target.api not in _LOWEST:
        return None
    version = target.api_version or lowest_environment(target.api, (requires or target).version).version
    return Environment(target.api, version, target.features & LAYOUT_FEATURES)


def lowest_environment(api: str, spirv_version: Version | None) -> Environment:
    return Environment(api, _LOWEST[api].get(spirv_version or (0, 0)))


def environment_of_device(device: Device) -> Environment:
    return Environment(device.api, device.api_version, device.features & LAYOUT_FEATURES)
