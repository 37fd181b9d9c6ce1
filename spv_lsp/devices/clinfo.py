"""Read the export of `clinfo --json`."""

from __future__ import annotations

import re
from dataclasses import replace

from spv_lsp.devices.device import Device, DeviceError, Limits, address_width
from spv_lsp.devices.json_values import Json, items, number, numbers, text, versions_in, wrong
from spv_lsp.devices.opencl_support import (
    ATOMICS,
    FENCES,
    OPTIONAL_IN_OPENCL_3,
    QUERIES,
    SPIRV_VERSIONS,
    atomic_features,
    capabilities_by,
    float_atomic,
    float_atomics_query,
    opencl_device,
)
from spv_lsp.dialect.model import Version

_DOT_PRODUCT_INPUTS = "CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR"
_BYTE_VECTOR_INPUT = "CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR"
_BYTE_VECTOR_BIT = 2
_FLOAT_ATOMIC_BITS = {("Add", "ADD"): 1 << 1, ("MinMax", "MIN_MAX"): 1 << 2}  # for global memory
_MEMORY_SHIFTS = {"GLOBAL": 0, "LOCAL": 16}
# What the specification promises of every device. The embedded profile has less local memory.
_LEAST = Limits((1, 1, 1), invocations=1, shared_memory=1024)
_LEAST_IN_FULL_PROFILE = replace(_LEAST, shared_memory=32768)
# In place of an answer: "<printDeviceInfo:72: get CL_DEVICE_SUB_GROUP_SIZES_INTEL : error -30>".
_is_failure = re.compile(r"<.*: error -?[0-9]+>").fullmatch


def is_clinfo(document: Json) -> bool:
    """Other tools have a list of `devices` too, but no `online` in it."""
    listed = document.get("devices")
    platforms = listed if isinstance(listed, list) else ()
    return "platforms" in document or any(isinstance(one, dict) and "online" in one for one in platforms)


def clinfo_devices(document: Json) -> list[Device]:
    """The devices of all platforms."""
    platforms = [platform for platform in items(document, "devices") if isinstance(platform, dict)]
    found = [_device(one) for platform in platforms for one in items(platform, "online") if isinstance(one, dict)]
    if not found:
        raise DeviceError("lists no OpenCL device; run 'clinfo --json > FILE' on a machine with an OpenCL driver")
    return found


def _device(answers: Json) -> Device:
    info = {query: one for query, one in answers.items() if not (isinstance(one, str) and _is_failure(one))}
    versions = versions_in(text(info, "CL_DEVICE_VERSION"))
    if not versions:
        raise wrong("CL_DEVICE_VERSION", info.get("CL_DEVICE_VERSION"), 'a version such as "OpenCL 3.0"')
    version = versions[0]
    languages = " ".join(word for word in text(info, "CL_DEVICE_IL_VERSION").split() if word.startswith("SPIR-V"))
    is_implied = version in ((2, 1), (2, 2)) and "CL_DEVICE_IL_VERSION" not in info  # only these must take SPIR-V
    spirv_version = max(versions_in(languages), default=SPIRV_VERSIONS[version] if is_implied else None)
    features = [
        text(info, "CL_DEVICE_PROFILE") or "FULL_PROFILE",
        *text(info, "CL_DEVICE_EXTENSIONS").split(),
        *(query for query in QUERIES if _answer(info, query)),
        *([_BYTE_VECTOR_INPUT] if _answer(info, _DOT_PRODUCT_INPUTS) & _BYTE_VECTOR_BIT else []),
        *(address_width(bits) for bits in (32, 64) if number(info, "CL_DEVICE_ADDRESS_BITS") == bits),
        *(feature for query in (ATOMICS, FENCES) for feature in atomic_features(query, _answer(info, query))),
    ]
    subgroup_sizes = numbers(info, "CL_DEVICE_SUB_GROUP_SIZES_INTEL") or ()
    limits = Limits(
        workgroup_size=(numbers(info, "CL_DEVICE_MAX_WORK_ITEM_SIZES") or ())[:3] or None,
        invocations=number(info, "CL_DEVICE_MAX_WORK_GROUP_SIZE"),
        shared_memory=number(info, "CL_DEVICE_LOCAL_MEM_SIZE"),
        min_subgroup_size=min(subgroup_sizes, default=None),
        max_subgroup_size=max(subgroup_sizes, default=None),
    )
    device = opencl_device(text(info, "CL_DEVICE_NAME"), version, spirv_version, features, limits)
    kind = "CPU" if "CL_DEVICE_TYPE_CPU" in str(info.get("CL_DEVICE_TYPE")) else None
    device = _with_float_atomics(device, info)
    return replace(
        device,
        assured=limits.filled_from(_LEAST_IN_FULL_PROFILE if "FULL_PROFILE" in features else _LEAST),
        unknown=device.unknown | _untold(info, version),
        vendor_id=number(info, "CL_DEVICE_VENDOR_ID"),
        kind=kind,
    )


def _untold(info: Json, version: Version) -> set[str]:
    """The queries that every device of its version answers and that the export lacks, with what they would enable."""
    asked = (*OPTIONAL_IN_OPENCL_3, ATOMICS, FENCES) if version >= (3, 0) else ()
    untold = {name for query in asked if query not in info for name in (query, *capabilities_by(query))}
    return untold if "CL_DEVICE_ADDRESS_BITS" in info else untold | {address_width(32), address_width(64)}


def _with_float_atomics(device: Device, info: Json) -> Device:
    """cl_ext_float_atomics promises no operation by itself. A query for each width lists them, if clinfo asked it."""
    absent, unknown, features = set[str](), set[str](), set[str]()
    for width in (16, 32, 64):
        query = float_atomics_query(width)
        for (in_spirv, in_opencl), bit in _FLOAT_ATOMIC_BITS.items():
            capability = f"AtomicFloat{width}{in_spirv}EXT"
            memories = [memory for memory, shift in _MEMORY_SHIFTS.items() if _answer(info, query) & bit << shift]
            features.update(float_atomic(width, memory, in_opencl) for memory in memories)
            if not memories:
                absent.add(capability)
            if query not in info and capability in device.capabilities:
                unknown.update((capability, query))
    capabilities = device.capabilities - absent
    return replace(device, capabilities=capabilities, features=device.features | features, unknown=frozenset(unknown))


def _answer(info: Json, query: str) -> int:
    """clinfo writes a bit field as {"raw": 3, ...}."""
    value = info.get(query)
    value = value.get("raw") if isinstance(value, dict) else value
    return int(value) if isinstance(value, int) else 0
