#!/usr/bin/env python3
"""Make a folder of real shaders for the benchmarks, from any tree of GLSL files.

Each is compiled with glslang for Vulkan 1.1 and deserialized. Those that a tool refuses are left out.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from oracle import tool

STAGES = (".comp", ".frag", ".vert", ".geom", ".tesc", ".tese")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="+", help="folders that hold GLSL at any depth")
    parser.add_argument("--output", type=Path, required=True)
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    found = [(path, root) for root in args.sources for path in root.rglob("*") if path.suffix in STAGES]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for (path, root), text in zip(found, pool.map(deserialized, [path for path, _ in found]), strict=True):
            if text:
                (args.output / f"{'_'.join(path.relative_to(root.parent).parts)}.mlir").write_text(text)
    print(f"{len(list(args.output.glob('*.mlir')))} shaders in {args.output}")


def deserialized(source: Path) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        binary, text = Path(folder, "shader.spv"), Path(folder, "shader.mlir")
        steps = (
            ["glslangValidator", "--target-env", "vulkan1.1", "--aml", "--amb", "-o", binary, source],
            [tool("mlir-translate"), "--deserialize-spirv", binary, "-o", text],
            [tool("mlir-opt"), text],
        )
        try:
            for step in steps:
                subprocess.run(step, capture_output=True, timeout=10, check=True)
        except subprocess.SubprocessError:
            return None
        return text.read_text()


if __name__ == "__main__":
    main()
