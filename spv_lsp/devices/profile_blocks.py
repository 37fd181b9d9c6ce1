"""Read one block under `capabilities` in a Vulkan Profiles file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from operator import or_

from spv_lsp.devices import vulkan_limits
from spv_lsp.devices.device import Limits, MatrixShape, flag_of
from spv_lsp.devices.json_values import Json, items, number, numbers, table, text, wrong
from spv_lsp.devices.vulkan_names import (
    INDEPENDENCES,
    INDEPENDENT_32_BITS,
    INDEPENDENT_WIDTHS,
    SIZED_STAGES,
    STAGE_MASKS,
    SUBGROUP_OPERATIONS,
    SUBGROUP_SIZE,
    SUBGROUP_STAGES,
)
from spv_lsp.spec import vulkan

_CORE = "VkPhysicalDeviceVulkan1"  # as in VkPhysicalDeviceVulkan12Properties
# The members that hold the struct of Vulkan 1.0, or its limits.
_NESTED = ("features", "properties", "limits")
_FIRST_STRUCTS = ("VkPhysicalDeviceProperties", "VkPhysicalDeviceSubgroupProperties")  # no extension has these
_INDEPENDENCE_NUMBERS = {"0": INDEPENDENT_32_BITS, "1": INDEPENDENT_WIDTHS}
_KINDS = {"INTEGRATED_GPU": "IntegratedGPU", "DISCRETE_GPU": "DiscreteGPU", "CPU": "CPU"}
_ELEMENTS = {"FLOAT": "f", "BFLOAT": "bf", "SINT": "si", "UINT": "ui"}


@dataclass(frozen=True)
class Block:
    features: dict[str, bool]  # with the extensions, and the properties that enable something
    limits: Limits
    device_name: str
    vendor_id: int | None
    kind: str | None
    told: frozenset[str]  # the properties that it has a value for
    depends: frozenset[str]  # it holds only for a device that has all these features and extensions


def read_block(block: Json, is_from_gpuinfo: bool) -> Block:
    features, structs = _features(block), table(block, "properties")
    properties: Json = {}
    for name, value in _members({name: one for name, one in structs.items() if not _lists_matrices(name)}):
        properties[name] = properties.get(name) or value  # a struct that the driver did not fill in is all zeros
    booleans, flags = _booleans(structs, properties, is_from_gpuinfo), _flags_by_mask(properties)
    features |= booleans | dict.fromkeys((flag for of_mask in flags.values() for flag in of_mask), True)
    kind = str(properties.get("deviceType")).removeprefix("VK_PHYSICAL_DEVICE_TYPE_")
    return Block(
        features,
        _limits(properties, [*_matrix_shapes(structs), *_matrix_shapes(block)]),
        text(properties, "deviceName"),
        number(properties, "vendorID"),
        _KINDS.get(kind),
        frozenset([*booleans, *flags, *([SUBGROUP_SIZE] if properties.get(SUBGROUP_SIZE) else [])]),
        _conditions(table(block, "depends")),
    )


def _features(block: Json) -> dict[str, bool]:
    features = dict.fromkeys(table(block, "extensions"), True)
    for name, value in _members(table(block, "features")):
        if value in (True, False):
            features[name] = features.get(name, False) or bool(value)
        elif value is not None and vulkan.enabled_capabilities({name}):
            raise wrong(name, value, "true or false")
    return features


def _conditions(depends: Json) -> frozenset[str]:
    """Any other kind of condition stays as its key, which no device has, so that the block promises nothing."""
    return frozenset([*_features(depends), *(depends.keys() - {"extensions", "features"})])


def _booleans(structs: Json, properties: Json, is_from_gpuinfo: bool) -> dict[str, bool]:
    """Some exports of vulkan.gpuinfo.org have true for every boolean of an extension, whatever the driver said.

    So a core struct overrules an extension's, and booleans that are true throughout tell nothing.
    """

    def booleans_in(names: Iterable[str]) -> dict[str, bool]:
        members = _members({name: structs[name] for name in names})
        return {name: value for name, value in members if isinstance(value, bool)}

    core = [name for name in structs if name.startswith(_CORE)]
    others = (name for name in structs if name not in core and name not in _FIRST_STRUCTS)
    of_extensions = booleans_in(name for name in others if not _lists_matrices(name))
    booleans = {name: value for name, value in properties.items() if isinstance(value, bool)}
    if is_from_gpuinfo and all(of_extensions.values()):
        booleans = {name: value for name, value in booleans.items() if name not in of_extensions}
    return booleans | booleans_in(name for name in core if any(table(structs, name).values()))


def _flags_by_mask(properties: Json) -> dict[str, list[str]]:
    """The features that each mask gives, for those that the driver has filled in."""
    flags = {SUBGROUP_OPERATIONS: _flags(properties, SUBGROUP_OPERATIONS, vulkan.flag_bits(SUBGROUP_OPERATIONS))}
    for mask in STAGE_MASKS:
        flags[mask] = [flag_of(mask, stage) for stage in _flags(properties, mask, vulkan.flag_bits(SUBGROUP_STAGES))]
    may_be_empty = SIZED_STAGES if SIZED_STAGES in properties and properties.get("maxSubgroupSize") else None
    flags = {mask: features for mask, features in flags.items() if features or mask == may_be_empty}
    for name in INDEPENDENCES.keys() & properties.keys():
        value = _INDEPENDENCE_NUMBERS.get(str(properties[name]), str(properties[name])).removesuffix("_KHR")
        levels = {INDEPENDENT_32_BITS: [value], INDEPENDENT_WIDTHS: [INDEPENDENT_32_BITS, value]}.get(value, [])
        flags[name] = [flag_of(name, level) for level in levels]
    return flags


def _members(structs: Json) -> Iterator[tuple[str, object]]:
    """Each member by the one name that it has in all the structs that hold it."""
    for struct in structs:
        pending = [table(structs, struct)]
        while pending:
            members = pending.pop()
            for member, value in members.items():
                if member not in _NESTED or not isinstance(value, dict):
                    yield vulkan.member_name(struct, member), value
                elif "Layered" not in struct:  # those describe the device underneath
                    pending.append(value)


def _flags(properties: Json, key: str, bits: Mapping[str, int]) -> list[str]:
    """The single bits of a mask, which is a list of names or a number.

    A name such as VK_SHADER_STAGE_ALL counts only if it stands alone: exporters add it to masks that are not full.
    """
    if isinstance(properties.get(key), list):
        named = [bits.get(str(name), 0) for name in properties[key]]
        mask = reduce(or_, [bit for bit in named if bit.bit_count() == 1] or named, 0)
    else:
        mask = number(properties, key) or 0
    return [name for name, bit in bits.items() if bit.bit_count() == 1 and bit & mask]


def _limits(properties: Json, shapes: list[MatrixShape]) -> Limits:
    return Limits(
        workgroup_size=(numbers(properties, "maxComputeWorkGroupSize") or ())[:3] or None,
        invocations=number(properties, "maxComputeWorkGroupInvocations"),
        shared_memory=number(properties, "maxComputeSharedMemorySize"),
        # Exports write 0 for a size that the driver did not report.
        subgroup_size=number(properties, SUBGROUP_SIZE) or None,
        min_subgroup_size=number(properties, "minSubgroupSize") or None,
        max_subgroup_size=number(properties, "maxSubgroupSize") or None,
        matrix_shapes=frozenset(shapes) or None,
        # A limit is 0 on a device without its feature, which is then what a module lacks.
        by_name={name: value for name in vulkan_limits.NAMES if (value := _element_or_number(properties, name))},
    )


def _element_or_number(properties: Json, name: str) -> int | None:
    key, _, index = name.removesuffix("]").partition("[")
    return dict(enumerate(numbers(properties, key) or ())).get(int(index)) if index else number(properties, key)


def _lists_matrices(key: str) -> bool:
    return key.removeprefix("Vk").lower() in ("cooperativematrixpropertieskhr", "cooperativematrixproperties")


def _matrix_shapes(owner: Json) -> Iterator[MatrixShape]:
    """The schema has no place for these. They are read from a list named after their struct."""
    for key in filter(_lists_matrices, owner):
        for one in items(owner, key):
            sizes = [number(one, f"{axis}Size") for axis in "MNK"] if isinstance(one, dict) else []
            if not sizes or None in sizes:
                raise wrong(key, one, "an object with MSize, NSize and KSize")
            m, n, k = (size or 0 for size in sizes)
            a, b, c, result = (_element(text(one, f"{part}Type")) for part in ("A", "B", "C", "Result"))
            scope = _bare(text(one, "scope") or "SUBGROUP", "VK_SCOPE_").title().replace("_", "")
            yield MatrixShape(m, n, k, a, b, c, result, bool(one.get("saturatingAccumulation")), scope)


def _bare(enumerant: str, prefix: str) -> str:
    return enumerant.removeprefix(prefix).removesuffix("_KHR").removesuffix("_NV")


def _element(component_type: str) -> str:
    """f16 for VK_COMPONENT_TYPE_FLOAT16_KHR. A type that MLIR's cooperative matrices lack keeps Vulkan's name."""
    name = _bare(component_type, "VK_COMPONENT_TYPE_")
    kind = name.rstrip("0123456789")
    return _ELEMENTS[kind] + name[len(kind) :] if kind in _ELEMENTS else name
