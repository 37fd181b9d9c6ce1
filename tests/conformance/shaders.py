#!/usr/bin/env python3
"""Make a folder of real shaders for the benchmarks, from any tree of GLSL files or of SPIRV-Tools' tests.

GLSL is compiled with glslang for Vulkan 1.1. The modules that a C++ test spells out are assembled and validated. Each
binary is then deserialized. Those that a tool refuses are left out.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from oracle import tool

STAGES = (".comp", ".frag", ".vert", ".geom", ".tesc", ".tese")
RAW_STRING = re.compile(r'R"\((.*?)\)"', re.DOTALL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="+", help="folders that hold GLSL or C++ tests at any depth")
    parser.add_argument("--output", type=Path, required=True)
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    names: dict[Path | str, str] = {}
    for root in args.sources:
        for source, name in sources_in(root):
            names.setdefault(source, name)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for name, text in zip(names.values(), pool.map(deserialized, names), strict=True):
            if text:
                (args.output / f"{name}.mlir").write_text(text)
    print(f"{len(list(args.output.glob('*.mlir')))} shaders in {args.output}")


def sources_in(root: Path) -> Iterator[tuple[Path | str, str]]:
    """GLSL files, and modules in assembly, each with a name."""
    for path in sorted(root.rglob("*")):
        name = "_".join(path.relative_to(root.parent).parts)
        if path.suffix in STAGES:
            yield path, name
        elif path.suffix == ".cpp":
            for number, text in enumerate(RAW_STRING.findall(path.read_text())):
                if all(op in text for op in ("OpCapability", "OpEntryPoint", "OpFunctionEnd")):
                    yield text, f"{name}_{number}"


def deserialized(source: Path | str) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        assembly, binary, text = (Path(folder, f"shader.{ending}") for ending in ("spvasm", "spv", "mlir"))
        if isinstance(source, Path):
            steps = [["glslangValidator", "--target-env", "vulkan1.1", "--aml", "--amb", "-o", binary, source]]
        else:
            assembly.write_text(source)
            steps = [["spirv-as", "--target-env", "vulkan1.1", "-o", binary, assembly], ["spirv-val", binary]]
        steps += [[tool("mlir-translate"), "--deserialize-spirv", binary, "-o", text], [tool("mlir-opt"), text]]
        try:
            for step in steps:
                subprocess.run(step, capture_output=True, timeout=10, check=True)
        except subprocess.SubprocessError:
            return None
        return text.read_text()


if __name__ == "__main__":
    main()
