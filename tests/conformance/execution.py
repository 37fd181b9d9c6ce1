#!/usr/bin/env python3
"""Take random kernels through a whole pipeline, run them on lavapipe, and hold the diagnostics against what happens.

broken     it does not lower, serialize or validate: an error, a warning or an information
wrong      it validates, and computes something else than its source says: the same
right      it computes what its source says: no error and no warning
derived    (--derived) it is right under one of the fixed pipelines: it is right under `spv-lsp pipeline FILE` too

The server gets each kernel's pipeline as its setting. This needs Debian's mesa-vulkan-drivers and PyPI's vulkan.
"""

from __future__ import annotations

import argparse
import json
import math
import random
import re
import shlex
import struct
import subprocess
from collections import defaultdict
from pathlib import Path

from client import WARNING, Client
from oracle import mlir_opt, tool, validate
from random_kernels import LANES, PACKING, Value, random_kernel

from spv_lsp.generate.miscompilation.driver import Driver

HINT = 4
_FINISH = "spirv.module(spirv-lower-abi-attrs,spirv-update-vce)"
PIPELINES = [
    f"builtin.module(convert-gpu-to-spirv,{_FINISH})",
    f"builtin.module(gpu.module(convert-math-to-spirv),convert-gpu-to-spirv,{_FINISH})",
    f"builtin.module(canonicalize,gpu.module(convert-math-to-spirv),convert-gpu-to-spirv,canonicalize,{_FINISH})",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--server", default="spv-lsp", help="command that speaks LSP on stdio")
    parser.add_argument("--count", type=int, default=200, help="kernels for each pipeline")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--derived", action="store_true")
    parser.add_argument("--dump", type=Path, help="write every failing kernel to this folder")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    rng, scores = random.Random(args.seed), defaultdict(lambda: [0, 0])

    def count(name: str, holds: bool, text: str, *remarks: str) -> None:
        scores[name][0] += holds
        scores[name][1] += 1
        if args.dump and not holds:
            args.dump.mkdir(parents=True, exist_ok=True)
            comments = "".join(f"// {remark}\n" for remark in remarks if remark)
            (args.dump / f"{name}-{scores[name][1]}.mlir").write_text(text + comments)

    for pipeline in PIPELINES:
        with Driver() as driver, Client(args.server, {"mlirVersion": 22, "pipeline": pipeline}) as client:
            for number in range(args.count):
                text, inputs, result = random_kernel(rng)
                said = [alarm for alarm in client.open(f"file:///{number}.mlir", text) if alarm["severity"] != HINT]
                name, reason = outcome(driver, text, inputs, result, pipeline)
                if name:
                    holds = all(alarm["severity"] > WARNING for alarm in said) if name == "right" else bool(said)
                    count(name, holds, text, pipeline, reason, *(alarm["message"] for alarm in said))
                if args.derived and name == "right":
                    derived = derived_pipeline(args.server, text)
                    name, reason = outcome(driver, text, inputs, result, derived) if derived else ("", "no pipeline")
                    count("derived", name == "right", text, derived, reason)
    lines = (f"{name}: {good}/{total}" for name, (good, total) in sorted(scores.items()))
    print(json.dumps(scores) if args.json else "\n".join(lines))


def outcome(driver: Driver, text: str, inputs: list[Value], result: Value, pipeline: str) -> tuple[str, str]:
    """One of broken, wrong and right with the reason, or no word where the trial proves nothing."""
    lowered = mlir_opt(text, f"--pass-pipeline={pipeline}", "--mlir-print-local-scope")
    module = re.search(r"(?ms)^( *)spirv\.module .*?^\1}", lowered.output)
    if not module:
        return "broken", lowered.message or "mlir-opt crashed"
    if complaint := validate(module[0], "vulkan1.2"):
        return "broken", complaint
    serialize = [tool("mlir-translate"), "--no-implicit-module", "--serialize-spirv"]
    binary = subprocess.run(serialize, input=module[0].encode(), capture_output=True, check=True).stdout
    layout = f"<{LANES}{PACKING[result.type]}"
    contents = [struct.pack(f"<{LANES}{PACKING[given.type]}", *given.lanes) for given in inputs]
    buffers = driver.run(binary, [*contents, bytes(struct.calcsize(layout))])
    if buffers is None or result.lanes.count(None) > LANES * 3 // 4:
        return "", ""
    tolerance = 0 if result.type[0] == "i" else 2e-2 if "f16" in text else 1e-3
    for lane, (expected, got) in enumerate(zip(result.lanes, struct.unpack(layout, buffers[-1]), strict=True)):
        if expected in (None, got) or (tolerance and math.isclose(expected, got, rel_tol=tolerance, abs_tol=tolerance)):
            continue
        operands = [given.lanes[lane] for given in inputs]
        return "wrong", f"lane {lane} has the inputs {operands}, and gives {got} for {expected}"
    return "right", ""


def derived_pipeline(server: str, text: str) -> str:
    command = [*shlex.split(server), "pipeline", "--mlir-version", "22", "-"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False).stdout.strip()


if __name__ == "__main__":
    main()
