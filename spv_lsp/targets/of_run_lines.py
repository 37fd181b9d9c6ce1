"""The client API that a lit test names in `spirv-val --target-env vulkan1.3`. It counts where no target names one."""

from __future__ import annotations

import re

from spv_lsp.lit.script import Script
from spv_lsp.targets.environment import Environment

_APIS = {"vulkan": "Vulkan", "opencl": "OpenCL"}
_api_and_version = re.compile(r"(vulkan|opencl)(\d)\.(\d)").match
# The flags of spirv-val that stand for features of a device.
_FEATURES_OF_FLAGS = {
    "relax-block-layout": ["VK_KHR_relaxed_block_layout"],
    "uniform-buffer-standard-layout": ["uniformBufferStandardLayout"],
    "scalar-block-layout": ["scalarBlockLayout"],
    "workgroup-scalar-block-layout": ["workgroupMemoryExplicitLayoutScalarBlockLayout"],
    "skip-block-layout": ["scalarBlockLayout", "workgroupMemoryExplicitLayoutScalarBlockLayout"],
    "allow-localsizeid": ["maintenance4"],
    "allow-vulkan-32-bit-bitwise": ["maintenance9"],
}


def environment_of_script(script: Script) -> Environment | None:
    """Of the first run of spirv-val that names one and must pass."""
    for command in script.commands:
        values = command.values("target-env") if command.program == "spirv-val" and not command.must_fail else []
        if values and (named := _api_and_version(values[-1].text)):
            features = (name for flag, names in _FEATURES_OF_FLAGS.items() if command.has_flag(flag) for name in names)
            return Environment(_APIS[named[1]], (int(named[2]), int(named[3])), frozenset(features))
    return None
