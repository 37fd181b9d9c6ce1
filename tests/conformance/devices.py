#!/usr/bin/env python3
"""Judge the verdicts on a folder of real Vulkan exports, and time a hundred devices.

The expected answers are read from each export's JSON in the plainest way, with none of spv-lsp's own readers: a type
is there if any struct says so, or if Vulkan 1.4 requires it.
"""

from __future__ import annotations

import argparse
import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import spv_lsp
from spv_lsp.analysis import Analysis
from spv_lsp.config.resolver import resolve
from spv_lsp.config.settings import Settings
from spv_lsp.reports.devices import device_reports
from spv_lsp.text.source import Position, Range

FEATURES = {
    "f16": "shaderFloat16",
    "f64": "shaderFloat64",
    "i8": "shaderInt8",
    "i16": "shaderInt16",
    "i64": "shaderInt64",
}


def shader(body: str = "", declarations: str = "", size: str = "1, 1, 1") -> str:
    return f"""spirv.module Logical GLSL450 {{
  {declarations}
  spirv.func @main() "None" {{
    {body}
    spirv.Return
  }}
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", {size}
}}
"""


def arithmetic(scalar: str, name: str = "x") -> str:
    one, add = ("1.0", "FAdd") if scalar[0] == "f" else ("1", "IAdd")
    return f"%{name} = spirv.Constant {one} : {scalar}\n%{name}_sum = spirv.{add} %{name}, %{name} : {scalar}\n"


def sharing(size: int) -> str:
    array = f"!spirv.array<{size // 4} x i32>"
    pointer = f"!spirv.ptr<{array}, Workgroup>"
    body = f'%tile = spirv.mlir.addressof @tile : {pointer}\n%all = spirv.Load "Workgroup" %tile : {array}'
    return shader(body, f"spirv.GlobalVariable @tile : {pointer}")


def cases(export: dict) -> Iterator[tuple[str, str, str, bool]]:
    """A name, a shader, the word that a warning on it would hold, and whether the device runs it."""
    (profile,) = export["profiles"].values()
    device = export["capabilities"]["device"]
    present = {name for struct in device["features"].values() for name in struct if struct[name]}
    present |= {"shaderFloat16"} if "VK_AMD_gpu_shader_half_float" in device["extensions"] else set()
    present |= {"shaderInt8", "shaderInt16"} if profile["api-version"] >= "1.4" else set()
    for scalar, feature in FEATURES.items():
        yield scalar, shader(arithmetic(scalar)), feature, feature in present
    limits = device["properties"]["VkPhysicalDeviceProperties"]["limits"]
    for is_past in (False, True):
        size = int(limits["maxComputeSharedMemorySize"]) + 4 * is_past
        yield f"{size} bytes of shared memory", sharing(size), "maxComputeSharedMemorySize", not is_past
        count = int(limits["maxComputeWorkGroupInvocations"]) + is_past
        rows = next(rows for rows in (*range(2, 65), 1) if count % rows == 0)  # so that no single axis is at fault
        yield f"{count} invocations", shader(size=f"{count // rows}, {rows}, 1"), "maxComputeWorkGroup", not is_past


def judge(paths: list[Path]) -> bool:
    right = total = 0
    for path in paths:
        for name, text, word, runs in cases(json.loads(path.read_bytes())):
            found = [one.message for one in spv_lsp.check(text, devices=[path])]
            is_right = not found if runs else bool(found) and all(word in message for message in found)
            right, total = right + is_right, total + 1
            if not is_right:
                print(f"{path.name}: {name} {'runs' if runs else 'does not run'}, but we say {found}")
    print(f"{right}/{total} verdicts on {len(paths)} devices")
    return right == total


def time_a_hundred(paths: list[Path]) -> None:
    """In CPU time. An edit includes what the server does around it: a look at every file, and the code lens."""
    with tempfile.TemporaryDirectory() as folder:
        for number, path in enumerate(islice(cycle(paths), 100)):
            shutil.copy(path, f"{folder}/{number}.json")
        settings, started = Settings(devices=(Path(folder),)), time.process_time()
        options = resolve(None, settings).options
        print(f"loading {len(options.devices)} devices: {(time.process_time() - started) * 1000:.0f} ms")
        body = "".join(arithmetic(scalar, f"v{number}") for number, scalar in enumerate(islice(cycle(FEATURES), 5000)))
        analysis, seconds = Analysis(shader(body, size="2048, 1, 1"), options), []
        analysis.diagnostics()
        for number in range(50):
            started = time.process_time()
            analysis.edit(Range(Position(3, 0), Position(3, 0)), arithmetic("f64", f"new{number}"))
            assert resolve(None, settings).options == options
            analysis.diagnostics()
            device_reports(analysis)
            seconds.append(time.process_time() - started)
        print(f"an edit in 10,000 lines: {median(seconds) * 1000:.1f} ms, at most {max(seconds) * 1000:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("exports", type=Path, nargs="+", help="files from vulkaninfo --json or vulkan.gpuinfo.org")
    paths = parser.parse_args().exports
    time_a_hundred(paths)
    raise SystemExit(not judge(paths))


if __name__ == "__main__":
    main()
