#!/usr/bin/env python3
"""Time the pipeline, behaviour, logs, lit tests and the host's report, at two sizes ten times apart.

Each workload goes through the server, the command line and the Python API. A time is the CPU time of the process that
does the work, and memory is its peak. For growth, what the smallest text of that kind costs is taken off both sizes.
"""

from __future__ import annotations

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median

from client import Client, at
from workloads import WORKLOADS, Workload

URI = "file:///workload.mlir"
DOCUMENT = {"textDocument": {"uri": URI}}
SPV_LSP = [sys.executable, "-m", "spv_lsp"]
EDITS = 6
MOST_GROWTH = 12
LEAST_NOISE = 2  # ms or MB
NOISE_OF_TIME, NOISE_OF_MEMORY = 0.25, 0.1  # as a share of what the smallest text costs
CALLING_THE_API = """
import json, sys, spv_lsp
spv_lsp.check(open(sys.argv[1], encoding="utf-8").read(), **json.loads(sys.argv[2]))
"""
# A process inherits the peak memory of the one that starts it, so a small one stands between.
MEASURING = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(1000 * (usage.ru_utime + usage.ru_stime), usage.ru_maxrss / 1024)
sys.exit(status)
"""

Figures = dict[str, float]


def main() -> None:
    by_name = {workload.__name__: workload for workload in WORKLOADS}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help=f"of {', '.join(by_name)}; default: all")
    parser.add_argument("--lines", type=int, default=2000, help="the smaller size")
    parser.add_argument("--log", type=Path, action="append", default=[], help="a compiler's log, to time instead")
    parser.add_argument("--rounds", type=int, default=3, help="each figure is the least of so many")
    args = parser.parse_args()
    for path in args.log:
        report(str(path), args.rounds, *sizes_of_log(path.read_text(encoding="utf-8")))
    for name in args.names or ([] if args.log else by_name):
        report(name, args.rounds, *map(by_name[name], (1, args.lines, 10 * args.lines)))


def sizes_of_log(text: str) -> list[Workload]:
    """Its first dump, every tenth, and all."""
    dumps = re.split(r"(?m)^(?=// -----// IR Dump)", text)[1:]
    return [Workload("".join(some), " = ", " =  ") for some in (dumps[:1], dumps[::10], dumps)]


def report(name: str, rounds: int, *workloads: Workload) -> None:
    runs = [[through_server(workload) | through_commands(workload) for workload in workloads] for _ in range(rounds)]
    least, small, large = ({what: min(run[size][what] for run in runs) for what in runs[0][size]} for size in range(3))
    lines = " and ".join(f"{len(workload.text.splitlines()):,}" for workload in workloads[1:])
    print(f"{name}: {lines} lines")
    for what, fixed in least.items():
        noise = max(LEAST_NOISE, fixed * (NOISE_OF_MEMORY if "MB" in what else NOISE_OF_TIME))
        growth = max(large[what] - fixed, noise) / max(small[what] - fixed, noise)
        remark = "  grows too fast" if growth > MOST_GROWTH else ""
        print(f"  {what:36}{small[what]:9.1f}{large[what]:9.1f}{growth:7.1f} times{remark}", flush=True)


def through_server(workload: Workload) -> Figures:
    """Requests are made once after opening, and then after each edit, as an editor does."""
    text, word = workload.text, workload.word
    offsets = [match.start() for match in re.finditer(re.escape(word), text)] or [0]
    before = text[: offsets[len(offsets) // 2]]
    start = line, column = before.count("\n"), len(before.rpartition("\n")[2])
    requests = {"lenses": ("textDocument/codeLens", DOCUMENT), "outline": ("textDocument/documentSymbol", DOCUMENT)}
    times = defaultdict(list)
    with Client(shlex.join(SPV_LSP), {"pipeline": workload.pipeline}, timeout=300) as client:

        def timed(what: str, action: Callable[..., object], *arguments: object) -> None:
            started = client.cpu_seconds()
            action(*arguments)
            times[f"server: {what}, ms"].append(1000 * (client.cpu_seconds() - started))

        client.open("file:///empty.mlir", "")
        timed("open", client.open, URI, text)
        for what, request in requests.items():
            timed(f"first {what}", client.request, *request)
        old, new = word, workload.replacement
        for _ in range(EDITS):
            timed("edit", client.change, URI, start, (line, column + len(old)), new)
            for what, request in requests.items():
                timed(f"{what} after it", client.request, *request)
            old, new = new, old
        if workload.command == "requirements":
            timed("host's report", client.request, "spv-lsp/requirements", at(URI, line, column))
        return {what: median(each) for what, each in times.items()} | {"server: MB": client.peak_memory_mb()}


def through_commands(workload: Workload) -> Figures:
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "workload.mlir")
        path.write_text(workload.text, encoding="utf-8")
        flags = ["--no-cache"] if workload.command == "check" else []
        flags += ["--pipeline", workload.pipeline] if workload.pipeline else []
        commands = {
            f"spv-lsp {workload.command}": [*SPV_LSP, workload.command, *flags, path],
            "Python API": [sys.executable, "-c", CALLING_THE_API, path, json.dumps({"pipeline": workload.pipeline})],
        }
        for what, command in commands.items():
            figures[f"{what}: ms"], figures[f"{what}: MB"] = cost_of(command)
    return figures


def cost_of(command: list[str | Path]) -> list[float]:
    finished = subprocess.run([sys.executable, "-c", MEASURING, *command], capture_output=True, text=True)
    assert finished.returncode in (0, 1) and "Traceback" not in finished.stderr, finished.stderr
    return list(map(float, finished.stdout.split()))


if __name__ == "__main__":
    main()
