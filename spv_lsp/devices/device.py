"""What a device offers, as plain values that do not depend on a release of MLIR."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, NamedTuple

from spv_lsp.dialect.model import Version

Api = Literal["Vulkan", "OpenCL"]


class DeviceError(Exception):
    """A file holds no usable device. The message reads well after the file's name."""


class MatrixShape(NamedTuple):
    """One product of cooperative matrices that a device computes: A (m x k) * B (k x n) + C (m x n)."""

    m: int
    n: int
    k: int
    a: str  # the type of the elements: "f16", "si8", "ui32"
    b: str
    c: str
    result: str
    saturates: bool
    scope: str  # "Subgroup"


@dataclass(frozen=True)
class Limits:
    """None stands for a limit that is not stated."""

    workgroup_size: tuple[int, ...] | None = None  # along x, y and z
    invocations: int | None = None  # in one workgroup
    shared_memory: int | None = None  # bytes
    subgroup_size: int | None = None  # the one that is used unless a pipeline asks for another
    min_subgroup_size: int | None = None
    max_subgroup_size: int | None = None
    matrix_shapes: frozenset[MatrixShape] | None = None
    by_name: Mapping[str, int] = field(default_factory=dict, hash=False)  # those that MLIR has no key for

    def filled_from(self, fallback: Limits) -> Limits:
        stated = {name: value for name, value in vars(self).items() if value is not None}
        return replace(replace(fallback, **stated), by_name={**fallback.by_name, **self.by_name})


@dataclass(frozen=True, eq=False)
class Device:
    """A device, a profile or a preset. It has the capabilities that are listed, and not those that they imply."""

    name: str
    api: Api
    api_version: Version
    spirv_version: Version | None  # the newest that it takes; None if it takes no SPIR-V
    capabilities: frozenset[str]  # spelt as in `khronos.Entry.name`
    extensions: frozenset[str]  # of SPIR-V
    features: frozenset[str]  # in the API's words: "shaderFloat64", "VK_KHR_8bit_storage", "cl_khr_fp16"
    # An amount beyond `limits` is refused, and one within `assured` is taken. An export that omits a limit has only
    # what its version guarantees in `assured`, so whether it takes more than that is unknown.
    limits: Limits = Limits()
    assured: Limits = Limits()
    vendor_id: int | None = None  # as on the PCI bus
    kind: str | None = None  # as MLIR spells it: "DiscreteGPU"
    source: str = ""  # the value of the setting `devices` that gives this device alone
    unknown: frozenset[str] = frozenset()  # the capabilities, features and masks that its export is silent on


def flag_of(mask: str, flag: str) -> str:
    """The feature that a device has if a property or a query of it holds a flag."""
    return f"{flag} in {mask}"


def mask_of(feature: str) -> str:
    """The property or the query that tells of a feature: the mask of `flag_of`, and else the feature itself."""
    return feature.rpartition(" in ")[2]


def address_width(bits: int) -> str:
    """The feature of an OpenCL device that the addressing model Physical32 or Physical64 needs."""
    return f"CL_DEVICE_ADDRESS_BITS = {bits}"


def in_common(devices: Sequence[Device]) -> Device:
    """What all of some devices offer. They must be for one client API."""
    first = devices[0]
    if len(devices) == 1:
        return first
    versions = [device.spirv_version for device in devices if device.spirv_version]
    return Device(
        name=", ".join(device.name for device in devices),
        api=first.api,
        api_version=min(device.api_version for device in devices),
        spirv_version=min(versions) if len(versions) == len(devices) else None,
        capabilities=first.capabilities.intersection(*(device.capabilities for device in devices)),
        extensions=first.extensions.intersection(*(device.extensions for device in devices)),
        features=first.features.intersection(*(device.features for device in devices)),
        limits=_least_generous([device.limits for device in devices]),
        assured=_least_generous([device.assured for device in devices]),
        vendor_id=first.vendor_id if all(device.vendor_id == first.vendor_id for device in devices) else None,
        kind=first.kind if all(device.kind == first.kind for device in devices) else None,
    )


def with_offers_of(device: Device, others: Sequence[Device]) -> Device:
    """A device that also offers whatever one of the others does."""
    return replace(
        device,
        spirv_version=max(filter(None, (one.spirv_version for one in (device, *others))), default=None),
        capabilities=device.capabilities.union(*(other.capabilities for other in others)),
        extensions=device.extensions.union(*(other.extensions for other in others)),
        features=device.features.union(*(other.features for other in others)),
        limits=most_generous([one.limits for one in (device, *others)]),
        assured=most_generous([one.assured for one in (device, *others)]),
    )


def most_generous(limits: Sequence[Limits]) -> Limits:
    return _combined(limits, max, min, frozenset.union, least_stated=1)


def _least_generous(limits: Sequence[Limits]) -> Limits:
    return _combined(limits, min, max, frozenset.intersection, least_stated=len(limits))


_Pick = Callable[[Iterable[int]], int]


def _combined(
    limits: Sequence[Limits], upper: _Pick, lower: _Pick, of_sets: Callable[..., object], least_stated: int
) -> Limits:
    """`upper` picks among upper bounds, and `lower` among lower bounds. A limit that too few state is left out."""
    combined: dict[str, Any] = {}
    for name in (limit.name for limit in fields(Limits) if limit.name != "by_name"):
        stated = [value for each in limits if (value := getattr(each, name)) is not None]
        if not stated or len(stated) < least_stated:
            continue
        if isinstance(stated[0], frozenset):
            combined[name] = of_sets(*stated)
        elif isinstance(stated[0], tuple):
            combined[name] = tuple(map(upper, zip(*stated, strict=False)))
        else:
            combined[name] = (lower if name == "min_subgroup_size" else upper)(stated)
    named: dict[str, list[int]] = {}
    for name, value in (pair for each in limits for pair in each.by_name.items()):
        named.setdefault(name, []).append(value)
    by_name = {name: upper(values) for name, values in named.items() if len(values) >= least_stated}
    return Limits(**combined, by_name=by_name)
