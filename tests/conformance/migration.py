#!/usr/bin/env python3
"""Of one release's valid chunks with only SPIR-V and func ops, count those that a newer one accepts after `migrate`."""

from __future__ import annotations

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

from corpus import Chunk, read_chunks
from oracle import mlir_opt


def is_eligible(chunk: Chunk, release: int) -> bool:
    generic = mlir_opt(chunk.text, "--mlir-print-op-generic", release=release)
    dialects = set(re.findall(r'"(\w+)\.[\w.]+"\(', generic.output.replace('"builtin.module"', "")))
    return generic.valid and dialects <= {"spv", "spirv", "func"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, nargs="+", required=True, help="folders of the older release's files")
    parser.add_argument("--from", dest="old", type=int, default=15)
    parser.add_argument("--to", dest="new", type=int, default=22)
    args = parser.parse_args()
    chunks = [chunk for chunk in read_chunks(args.corpus) if is_eligible(chunk, args.old)]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.mlir") for number in range(len(chunks))]
        for path, chunk in zip(paths, chunks, strict=True):
            path.write_text(chunk.text)
        subprocess.run(["spv-lsp", "migrate", "--to", str(args.new), folder], capture_output=True, check=False)
        accepted = sum(mlir_opt(path.read_text(), release=args.new).valid for path in paths)
    print(f"migrate: {accepted}/{len(chunks)} ({accepted / max(len(chunks), 1):.1%})")


if __name__ == "__main__":
    main()
