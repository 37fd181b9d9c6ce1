#!/usr/bin/env python3
"""Score a language server, over LSP, against LLVM's and Khronos's own tools.

valid       mlir-opt accepts the document: no error, target requirements aside
invalid     mlir-opt rejects SPIR-V in the document: an error within one line of its error
slips       valid documents with one random slip: the same two rules, and no cascade
recovery    valid documents with several slips: every one is reported
targets     --spirv-update-vce under growing targets: an error that names what is missing, then none
validator   spirv-val under growing `requires` triples: a diagnostic that names what is missing, then none
rejected    modules, and flawed copies, that mlir-opt accepts and the serializer or spirv-val does not: a warning
accepted    those that pass all three, under the client API of their target: no warning, target requirements aside
lowering    gpu kernels under random targets: an error that names what is missing iff --convert-gpu-to-spirv fails
hover       --test-spirv-op-availability: the op's hover names its version, capabilities and extensions
completion  a line cut off at an enum keyword: that keyword is offered, and no keyword of another enum
edits       random edits: after each, the diagnostics equal those of the same text opened afresh
fixes       an empty target, then preferred quick fixes until none is left: --spirv-update-vce accepts the result
formatting  mlir-opt's output with its spacing damaged: formatting restores it
rename      a value, block or symbol is renamed: mlir-opt sees the same program; other functions are untouched

These three take the functions of any dialect from the corpus, and put each in a gpu.module:

conversion    retyped, under random targets: an error that names what is missing iff --convert-*-to-spirv leaves an op
legalization  under a rich target: not-convertible or needs-earlier-pass iff some op is left over
kernel_slips  one slip in an op that has a conversion: an error iff mlir-opt gives one
"""

from __future__ import annotations

import argparse
import json
import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from client import Client, Json
from conversion import conversion, kernel_slips, legalization
from corpus import SPIRV, Chunk, read_chunks
from editing import edits, fixes, formatting, rename
from judges import Case, Suite
from lsp_connection import ServerFailed
from queries import completion, hover
from requirements import lowering, targets, validator
from validation import accepted, rejected
from verification import invalid, recovery, slips, valid

_SUITES = (
    valid,
    invalid,
    slips,
    recovery,
    targets,
    validator,
    rejected,
    accepted,
    lowering,
    hover,
    completion,
    edits,
    fixes,
    formatting,
    rename,
    conversion,
    legalization,
    kernel_slips,
)
_FUNCTION = re.compile(r"func\.func")
_WANTED = dict.fromkeys(("conversion", "legalization", "kernel_slips"), _FUNCTION)  # what a chunk must hold
_WANTED |= dict.fromkeys(("rejected", "accepted"), re.compile(r"\Aspirv\.module .*requires"))
SUITES: dict[str, Suite] = {suite.__name__: suite for suite in _SUITES}


def run(cases: list[Case], server: str, options: Json) -> list[tuple[Chunk, str]]:
    failures, client = [], None
    for number, (chunk, judge) in enumerate(cases):
        uri = f"file:///case{number}.mlir"
        client = client or Client(server, options)
        try:
            fault = judge(client, uri, client.open(uri, chunk.text))
            client.close(uri)
        except ServerFailed as failure:
            client.stop()
            fault, client = str(failure), None
        if fault:
            failures.append((chunk, fault))
    if client:
        client.stop()
    return failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="default: all")
    parser.add_argument("--server", default="spv-lsp", help="command that speaks LSP on stdio")
    parser.add_argument(
        "--corpus", type=Path, nargs="+", required=True, help="folders of .mlir files, such as llvm-project/mlir/test"
    )
    parser.add_argument("--release", type=int, default=22, help="of the oracle, sent as mlirVersion; 24 is iree-opt")
    parser.add_argument("--auto", action="store_true", help="do not send mlirVersion")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sample", type=int, help="use only this many chunks of the corpus")
    parser.add_argument("--show", type=int, default=5, help="failures to print per suite")
    parser.add_argument("--dump", type=Path, help="write every failing document to this folder")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    scores = {}
    for name in args.suites or SUITES:
        chunks = read_chunks(args.corpus, _WANTED.get(name, SPIRV))
        if not chunks:
            raise SystemExit(f"nothing for {name} in the corpus")
        if args.sample:
            chunks = random.Random(args.seed).sample(chunks, min(args.sample, len(chunks)))

        def derive(chunk: Chunk, suite: Suite = SUITES[name]) -> list[Case]:
            return list(suite(chunk, random.Random(f"{args.seed}{chunk.text}"), args.release))

        with ThreadPoolExecutor(2) as pool:
            cases = [case for derived in pool.map(derive, chunks) for case in derived]
        failures = run(cases, args.server, {} if args.auto else {"mlirVersion": args.release})
        scores[name] = [len(cases) - len(failures), len(cases)]
        if args.dump:
            args.dump.mkdir(parents=True, exist_ok=True)
            for number, (chunk, fault) in enumerate(failures):
                (args.dump / f"{name}-{number}.mlir").write_text(
                    f"{chunk.text}\n// {chunk.origin}\n// {' '.join(fault.split())}\n"
                )
        if not args.json:
            print(f"{name}: {scores[name][0]}/{len(cases)} ({scores[name][0] / max(len(cases), 1):.1%})", flush=True)
            for chunk, fault in failures[: args.show]:
                print(f"  {chunk.origin}: {fault}")
    if args.json:
        print(json.dumps(scores))


if __name__ == "__main__":
    main()
