#!/usr/bin/env python3
"""Measure how a server's costs grow: with the file, with one long line, and with many edits."""

from __future__ import annotations

import argparse
import random
import re
import time
from pathlib import Path

from client import Client, errors
from latency import SIZES, URI, measure, spirv_document


def resident_mb(client: Client) -> float:
    return int(Path(f"/proc/{client.process.pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024


def seconds(action, *args) -> float:
    started = time.perf_counter()
    action(*args)
    return time.perf_counter() - started


def million(server: str) -> None:
    small = spirv_document(44, 250, random.Random(0))
    first, last = small.index("    spirv.func"), small.rindex("  }\n")
    copies = (re.sub(r"@k(\d)", rf"@k{copy}_\1", small[first:last]) for copy in range(10))
    large = small[:first] + "".join(copies) + small[last:]
    before, after = (measure(server, text, 0, 3) for text in (small, large))
    print(f"{small.count(chr(10)):,} against {large.count(chr(10)):,} lines")
    for name in ("open", "peak MB", "edit mean"):
        print(f"  {name}: {before[name]:.1f}, {after[name]:.1f}: {after[name] / before[name]:.1f} times")


def line(server: str) -> None:
    for megabytes in (2, 20):
        count = megabytes * 100_000
        numbers = ", ".join(f"{n % 9973 / 7:8.3f}" for n in range(count))
        text = f"%0 = spirv.Constant dense<[{numbers}]> : tensor<{count}xf32> : !spirv.array<{count} x f32>\n"
        with Client(server, timeout=120) as client:
            assert not errors(client.open(URI, text))
            took = time.perf_counter() - client.sent_at
            print(f"a constant of {len(text) / 1e6:.0f} MB on one line: {took:.2f} s, {client.peak_memory_mb():.0f} MB")


def memory(server: str) -> None:
    text, rng = spirv_document(*SIZES["100k"], random.Random(0)), random.Random(0)
    with Client(server, timeout=120) as client:
        print(f"resident at the start: {resident_mb(client):.0f} MB")
        client.open(URI, text)
        adds = [(n, row.index("FAdd") + 4) for n, row in enumerate(text.split("\n")) if "spirv.FAdd" in row]
        for edit in range(0, 10_001, 2):
            if not edit % 2500:
                print(f"  after {edit:,} edits: {resident_mb(client):.0f} MB")
            where, word = rng.choice(adds), f"x{edit}"
            for end, typed in ((where, word), ((where[0], where[1] + len(word)), "")):
                assert bool(errors(client.change(URI, where, end, typed))) == bool(typed)
        client.close(URI)
        client.open("file:///empty.mlir", "")
        time.sleep(3)
        print(f"  after closing: {resident_mb(client):.0f} MB")


def main() -> None:
    parts = {part.__name__: part for part in (million, line, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; default: all")
    parser.add_argument("--server", default="spv-lsp", help="command that speaks LSP on stdio")
    args = parser.parse_args()
    for name in args.parts or parts:
        parts[name](args.server)


if __name__ == "__main__":
    main()
