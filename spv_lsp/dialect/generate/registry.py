"""The rows of vulkan.jsonl, from LunarG's view of the Vulkan registry."""

import importlib
from collections.abc import Iterator
from typing import Any

from spv_lsp.dialect import khronos
from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.jsonlines import Row, sparse
from spv_lsp.dialect.model import Version

# The registry holds neither the SPIR-V version nor the limits. These are from the Vulkan specification, in
# "Vulkan Environment for SPIR-V" and "Required Limits". Each version keeps what it does not change.
_SPECIFIED: dict[Version, Row] = {
    (1, 0): {
        "spirv": (1, 0),
        "max_compute_shared_memory_size": 16384,
        "max_compute_workgroup_invocations": 128,
        "max_compute_workgroup_size": (128, 128, 64),
    },
    (1, 1): {"spirv": (1, 3)},
    (1, 2): {"spirv": (1, 5)},
    (1, 3): {"spirv": (1, 6)},
    (1, 4): {"max_compute_workgroup_invocations": 256, "max_compute_workgroup_size": (256, 256, 64)},
}
_REQUIRED_PROPERTIES = {
    ("subgroupSupportedOperations", "VK_SUBGROUP_FEATURE_BASIC_BIT"): (1, 1),
    ("shaderSignedZeroInfNanPreserveFloat16", "VK_TRUE"): (1, 4),
    ("shaderSignedZeroInfNanPreserveFloat32", "VK_TRUE"): (1, 4),
}


def registry_rows() -> Iterator[Row]:
    try:
        registry = importlib.import_module("vulkan_object").get_vulkan_object()
    except ImportError as error:
        raise DialectError("the Python package vulkan-object is not installed") from error
    yield {"format": "spv-lsp-vulkan", "version": 1, "registry": registry.headerVersionComplete}
    enables: dict[tuple[str, str], list[Any]] = {}
    for item in registry.spirv:
        known = khronos.enumerant("Capability", item.name)
        kind = "capability" if item.capability else "extension"
        enables.setdefault((kind, known.name if known else item.name), []).extend(item.enable)
    for (kind, name), ways in sorted(enables.items()):
        yield {kind: name, "any_of": [_enabler(way) for way in ways]}
    features = _required_features(registry)
    specified: Row = {}
    for version, changes in _SPECIFIED.items():
        specified = specified | changes
        sure = sorted(key for key, ways in enables.items() if any(_guaranteed(way, version, features) for way in ways))
        yield {
            "preset": f"vulkan{version[0]}.{version[1]}",
            "vulkan": version,
            **specified,
            "capabilities": [name for kind, name in sure if kind == "capability"],
            "extensions": [name for kind, name in sure if kind == "extension"],
        }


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


def _required_features(registry: Any) -> dict[str, Version]:
    """The features that every device must have, with the first version that says so."""
    features: dict[str, Version] = {}
    for name in sorted(registry.versions, key=_version):
        for requirement in registry.versions[name].featureRequirement:
            if requirement.depends is None:
                features.setdefault(requirement.field, _version(name))
    return features


def _guaranteed(way: Any, version: Version, features: dict[str, Version]) -> bool:
    if way.version:
        return _version(way.version) <= version
    since = features.get(way.feature) or _REQUIRED_PROPERTIES.get((way.member, way.value))
    return since is not None and since <= version
