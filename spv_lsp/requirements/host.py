"""What a host program must enable, or check, before it hands a module to the driver."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from spv_lsp.devices import opencl_support
from spv_lsp.devices.device import mask_of
from spv_lsp.devices.vulkan_names import PORTABILITY_FEATURES, PROPERTIES
from spv_lsp.dialect.model import Version
from spv_lsp.requirements.features import FeatureRequirement
from spv_lsp.spec import khronos, vulkan
from spv_lsp.targets.triple import Triple

# A property can only be checked, not enabled. An unavailable item is one that the API does not allow.
Kind = Literal["extension", "feature", "property", "unavailable"]
_ORDER = ("unavailable", "extension", "feature", "property")
_BUILT_ON_1_1 = (
    "VK_KHR_shader_subgroup_extended_types",
    "VK_KHR_shader_subgroup_uniform_control_flow",
    "VK_KHR_maintenance4",
    "VK_EXT_subgroup_size_control",
)


class HostItem(NamedTuple):
    kind: Kind
    name: str
    causes: tuple[str, ...]  # the capabilities, SPIR-V extensions or ops that call for it


class HostRequirements(NamedTuple):
    api: str
    version: Version | None  # the oldest Vulkan that will do; None for OpenCL, whose versions guarantee little
    items: list[HostItem]
    triple: Triple  # that they are for


_Found = tuple[Kind, str, str]  # with one cause
Features = Sequence[tuple[FeatureRequirement, str]]  # each with its cause


def host_requirements(api: str, triple: Triple, features: Features) -> HostRequirements:
    items, own = [*triple.capabilities, *triple.extensions], [one for one in features if one[0].api == api]
    if api == "OpenCL":
        return HostRequirements(api, None, _merged(_of_opencl(triple.version, items, own)), triple)
    version = min(one.version for one in vulkan.VERSIONS.values() if one.spirv_version >= triple.version)
    version = max([version, *(_only_version(_enablers(item)) for item in items)])
    if any(requirement.extension in _BUILT_ON_1_1 for requirement, _ in own):
        version = max(version, (1, 1))
    return HostRequirements(api, version, _merged(_of_vulkan(version, items, own)), triple)


def names_in(api: str, item: str) -> tuple[str, ...]:
    """What a client API calls a capability or a SPIR-V extension, the best first. Empty if it does not allow it."""
    if api == "OpenCL":
        return opencl_support.enablers(item)
    ways = sorted(_enablers(item), key=lambda way: way.version is not None)
    return tuple(dict.fromkeys(_name(way) for way in ways))


def _name(way: vulkan.Enabler) -> str:
    return f"Vulkan {way.version[0]}.{way.version[1]}" if way.version else way.name


def _merged(found: Iterator[_Found]) -> list[HostItem]:
    causes: dict[tuple[Kind, str], dict[str, None]] = {}
    for kind, name, cause in found:
        causes.setdefault((kind, name), {})[cause] = None
    return sorted((HostItem(*key, tuple(why)) for key, why in causes.items()), key=lambda one: _ORDER.index(one.kind))


def _enablers(item: str) -> tuple[vulkan.Enabler, ...]:
    return vulkan.extension_enablers(item) if item.startswith("SPV_") else vulkan.capability_enablers(item)


def _providers(ways: Sequence[vulkan.Enabler]) -> list[str]:
    """The versions and extensions of which any one brings the first way's feature or property with it."""
    return [provider for way in ways if way.name == ways[0].name for provider in way.requires]


def _only_version(ways: Sequence[vulkan.Enabler]) -> Version:
    """The version that it takes where no extension can stand in: 1.1 for subgroup operations."""
    providers = _providers(ways)
    if providers and all(provider in vulkan.VERSIONS for provider in providers):
        return min(vulkan.VERSIONS[provider].version for provider in providers)
    return (1, 0)


def _of_vulkan(version: Version, items: Sequence[str], features: Features) -> Iterator[_Found]:
    def extension_among(providers: Sequence[str], cause: str) -> Iterator[_Found]:
        if not any((core := vulkan.core_since(provider)) and core <= version for provider in providers):
            extensions = [provider for provider in providers if provider not in vulkan.VERSIONS]
            yield from (("extension", name, cause) for name in extensions[:1])

    reached = [one.name for one in vulkan.VERSIONS.values() if one.version <= version]
    guaranteed = {*reached, *(name for provider in reached for name in vulkan.required_features(provider))}
    refined = {requirement.refines: requirement.feature for requirement, _ in features}
    for item in items:
        ways = _enablers(item)
        if any(way.name in guaranteed and not way.feature for way in ways):  # a feature must be enabled even so
            continue
        ways = tuple(way for way in ways if not way.version)
        if not ways:
            if item.startswith("SPV_") or khronos.knows_keyword("Capability", item):  # not a fork's own
                yield "unavailable", item, item
        elif ways[0].extension:
            yield "extension", ways[0].extension, item
        else:
            yield from extension_among(_providers(ways), item)
            if all(way.name != refined.get(item) for way in ways):  # or else the op tells which of them it is
                yield "feature" if ways[0].feature else "property", ways[0].feature or ways[0].name, item
    for requirement, cause in features:
        yield from extension_among([requirement.extension] if requirement.extension else [], cause)
        proviso = ", on a device with VK_KHR_portability_subset" * (requirement.feature in PORTABILITY_FEATURES)
        if requirement.feature != requirement.extension:
            kind: Kind = "property" if mask_of(requirement.feature) in PROPERTIES else "feature"
            yield kind, requirement.feature, cause.rstrip(",") + proviso


def _of_opencl(version: Version, items: Sequence[str], features: Features) -> Iterator[_Found]:
    def kind_of(name: str) -> Kind:
        return "extension" if name.startswith("cl") else "property"

    yield "property", f"SPIR-V_{version[0]}.{version[1]} in CL_DEVICE_IL_VERSION", "the version"
    for item in items:
        if names := opencl_support.enablers(item):
            if not opencl_support.is_guaranteed(item):
                yield kind_of(names[0]), names[0], item
        elif opencl_support.is_decidable(item):
            yield "unavailable", item, item
        else:
            yield "property", f"a driver that takes {item}", item
    yield from ((kind_of(requirement.feature), requirement.feature, cause) for requirement, cause in features)
