"""From Vulkan's features, properties and extensions to what a device accepts of SPIR-V."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from spv_lsp.devices.device import Device, Limits
from spv_lsp.dialect.model import Version
from spv_lsp.spec import vulkan

SUBGROUP_OPERATIONS = "subgroupSupportedOperations"


def guaranteed_limits(version: Version) -> Limits:
    """From "Required Limits" in the Vulkan specification."""
    limits = Limits((128, 128, 64), 128, 16384, push_constants=128, descriptor_sets=4, workgroup_count=(65535,) * 3)
    if version >= (1, 4):
        return replace(limits, workgroup_size=(256, 256, 64), invocations=256, push_constants=256, descriptor_sets=7)
    return limits


def optional_subgroup_capabilities(device: Device) -> frozenset[str]:
    """Those that a device with its version and extensions may have or lack."""
    return frozenset(
        capability
        for capability in vulkan.enabled_capabilities(set(vulkan.flag_bits(SUBGROUP_OPERATIONS))) - device.capabilities
        if any(not device.features.isdisjoint(way.requires) for way in vulkan.capability_enablers(capability))
    )


def vulkan_device(name: str, version: Version, stated: Mapping[str, bool], limits: Limits) -> Device:
    """`stated` says of some features whether the device has them, by the names of `vulkan.Enabler.name`.

    Exports leave out much, so what the version or an extension guarantees is added. A feature that is stated to be
    absent stays so: a driver on top of Metal need not conform.
    """
    reached = [one for one in vulkan.VERSIONS.values() if one.version <= version]
    present = {one.name for one in reached} | {feature for feature, has in stated.items() if has}
    guaranteed = {feature for provider in present for feature in vulkan.required_features(provider)}
    features = frozenset(present | {feature for feature in guaranteed if feature not in stated})
    spirv_version = max(one.spirv_version for one in reached)
    return Device(
        name=name,
        api="Vulkan",
        api_version=version,
        spirv_version=max(spirv_version, (1, 4)) if "VK_KHR_spirv_1_4" in features else spirv_version,
        capabilities=vulkan.enabled_capabilities(features),
        extensions=vulkan.enabled_extensions(features),
        features=features,
        limits=limits,
    )
