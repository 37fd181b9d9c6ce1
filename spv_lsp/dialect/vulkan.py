"""What enables a SPIR-V capability or extension in Vulkan, and what each version of Vulkan guarantees."""

from collections.abc import Mapping
from dataclasses import dataclass

from spv_lsp.dialect import jsonlines, khronos
from spv_lsp.dialect.jsonlines import Row, Table, version_of
from spv_lsp.dialect.model import Version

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


@dataclass(frozen=True)
class Preset:
    """What every device of a Vulkan version has. It can name capabilities and extensions that a release lacks."""

    name: str  # "vulkan1.1"
    vulkan_version: Version
    version: Version  # of SPIR-V
    capabilities: tuple[str, ...]
    extensions: tuple[str, ...]
    max_compute_shared_memory_size: int
    max_compute_workgroup_invocations: int
    max_compute_workgroup_size: tuple[int, ...]


def _enablers(row: Row) -> tuple[Enabler, ...]:
    return tuple(
        Enabler(
            version=version_of(way.get("version")),
            extension=way.get("extension"),
            feature=way.get("feature"),
            property=way.get("property"),
            value=way.get("value"),
            struct=way.get("struct"),
            requires=tuple(way.get("requires", ())),
        )
        for way in row["any_of"]
    )


def _preset(row: Row) -> Preset:
    return Preset(
        name=row["preset"],
        vulkan_version=tuple(row["vulkan"]),
        version=tuple(row["spirv"]),
        capabilities=tuple(row["capabilities"]),
        extensions=tuple(row["extensions"]),
        max_compute_shared_memory_size=row["max_compute_shared_memory_size"],
        max_compute_workgroup_invocations=row["max_compute_workgroup_invocations"],
        max_compute_workgroup_size=tuple(row["max_compute_workgroup_size"]),
    )


_ROWS = jsonlines.index(jsonlines.shipped(FILE))
_CAPABILITIES = Table(_ROWS["capability"], _enablers)
_EXTENSIONS = Table(_ROWS["extension"], _enablers)

PRESETS: Mapping[str, Preset] = Table(_ROWS["preset"], _preset)


def capability_enablers(capability: str) -> tuple[Enabler, ...]:
    """Any one of these enables the capability, given in any spelling. Empty if Vulkan does not allow it."""
    known = khronos.enumerant("Capability", capability)
    return _CAPABILITIES.get(known.name if known else capability, ())


def extension_enablers(extension: str) -> tuple[Enabler, ...]:
    """Any one of these enables the SPIR-V extension. Empty if Vulkan does not allow it."""
    return _EXTENSIONS.get(extension, ())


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
