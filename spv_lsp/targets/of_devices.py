"""Write what devices offer as a `#spirv.target_env`."""

from __future__ import annotations

from dataclasses import replace

from spv_lsp.devices.device import Device
from spv_lsp.dialect.model import Dialect
from spv_lsp.targets.limits import spelt
from spv_lsp.targets.target import Target
from spv_lsp.targets.triple import mlir_closure

_VENDORS = {
    0x1002: "AMD",
    0x1010: "Imagination",
    0x106B: "Apple",
    0x10DE: "NVIDIA",
    0x13B5: "ARM",
    0x14E4: "Broadcom",
    0x1AE0: "SwiftShader",
    0x5143: "Qualcomm",
    0x8086: "Intel",
}


def target_env_text(device: Device, dialect: Dialect) -> str:
    """On one line, with as much as the release can spell.

    MLIR takes a target to have all that its capabilities imply. So a capability is left out if it implies one that
    the device lacks: with DotProductInput4x8Bit listed, i8 would pass on a device without Int8.
    """
    listed = Target.of_device(dialect, device).listed
    safe = tuple(name for name in listed.capabilities if mlir_closure(dialect, name).issubset(listed.capabilities))
    parts = [str(replace(listed, capabilities=safe))]
    if "ClientAPI" in dialect.enums:
        parts.append(f"api={device.api}")
    vendor = _VENDORS.get(device.vendor_id or 0)
    if vendor and vendor in dialect.enums["Vendor"].cases:
        parts.append(f"{vendor}:{device.kind}" if device.kind else vendor)
    limits = replace(device.assured, subgroup_size=least_subgroup_size(device))
    parts.append(f"#{dialect.prefix}.resource_limits<{', '.join(spelt(limits, dialect))}>")
    return f"#{dialect.prefix}.target_env<{', '.join(parts)}>"


def least_subgroup_size(device: Device) -> int:
    """MLIR takes a target without a subgroup size to have 32, so one that is unknown is written as the least."""
    return device.assured.subgroup_size or device.assured.min_subgroup_size or 1
