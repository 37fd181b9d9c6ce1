"""From Vulkan's features, properties and extensions to what a device accepts of SPIR-V."""

from __future__ import annotations

from collections.abc import Mapping, Set

from spv_lsp.devices.device import Device, Limits, flag_of
from spv_lsp.devices.vulkan_limits import guaranteed_limits
from spv_lsp.devices.vulkan_names import (
    FLOAT_CONTROLS,
    MATRIX_STAGES,
    PORTABILITY_FEATURES,
    PROPERTIES,
    SUBGROUP_OPERATIONS,
    SUBGROUP_STAGES,
)
from spv_lsp.dialect.model import Version
from spv_lsp.spec import vulkan

_IN_EVERY_COMPUTE_STAGE = [flag_of(mask, "VK_SHADER_STAGE_COMPUTE_BIT") for mask in (SUBGROUP_STAGES, MATRIX_STAGES)]


def vulkan_device(name: str, version: Version, stated: Mapping[str, bool], limits: Limits) -> Device:
    """`stated` says of some features whether the device has them, by the names of `vulkan.Enabler.name`.

    Exports leave out much, so what the version or an extension guarantees is added. A feature that is stated to be
    absent stays so: a driver on top of Metal need not conform.
    """
    reached = [release for release in vulkan.VERSIONS.values() if release.version <= version]
    present = {release.name for release in reached} | {feature for feature, has in stated.items() if has}
    guaranteed = {feature for provider in present for feature in vulkan.required_features(provider)}
    guaranteed.update(_IN_EVERY_COMPUTE_STAGE, () if "VK_KHR_portability_subset" in present else PORTABILITY_FEATURES)
    features = frozenset(present | {feature for feature in guaranteed if feature not in stated})
    capabilities = vulkan.enabled_capabilities(features)
    if "shaderSampleRateInterpolationFunctions" not in features:
        capabilities -= {"InterpolationFunction"}
    spirv_version = max(release.spirv_version for release in reached)
    return Device(
        name=name,
        api="Vulkan",
        api_version=version,
        spirv_version=max(spirv_version, (1, 4)) if "VK_KHR_spirv_1_4" in features else spirv_version,
        capabilities=capabilities,
        extensions=vulkan.enabled_extensions(features),
        features=features,
        limits=limits,
        assured=limits.filled_from(guaranteed_limits(version)),
    )


def untold(device: Device, told: Set[str]) -> frozenset[str]:
    """The properties that an export is silent on, and the capabilities that the device may have by one of them."""
    properties = PROPERTIES - told
    optional = vulkan.enabled_capabilities({*vulkan.flag_bits(SUBGROUP_OPERATIONS), *FLOAT_CONTROLS})
    return properties | {
        capability
        for capability in optional - device.capabilities
        for way in vulkan.capability_enablers(capability)
        if way.property in properties and not device.features.isdisjoint(way.requires)
    }
