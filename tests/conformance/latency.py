#!/usr/bin/env python3
"""Time a language server beside mlir-lsp-server, in one run, on compiler-generated SPIR-V.

Every timed edit is checked: it must produce an error, and undoing it must clear that error.
Ratios are peer time / server time, so above 1 means that the server is ahead.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import subprocess
import time
from statistics import median

from client import Client, errors
from oracle import tool

URI = "file:///kernel.mlir"
SIZES = {"1k": (1, 100), "10k": (4, 250), "100k": (40, 250), "100k-one-function": (1, 10000)}
BUFFER = "memref<4096xf32, #spirv.storage_class<StorageBuffer>>"
TARGET = "#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>"
OLDER_SPELLINGS = [  # the last release that has each, and how to get it from the newest
    (19, r"(AccessChain .*) -> .*", r"\1"),
    (15, r"workgroup_size = (\[.*?\])", r"local_size = dense<\1> : vector<3xi32>"),
    (15, r"spirv\.", "spv."),
]


def gpu_kernel(index: int, steps: int, rng: random.Random) -> str:
    lines = [
        f"gpu.func @k{index}(%a: {BUFFER}, %b: {BUFFER}, %c: {BUFFER}) kernel attributes "
        "{spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {",
        "%t = gpu.thread_id x",
        "%zero = arith.constant 0.0 : f32",
        *(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 16)),
        "%r = scf.for %i = %c0 to %c16 step %c1 iter_args(%s0 = %zero) -> f32 {",
    ]
    for n in range(steps):
        lines += [
            f"%o{n} = arith.constant {n * 7 + index} : index",
            f"%p{n} = arith.addi %t, %o{n} : index",
            f"%q{n} = arith.muli %p{n}, %i : index",
            f"%x{n} = memref.load %a[%p{n}] : {BUFFER}",
            f"%y{n} = memref.load %b[%q{n}] : {BUFFER}",
            f"%m{n} = arith.{rng.choice(['mulf', 'divf', 'subf'])} %x{n}, %y{n} : f32",
            f"%s{n + 1} = arith.addf %s{n}, %m{n} : f32",
        ]
    return "\n".join(
        [*lines, f"scf.yield %s{steps} : f32", "}", f"memref.store %r, %c[%t] : {BUFFER}", "gpu.return", "}"]
    )


def spirv_document(kernels: int, steps: int, rng: random.Random) -> str:
    environment = f"#spirv.target_env<{TARGET}, #spirv.resource_limits<>>"
    header = f"module attributes {{gpu.container_module, spirv.target_env = {environment}}} {{"
    source = "\n".join([header, "gpu.module @m {", *(gpu_kernel(k, steps, rng) for k in range(kernels)), "}}"])
    command = [tool("mlir-opt"), "--convert-gpu-to-spirv", "--canonicalize"]
    lowered = subprocess.run(command, input=source, text=True, capture_output=True, check=True).stdout
    return lowered[: lowered.index("  gpu.module")] + "}\n"


def respelt(text: str, release: int) -> str:
    for last, pattern, replacement in OLDER_SPELLINGS:
        text = re.sub(pattern, replacement, text) if release <= last else text
    return text


def breaking_edits(lines: list[str], rng: random.Random) -> dict[str, tuple[int, int, str]]:
    """One insertion (line, column, text) per kind; each makes the document invalid."""
    adds = [n for n, line in enumerate(lines) if ".FAdd" in line]
    a, b, c, d = (rng.choice(adds) for _ in range(4))
    return {
        "op name": (a, lines[a].index("FAdd") + 4, "x"),
        "value name": (b, lines[b].index(" ="), "9999999"),
        "new line": (c, 0, f"%fresh{c} = {lines[c].split()[2]} %nothing, %nothing : f32\n"),
        "open bracket": (d, lines[d].index("f32"), "vector<"),
        "target": (0, lines[0].index("Shader"), "X"),
    }


def measure(command: str, text: str, seed: int, rounds: int) -> dict[str, float]:
    samples: dict[str, list[float]] = {}

    def timed(name: str, action, *args):
        result = action(*args)
        samples.setdefault(name, []).append((time.perf_counter() - client.sent_at) * 1000)
        return result

    lines, rng = text.split("\n"), random.Random(seed)
    loads = [n for n, line in enumerate(lines) if ".Load" in line]
    launched = time.perf_counter()
    with Client(command, timeout=120) as client:
        samples["start"] = [(time.perf_counter() - launched) * 1000]
        assert not errors(timed("open", client.open, URI, text)), "errors in a valid document"
        for _ in range(rounds):
            for kind, (line, column, insert) in breaking_edits(lines, rng).items():
                start = (line, column)
                end = (line + 1, 0) if insert.endswith("\n") else (line, column + len(insert))
                assert errors(timed(f"edit: {kind}", client.edit, URI, start, start, insert)), f"{kind}: no error"
                assert not errors(timed("edit: undo", client.edit, URI, start, end, "")), f"{kind}: stale error"
            line = rng.choice(loads)
            assert "Load" in timed("hover", client.hover, URI, line, lines[line].index("Load")), "empty hover"
            timed("completion", client.complete, URI, line, re.search(r'Load "', lines[line]).end())
        figures = {name: median(values) for name, values in samples.items()}
        edits = sorted(value for name, values in samples.items() if name.startswith("edit") for value in values)
        return {
            **figures,
            "edit mean": sum(edits) / len(edits),
            "edit max": edits[-1],
            "peak MB": client.peak_memory_mb(),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", default="spv-lsp", help="command that speaks LSP on stdio")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--release", type=int, default=22, help="of the text and of the peer")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    report = {}
    for size in args.sizes:
        text = respelt(spirv_document(*SIZES[size], random.Random(args.seed)), args.release)
        commands = args.server, tool("mlir-lsp-server", args.release)
        ours, peer = (measure(command, text, args.seed, args.rounds) for command in commands)
        report[size] = {name: {"server": ours[name], "peer": peer[name]} for name in ours}
        if not args.json:
            print(f"\n{f'{size} ({text.count(chr(10))} lines), ms':36}{'server':>10}{'peer':>10}{'ratio':>8}")
            for name in ours:
                print(f"{name:36}{ours[name]:10.1f}{peer[name]:10.1f}{peer[name] / ours[name]:8.2f}")
    if args.json:
        print(json.dumps(report))


if __name__ == "__main__":
    main()
