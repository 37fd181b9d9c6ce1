"""What enables a SPIR-V capability or extension in Vulkan, and what each version or extension of Vulkan guarantees.

Versions, extensions, features and properties all go by one name each, such as "VK_VERSION_1_1", "VK_KHR_8bit_storage",
"shaderFloat16" and "VK_SUBGROUP_FEATURE_BALLOT_BIT". A device is then a set of these names.
"""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from functools import cache

from spv_lsp.dialect import jsonlines
from spv_lsp.dialect.jsonlines import Row, Table, version_of
from spv_lsp.dialect.model import Version
from spv_lsp.spec import khronos
from spv_lsp.spec.files import shipped

FILE = "vulkan.jsonl"


@dataclass(frozen=True)
class Enabler:
    """One way to have a capability or extension. Exactly one of the first four fields is set."""

    version: Version | None  # of Vulkan
    extension: str | None  # "VK_KHR_16bit_storage"
    feature: str | None  # "shaderFloat16"
    property: str | None  # "subgroupSupportedOperations"
    value: str | None  # what the property must hold: "VK_SUBGROUP_FEATURE_BALLOT_BIT", "VK_TRUE"
    struct: str | None  # where the feature or property is: "VkPhysicalDeviceVulkan12Features"
    requires: tuple[str, ...]  # one of these provides the struct: "VK_VERSION_1_2", "VK_KHR_shader_float16_int8"
    name: str  # what a device must have


@dataclass(frozen=True)
class VulkanVersion:
    name: str  # "VK_VERSION_1_1"
    version: Version
    spirv_version: Version  # the newest that it takes


def _enabler(way: Row) -> Enabler:
    version, member = version_of(way.get("version")), way.get("feature") or way.get("property")
    if version:
        name = f"VK_VERSION_{version[0]}_{version[1]}"
    elif member and way.get("value", "VK_TRUE") == "VK_TRUE":
        name = member_name(way["struct"], member)
    else:
        name = way.get("extension") or way["value"]
    return Enabler(
        version=version,
        extension=way.get("extension"),
        feature=way.get("feature"),
        property=way.get("property"),
        value=way.get("value"),
        struct=way.get("struct"),
        requires=tuple(way.get("requires", ())),
        name=name,
    )


def _enablers(row: Row) -> tuple[Enabler, ...]:
    return tuple(map(_enabler, row["any_of"]))


def _version(row: Row) -> VulkanVersion:
    return VulkanVersion(row["release"], tuple(row["vulkan"]), tuple(row["spirv"]))


_ROWS = jsonlines.index(shipped(FILE))
_CAPABILITIES = Table(_ROWS["capability"], _enablers)
_EXTENSIONS = Table(_ROWS["extension"], _enablers)
_PROVIDERS: Mapping[str, Row] = Table(_ROWS["provider"], lambda row: row)
_RENAMED: Mapping[str, dict[str, str]] = Table(_ROWS["struct"], lambda row: row["members"])
_FLAGS: Mapping[str, dict[str, int]] = Table(_ROWS["flags"], lambda row: row["bits"])

VERSIONS: Mapping[str, VulkanVersion] = Table(_ROWS["release"], _version)


def member_name(struct: str, member: str) -> str:
    """A feature or a property goes by its bare name, whichever struct holds it, but for a few.

    `supportedOperations` was renamed when it was promoted, and NV's `cooperativeMatrix` is not KHR's.
    """
    return _RENAMED[struct].get(member, member) if struct in _RENAMED else member


def flag_bits(member: str) -> Mapping[str, int]:
    """The value of each name in a mask such as `subgroupSupportedOperations`."""
    return _FLAGS[member]


def required_features(provider: str) -> list[str]:
    """What every device with a version or an extension has. Earlier versions have rows of their own."""
    return list(_PROVIDERS[provider].get("guarantees", ())) if provider in _PROVIDERS else []


def core_since(provider: str) -> Version | None:
    """The version of Vulkan that has taken over an extension. For a version's own name, that version."""
    return version_of(_PROVIDERS[provider].get("core")) if provider in _PROVIDERS else None


def capability_enablers(capability: str) -> tuple[Enabler, ...]:
    """Any one of these enables the capability, given in any spelling. Empty if Vulkan does not allow it."""
    return _CAPABILITIES.get(khronos.capability_name(capability), ())


def extension_enablers(extension: str) -> tuple[Enabler, ...]:
    """Any one of these enables the SPIR-V extension. Empty if Vulkan does not allow it."""
    return _EXTENSIONS.get(extension, ())


@cache
def _enabling_names(kind: str) -> list[tuple[str, frozenset[str]]]:
    table = _CAPABILITIES if kind == "capability" else _EXTENSIONS
    return [(item, frozenset(enabler.name for enabler in table[item])) for item in table]


def enabler_names() -> set[str]:
    """Of all that enables a capability or an extension."""
    return {name for kind in ("capability", "extension") for _, names in _enabling_names(kind) for name in names}


def enabled_capabilities(features: Set[str]) -> frozenset[str]:
    return frozenset(item for item, names in _enabling_names("capability") if not names.isdisjoint(features))


def enabled_extensions(features: Set[str]) -> frozenset[str]:
    return frozenset(item for item, names in _enabling_names("extension") if not names.isdisjoint(features))


def describe(enablers: tuple[Enabler, ...]) -> tuple[str, ...]:
    """The alternatives in words. A feature that several structs hold is named once."""
    return tuple(dict.fromkeys(map(_phrase, enablers)))


def _phrase(enabler: Enabler) -> str:
    if enabler.version:
        return f"Vulkan {enabler.version[0]}.{enabler.version[1]}"
    if enabler.extension:
        return f"the extension {enabler.extension}"
    if enabler.feature:
        return f"the feature {enabler.feature}"
    return (
        f"the property {enabler.property}" if enabler.value == "VK_TRUE" else f"{enabler.value} in {enabler.property}"
    )
