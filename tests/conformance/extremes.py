#!/usr/bin/env python3
"""Time what latency.py's regular kernels hide, beside mlir-lsp-server in one run: cold opens and far-reaching edits.

Each figure is the best of several rounds, each on a new server. Ratios are peer time / server time.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import subprocess
import time
from collections import Counter
from pathlib import Path

from client import Client, errors
from latency import BUFFER, TARGET, URI, spirv_document
from oracle import tool


def printed(text: str, *flags: str) -> str:
    return subprocess.run([tool("mlir-opt"), *flags], input=text, text=True, capture_output=True, check=True).stdout


def branching_document(kernels: int, steps: int) -> str:
    step = (
        "%b{n} = arith.cmpi ult, %t, %o{n} : index\nscf.if %b{n} {{\n"
        "%x = memref.load %a[%o{n}] : {B}\nmemref.store %x, %a[%t] : {B}\n}}\n"
    )
    body = "".join(f"%o{n} = arith.constant {n + 1} : index\n" + step.format(n=n, B=BUFFER) for n in range(steps))
    head = "kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>}"
    functions = "".join(
        f"gpu.func @k{k}(%a: {BUFFER}) {head} {{\n%t = gpu.thread_id x\n{body}gpu.return\n}}\n" for k in range(kernels)
    )
    target = f"spirv.target_env = #spirv.target_env<{TARGET}, #spirv.resource_limits<>>"
    lowered = printed(
        f"module attributes {{gpu.container_module, {target}}} {{\ngpu.module @m {{\n{functions}}}}}",
        "--convert-gpu-to-spirv",
    )
    return lowered[: lowered.index("  gpu.module")] + "}\n"


def texts_in(shaders: Path) -> list[str]:
    """Structs get a name for each shader: MLIR gives up, with no message, at a second body for one name."""
    paths = sorted(shaders.glob("*.mlir"))
    return [re.sub(r"(?<=!spirv\.struct<)(?=\w)", f"s{n}_", path.read_text()) for n, path in enumerate(paths)]


def joined(shaders: Path) -> str:
    return printed("".join(f"module {{\n{text}}}\n" for text in texts_in(shaders)))


def documents(shaders: Path, rng: random.Random) -> dict[str, str]:
    regular = spirv_document(40, 250, rng)
    return {
        "regular": regular,
        "real shaders": joined(shaders),
        "branches": branching_document(20, 200),
        "debug locations": printed(regular, "--mlir-print-debuginfo"),
        "generic form": printed(regular, "--mlir-print-op-generic"),
    }


def time_open(command: str, text: str) -> dict[str, float]:
    with Client(command, timeout=120) as client:
        assert not errors(client.open(URI, text)), "errors in a valid document"
        return {"": (time.perf_counter() - client.sent_at) * 1000}


def time_edits(command: str, text: str) -> dict[str, float]:
    """Each edit is timed together with its undoing."""
    lines, figures = text.split("\n"), {}
    head = next(n for n, line in enumerate(lines) if "spirv.func" in line)
    middle = next(n for n in range(len(lines) // 2, len(lines)) if "spirv.FAdd" in lines[n])
    popular = Counter(re.findall(r"%\w+", text)).most_common(1)[0][0]
    defined = next(n for n, line in enumerate(lines) if re.search(rf"{popular}\b", line))
    edits = {
        "the function's op name": (head, lines[head].index(".func") + 5, "x"),
        "a label in mid-block": (middle, 0, "^middle: "),
        "a value with thousands of uses": (defined, re.search(rf"{popular}\b", lines[defined]).end(), "9999999"),
        "an open brace": (middle, 0, "spirv.mlir.selection { "),
    }
    with Client(command, timeout=120) as client:
        client.open(URI, text)
        for name, (line, column, insert) in edits.items():
            assert errors(client.edit(URI, (line, column), (line, column), insert)), f"{name}: no error"
            spent = time.perf_counter() - client.sent_at
            assert not errors(client.edit(URI, (line, column), (line, column + len(insert)), "")), (
                f"{name}: stale error"
            )
            figures[name] = (spent + time.perf_counter() - client.sent_at) * 1000
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", default="spv-lsp", help="command that speaks LSP on stdio")
    parser.add_argument("--shaders", type=Path, required=True, help="a folder of .mlir files, one spirv.module each")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    rng, report = random.Random(args.seed), {}
    trials = [(f"open {name}", time_open, text) for name, text in documents(args.shaders, rng).items()]
    for title, measure, text in [*trials, ("edit ", time_edits, spirv_document(1, 10000, rng))]:
        rounds = [
            [measure(command, text) for command in (args.server, tool("mlir-lsp-server"))] for _ in range(args.rounds)
        ]
        for name in rounds[0][0]:
            ours, peer = (min(pair[side][name] for pair in rounds) for side in (0, 1))
            report[title + name] = {"server": ours, "peer": peer}
            if not args.json:
                print(
                    f"{title + name:40}{text.count(chr(10)):8} lines{ours:9.0f} ms{peer:8.0f} ms{peer / ours:8.2f}",
                    flush=True,
                )
    if args.json:
        print(json.dumps(report))


if __name__ == "__main__":
    main()
