"""The rows of vulkan.jsonl, from LunarG's view of the Vulkan registry."""

import importlib
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.jsonlines import Row, dumps, sparse
from spv_lsp.dialect.model import Version
from spv_lsp.spec import khronos

# The registry holds neither of these. They are from the Vulkan specification, in "Vulkan Environment for SPIR-V",
# "Required Limits" and "Core Revisions".
_SPIRV_VERSIONS = {
    "VK_VERSION_1_0": (1, 0),
    "VK_VERSION_1_1": (1, 3),
    "VK_VERSION_1_2": (1, 5),
    "VK_VERSION_1_3": (1, 6),
    "VK_VERSION_1_4": (1, 6),
}
_REQUIRED_PROPERTIES = {
    "VK_VERSION_1_1": ["VK_SUBGROUP_FEATURE_BASIC_BIT"],
    "VK_VERSION_1_4": [
        "VK_SUBGROUP_FEATURE_CLUSTERED_BIT",
        "VK_SUBGROUP_FEATURE_ROTATE_BIT",
        "VK_SUBGROUP_FEATURE_ROTATE_CLUSTERED_BIT",
        "shaderSignedZeroInfNanPreserveFloat16",
        "shaderSignedZeroInfNanPreserveFloat32",
    ],
}
_MASKS = {
    "subgroupSupportedOperations": "VkSubgroupFeatureFlagBits",
    "subgroupSupportedStages": "VkShaderStageFlagBits",
}
_is_summary = re.compile(r"VkPhysicalDeviceVulkan\d\d").match

Names = dict[tuple[str, str], str]  # by struct and member


def vulkan_data() -> str:
    return dumps(_rows())


def _rows() -> Iterator[Row]:
    try:
        registry = importlib.import_module("vulkan_object").get_vulkan_object()
    except ImportError as error:
        raise DialectError("the Python package vulkan-object is not installed") from error
    yield {"format": "spv-lsp-vulkan", "version": 2, "registry": registry.headerVersionComplete}
    enables: dict[tuple[str, str], list[Any]] = {}
    for item in registry.spirv:
        kind = "capability" if item.capability else "extension"
        enables.setdefault((kind, khronos.capability_name(item.name)), []).extend(item.enable)
    for (kind, name), ways in sorted(enables.items()):
        yield {kind: name, "any_of": [_enabler(way) for way in ways]}
    for name, spirv_version in _SPIRV_VERSIONS.items():
        yield {"release": name, "vulkan": _version(name), "spirv": spirv_version}
    names = _member_names(registry, "Features") | _member_names(registry, "Properties")
    yield from _providers(registry, names)
    for struct in sorted({struct for struct, _ in names}):
        yield {"struct": struct, "members": {member: name for (of, member), name in names.items() if of == struct}}
    for member, mask in _MASKS.items():
        flags = registry.bitmasks[mask].flags
        yield {"flags": member, "bits": {name: flag.value for flag in flags for name in (flag.name, *flag.aliases)}}


def _version(name: str) -> Version:
    *_, major, minor = name.split("_")
    return int(major), int(minor)


def _enabler(way: Any) -> Row:
    return sparse(
        version=way.version and _version(way.version),
        extension=way.extension,
        feature=way.feature,
        property=way.member,
        value=way.value,
        struct=way.struct or way.property,
        requires=way.requires and way.requires.split(","),
    )


def _member_names(registry: Any, kind: str) -> Names:
    """The features or the properties that cannot go by their bare name."""
    structs = [one for one in registry.structs.values() if f"VkPhysicalDevice{kind}2" in (one.extends or ())]
    renamed: Names = {}
    holders = defaultdict(list)
    for struct in structs:
        for member in struct.members[2:]:  # after sType and pNext
            alias = member.capabilityAlias
            if not _is_summary(struct.name) and not alias:
                holders[member.name].append(struct)
            elif _is_summary(struct.name) and getattr(alias, "member", member.name) != member.name:
                renamed[alias.struct, alias.member] = member.name
    for member, rivals in holders.items():  # the most official struct keeps the bare name
        rivals.sort(key=lambda one: (not one.version, not one.name.endswith("KHR"), not one.name.endswith("EXT")))
        renamed |= {(struct.name, member): f"{struct.name}::{member}" for struct in rivals[1:]}
    return {
        (spelling, member): name
        for (struct, member), name in renamed.items()
        for spelling in (struct, *registry.structs[struct].aliases)
    }


def _providers(registry: Any, names: Names) -> Iterator[Row]:
    """Each version and extension, with the features that it always brings. "shaderFloat16,shaderInt8" means either."""
    for name, provider in sorted({**registry.versions, **registry.extensions}.items()):
        sure = [one for one in provider.featureRequirement if one.depends is None and "," not in one.field]
        features = {names.get((one.struct, one.field), one.field) for one in sure}
        core = name if name in registry.versions else getattr(provider, "promotedTo", None)
        row = sparse(
            guarantees=[*sorted(features), *_REQUIRED_PROPERTIES.get(name, ())],
            core=core in registry.versions and _version(str(core)),
        )
        if row:
            yield {"provider": name, **row}
