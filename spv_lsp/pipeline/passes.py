"""What we know of the passes of mlir-opt."""

from __future__ import annotations

# The op that a pass is restricted to. As a flag it is nested in those that stand directly in the top module.
ANCHORS = {
    **dict.fromkeys(("spirv-lower-abi-attrs", "spirv-update-vce", "spirv-webgpu-prepare"), "spirv.module"),
}


def is_known(name: str) -> bool:
    return name in ANCHORS or name.endswith("-to-spirv") or name in ("canonicalize", "test-vulkan-runner-pipeline")
