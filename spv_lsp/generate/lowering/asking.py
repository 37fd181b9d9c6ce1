"""Run mlir-opt on many small modules at once, and tell what became of each."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from spv_lsp.dialect.errors import DialectError
from spv_lsp.generate.dialect.sources import llvm_prefix

_BATCH = 400
# A harmless pass runs first and last, and the module is printed after it. A crash loses what is buffered for the
# standard output, but not these dumps: one dump shows that a module was read, and a second that it was converted.
_MARK = "strip-debuginfo"
_DUMP = re.compile(r'(?m)^// -+// IR Dump After .*\n"builtin.module"')
_NUMBER = re.compile(r'sym_name = "case(\d+)"')


class Answer(NamedTuple):
    """With neither an output nor an error, mlir-opt crashed."""

    output: str = ""  # in generic form
    error: str = ""


def ask(release: int, passes: Sequence[str], modules: Sequence[str]) -> list[Answer | None]:
    """A module is what follows the word `module`. The answer is None for one that the release cannot read."""
    answers: list[Answer | None] = [None] * len(modules)
    start = 0
    while start < len(modules):
        end = min(start + _BATCH, len(modules))
        text = "\n// -----\n".join(f"module @case{number} {modules[number]}" for number in range(start, end))
        log, crashed = _run(release, passes, text)
        for number, answer in _answers(log):
            answers[number], start = answer, number
        start = start + 1 if crashed else end
    return answers


def _tool(release: int) -> str:
    tool = llvm_prefix(release) / "bin" / "mlir-opt"
    if not tool.is_file():
        raise DialectError(f"mlir-opt of MLIR {release} is missing: install it, or set MLIR_{release}_PREFIX")
    return str(tool)


@cache
def _known_flags(release: int) -> frozenset[str]:
    return frozenset(subprocess.run([_tool(release), "--help"], capture_output=True, text=True).stdout.split())


def _run(release: int, passes: Sequence[str], text: str) -> tuple[str, bool]:
    flags = ["--split-input-file", "--mlir-disable-threading", "--mlir-print-op-generic", "--mlir-print-local-scope"]
    known = [name for name in passes if name in _known_flags(release)]  # a pass that is missing converts nothing
    command = [_tool(release), *flags, f"--mlir-print-ir-after={_MARK}", f"--{_MARK}", *known, f"--{_MARK}"]
    environment = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
    run = subprocess.run(command, input=text, capture_output=True, text=True, errors="replace", env=environment)
    return run.stderr, run.returncode not in (0, 1)


def _answers(log: str) -> Iterator[tuple[int, Answer]]:
    """A later answer for the same number replaces the earlier one."""
    seen = set()
    for part in _DUMP.split(log)[1:]:
        dump, _, messages = part.partition("\n\n")
        found = _NUMBER.search(dump)
        assert found, dump
        number = int(found[1])
        error = re.search(r"error: (.*)", messages)
        yield number, Answer(output=dump) if number in seen else Answer(error=error[1] if error else "")
        seen.add(number)
