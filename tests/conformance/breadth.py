#!/usr/bin/env python3
"""Time every feature on real shaders under Vulkan's rules, each as it is asked for right after an edit.

Then come a hover that is asked for as soon as a long file of many chunks is sent, and `spv-lsp check` on the folder.
A ratio is the other tool's time over ours: mlir-lsp-server's for an edit or for that hover, and for `check` that of
the serializer and spirv-val on each file, on all cores.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import shlex
import subprocess
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from client import Client, Json, at, position
from extremes import joined, texts_in
from oracle import tool

URI = "file:///shaders.mlir"
DOCUMENT = {"textDocument": {"uri": URI}}
TARGET = "vulkan1.3"
PLACES = 21


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--server", default="spv-lsp", help="command that speaks LSP on stdio, and has `check`")
    parser.add_argument("--shaders", type=Path, required=True, help="a folder of .mlir files, one spirv.module each")
    parser.add_argument("--devices", nargs="*", default=[])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    text, peer = joined(args.shaders), tool("mlir-lsp-server")
    places = random.Random(args.seed).sample(loads_in(text), PLACES)
    diagnostics, ours = time_features(args.server, text, {"target": TARGET, "devices": args.devices}, places)
    peers_edit = time_peers_edit(peer, text, places)
    rows = {name: (seconds, peers_edit) for name, seconds in ours.items()}
    rows["first hover among chunks"] = tuple(time_first_hover(server, args.shaders) for server in (args.server, peer))
    rows |= time_check(args.server, args.shaders)
    if args.json:
        print(json.dumps({name: {"server": 1000 * own, "peer": 1000 * other} for name, (own, other) in rows.items()}))
        return
    print(f"{len(text.splitlines()):,} lines, {diagnostics:,} diagnostics")
    for name, (own, other) in rows.items():
        print(f"{name:36}{1000 * own:9.1f} ms{1000 * other:9.1f} ms{other / own:9.2f}")


def loads_in(text: str) -> list[tuple[int, int]]:
    """Where the name of each loaded value starts, after its %."""
    return [(n, line.index("%") + 1) for n, line in enumerate(text.split("\n")) if " = spirv.Load " in line]


def requests(line: int, column: int) -> dict[str, Json]:
    value, op = at(URI, line, column), at(URI, line, column + 13)
    cursor = {"start": value["position"], "end": value["position"]}
    screen = {**DOCUMENT, "range": {"start": position(max(line - 30, 0), 0), "end": position(line + 30, 0)}}
    return {
        "hover": op,
        "completion": op,
        "signatureHelp": op,
        "documentHighlight": value,
        "references": {**value, "context": {"includeDeclaration": True}},
        "rename": {**value, "newName": "%renamed"},
        "codeAction": {**DOCUMENT, "range": cursor, "context": {"diagnostics": []}},
        "inlayHint": screen,
        "semanticTokens/range": screen,
        "codeLens": DOCUMENT,
        "documentSymbol": DOCUMENT,
        "foldingRange": DOCUMENT,
        "documentLink": DOCUMENT,
        "formatting": {**DOCUMENT, "options": {"tabSize": 2, "insertSpaces": True}},
    }


def time_features(server: str, text: str, options: Json, places: list[tuple[int, int]]) -> tuple[int, dict[str, float]]:
    """The number of diagnostics, and the median times. What is kept between edits is also timed without that help."""
    times = defaultdict(list)
    with Client(server, options, timeout=120) as client:

        def ask(method: str, params: Json, ending: str = "") -> None:
            client.request(f"textDocument/{method}", params)
            times[method + ending].append(since_sent(client))

        diagnostics = client.open(URI, text)
        times["open"].append(since_sent(client))
        for method in ("codeLens", "documentSymbol", "formatting"):
            ask(method, requests(0, 0)[method], ", the first time")
        for line, column in places:
            for method, params in requests(line, column).items():
                times["edit"].append(time_edit(client, line, column))
                ask(method, params)
        for line, column in places:
            client.change(URI, (line, 0), (line, 0), "\n")
            times["edit that adds a line"].append(since_sent(client))
            for method in ("codeLens", "documentSymbol"):
                ask(method, requests(line, column)[method], " after a new line")
    return len(diagnostics), {name: median(seconds) for name, seconds in times.items()}


def time_peers_edit(peer: str, text: str, places: list[tuple[int, int]]) -> float:
    with Client(peer) as client:
        client.open(URI, text)
        return median(time_edit(client, line, column) for line, column in places)


def time_edit(client: Client, line: int, column: int) -> float:
    """Rename a value where it is defined. The edit is undone afterwards."""
    client.edit(URI, (line, column), (line, column), "x")
    seconds = since_sent(client)
    client.edit(URI, (line, column), (line, column + 1), "")
    return seconds


def time_first_hover(server: str, shaders: Path) -> float:
    """A compiler's log is like this: hundreds of chunks, of which one is read."""
    text = "\n// -----\n".join(texts_in(shaders))
    line, _ = loads_in(text)[-1]
    column = text.split("\n")[line].index("spirv.Load") + 1
    with Client(server, timeout=120) as client:
        client.open("file:///small.mlir", "module {}\n")
        client.hover("file:///small.mlir", 0, 1)
        document = {"uri": URI, "languageId": "mlir", "version": 1, "text": text}
        client.notify("textDocument/didOpen", {"textDocument": document})
        started = client.sent_at
        assert client.hover(URI, line, column), "no hover"
        return time.perf_counter() - started


def time_check(command: str, shaders: Path) -> dict[str, tuple[float, float]]:
    serialize = f"{tool('mlir-translate')} --no-implicit-module --serialize-spirv"
    validate = f"spirv-val --target-env {TARGET} -"
    tools = time_commands([f"{serialize} {shlex.quote(str(path))} | {validate}" for path in shaders.glob("*.mlir")])
    with tempfile.TemporaryDirectory() as cache:
        check = f"SPV_LSP_CACHE_DIR={shlex.quote(cache)} {command} check --target {TARGET} {shlex.quote(str(shaders))}"
        first, *later = (time_commands([check]) for _ in range(3))
    return {"check": (first, tools), "check again": (min(later), tools)}


def time_commands(commands: list[str]) -> float:
    started = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda command: subprocess.run(command, shell=True, capture_output=True), commands))
    return time.perf_counter() - started


def since_sent(client: Client) -> float:
    return time.perf_counter() - client.sent_at


if __name__ == "__main__":
    main()
