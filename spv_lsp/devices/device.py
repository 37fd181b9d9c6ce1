"""What a device offers, as plain values that do not depend on a release of MLIR."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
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
    """None stands for a limit that is not stated, which stops no module."""

    workgroup_size: tuple[int, ...] | None = None  # along x, y and z
    invocations: int | None = None  # in one workgroup
    shared_memory: int | None = None  # bytes
    push_constants: int | None = None  # bytes
    descriptor_sets: int | None = None
    workgroup_count: tuple[int, ...] | None = None  # in one launch, along x, y and z
    subgroup_size: int | None = None  # the one that is used unless a pipeline asks for another
    min_subgroup_size: int | None = None
    max_subgroup_size: int | None = None
    subgroup_stages: frozenset[str] | None = None  # the execution models that have subgroup operations
    quad_stages: frozenset[str] | None = None  # those that have quad operations, if not all of the above
    matrix_shapes: frozenset[MatrixShape] | None = None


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
    limits: Limits = Limits()
    vendor_id: int | None = None  # as on the PCI bus
    kind: str | None = None  # as MLIR spells it: "DiscreteGPU"
    source: str = ""  # the value of the setting `devices` that gives this device alone
    unknown: frozenset[str] = frozenset()  # capabilities that the export is silent on, which stop no module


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
        limits=_combined([device.limits for device in devices], min, max, frozenset.intersection),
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
    )


def most_generous(limits: Sequence[Limits]) -> Limits:
    return _combined(limits, max, min, frozenset.union)


_Pick = Callable[[Iterable[int]], int]


def _combined(limits: Sequence[Limits], upper: _Pick, lower: _Pick, of_sets: Callable[..., object]) -> Limits:
    """`upper` picks among upper bounds, and `lower` among lower bounds."""
    combined: dict[str, Any] = {}
    for field in fields(Limits):
        stated = [value for one in limits if (value := getattr(one, field.name)) is not None]
        if not stated:
            continue
        if isinstance(stated[0], frozenset):
            combined[field.name] = of_sets(*stated)
        elif isinstance(stated[0], tuple):
            combined[field.name] = tuple(map(upper, zip(*stated, strict=False)))
        else:
            combined[field.name] = (lower if field.name == "min_subgroup_size" else upper)(stated)
    return Limits(**combined)
