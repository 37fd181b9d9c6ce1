#!/usr/bin/env python3
"""Time the first second of one or more builds of spv-lsp, in turns: the server, and `check` on a small file."""

from __future__ import annotations

import argparse
import os
import shlex
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from client import Client, errors
from latency import URI

SMALL = """spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @colour {location = 0 : i32} : !spirv.ptr<vector<4xf32>, Output>
  spirv.func @main() "None" {
    %white = spirv.Constant dense<1.0> : vector<4xf32>
    %colour = spirv.mlir.addressof @colour : !spirv.ptr<vector<4xf32>, Output>
    spirv.Store "Output" %colour, %white : vector<4xf32>
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main, @colour
}
"""


def one_round(command: str, file: Path) -> dict[str, float]:
    launched, figures = time.perf_counter(), {}
    with Client(command) as client:
        figures["answer to initialize"] = time.perf_counter() - launched
        assert not errors(client.open(URI, SMALL)), "errors in a valid document"
        figures["first diagnostics"] = time.perf_counter() - launched
        assert client.hover(URI, 5, 12), "empty hover"
        figures["first hover"] = time.perf_counter() - launched
    with_empty_cache = {**os.environ, "XDG_CACHE_HOME": tempfile.mkdtemp(dir=file.parent)}
    launched = time.perf_counter()
    subprocess.run([*shlex.split(command), "check", file], check=True, capture_output=True, env=with_empty_cache)
    return {**figures, "check": time.perf_counter() - launched}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", default=["spv-lsp"], metavar="COMMAND")
    parser.add_argument("--rounds", type=int, default=15)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "small.mlir")
        file.write_text(SMALL)
        rounds = [[one_round(command, file) for command in args.commands] for _ in range(args.rounds)]
    for name in rounds[0][0]:
        medians = (median(figures[name] for figures in column) for column in zip(*rounds, strict=True))
        print(f"{name:24}" + "".join(f"{seconds * 1000:8.0f} ms" for seconds in medians))


if __name__ == "__main__":
    main()
