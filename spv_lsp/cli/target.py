"""`spv-lsp target`: print the `#spirv.target_env` of a device, or of what several have in common."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from spv_lsp.cli.files import STDIN
from spv_lsp.cli.flags import Subparsers, add_settings_flags, not_empty, options_of
from spv_lsp.cli.terminal import Exit, complain
from spv_lsp.dialect.releases import NEWEST, load
from spv_lsp.text.spelling import listing


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "target",
        help="print the #spirv.target_env of devices",
        description="Print the #spirv.target_env of a device, or of what several have in common, with its limits. "
        f"It is spelt for MLIR {NEWEST}, unless a flag or spv-lsp.toml names another.",
    )
    meaning = "an export of vulkaninfo or clinfo, a Vulkan profile (FILE#NAME picks one), a folder, or a preset"
    parser.add_argument("sources", nargs="+", metavar="FILE", type=not_empty, help=meaning)
    add_settings_flags(parser, without=("--target", "--pipeline", "--device", "--severity"))
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from spv_lsp.devices.device import in_common
    from spv_lsp.devices.files import load_devices
    from spv_lsp.devices.presets import NAMES, preset
    from spv_lsp.targets.of_devices import least_subgroup_size, target_env_text

    loaded = load_devices([Path(os.path.expanduser(source)) for source in arguments.sources if source not in NAMES])
    devices = [*loaded.devices, *(preset(source) for source in arguments.sources if source in NAMES)]
    for failure in loaded.problems:
        complain(failure)
    if loaded.problems:
        return Exit.COULD_NOT_RUN
    if other := next((device for device in devices if device.api != devices[0].api), None):
        complain(f"{devices[0].name} is for {devices[0].api} and {other.name} for {other.api}; a target is for one")
        return Exit.COULD_NOT_RUN
    options = options_of(STDIN, arguments)  # those of the current folder
    for device in devices:
        if device.spirv_version is None:
            complain(f"{device.name} takes no SPIR-V, so the version 1.0 is only a placeholder", "warning")
    common = in_common(devices)
    sizes = sorted({device.limits.subgroup_size for device in devices if device.limits.subgroup_size})
    unsized = [device.name for device in devices if not device.limits.subgroup_size]
    if unsized or len(sizes) > 1:
        differing = f"the devices have subgroups of {listing(sizes, 'and')} invocations"
        cause = f"the subgroup size of {unsized[0]} is unknown" if unsized else differing
        complain(f"{cause}; the target says {least_subgroup_size(common)}, the least that it can be", "warning")
    print(target_env_text(common, options.dialect or load(options.release or NEWEST)))
    return Exit.OK
