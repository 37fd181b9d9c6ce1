"""Read the export of `clinfo --json`."""

from __future__ import annotations

import re
from dataclasses import replace

from spv_lsp.devices.device import Device, DeviceError, Limits, address_width
from spv_lsp.devices.json_values import Json, items, number, numbers, text, versions_in, wrong
from spv_lsp.devices.opencl_support import QUERIES, SPIRV_VERSIONS, opencl_device

_DOT_PRODUCT_INPUTS = "CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR"
_BYTE_VECTOR_INPUT = "CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR"
_BYTE_VECTOR_BIT = 2
_FLOAT_ATOMICS = {
    16: "CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT",
    32: "CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT",
    64: "CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT",
}
# Each has one bit for global memory and one for local memory.
_FLOAT_ATOMIC_BITS = {"Add": 1 << 1 | 1 << 17, "MinMax": 1 << 2 | 1 << 18}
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
        *(address_width(bits) for bits in (32, 64) if number(info, "CL_DEVICE_ADDRESS_BITS") in (bits, None)),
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
    return replace(_with_float_atomics(device, info), vendor_id=number(info, "CL_DEVICE_VENDOR_ID"), kind=kind)


def _with_float_atomics(device: Device, info: Json) -> Device:
    """cl_ext_float_atomics promises no operation by itself. A query for each width lists them, if clinfo asked it."""
    absent, unknown = set(), set()
    for width, query in _FLOAT_ATOMICS.items():
        for operation, bits in _FLOAT_ATOMIC_BITS.items():
            capability = f"AtomicFloat{width}{operation}EXT"
            if not _answer(info, query) & bits:
                absent.add(capability)
            if query not in info and capability in device.capabilities:
                unknown.add(capability)
    return replace(device, capabilities=device.capabilities - absent, unknown=frozenset(unknown))


def _answer(info: Json, query: str) -> int:
    """clinfo writes a bit field as {"raw": 3, ...}."""
    value = info.get(query)
    value = value.get("raw") if isinstance(value, dict) else value
    return int(value) if isinstance(value, int) else 0
