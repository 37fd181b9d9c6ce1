"""Ask trunk's mlir-opt about many small ops at once."""

from __future__ import annotations

import mmap
import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from spv_lsp.dialect.errors import DialectError
from spv_lsp.generate.dialect.sources import llvm_prefix
from spv_lsp.model.types import Type

_LIBRARY = "libIREECompiler.so"  # beside the program
_FLAGS = ("--allow-unregistered-dialect", "--mlir-disable-threading", "--mlir-print-op-on-diagnostic=false")
_BATCH = 5000
_errors = re.compile(r"(?m)^<stdin>:(\d+):\d+: error: (.*)").findall
_TENSOR = "!spirv.arm.tensor<1xi8>"

# What can hold a sample, with the op that ends it. A graph counts as a function too, so it takes nearly every op.
GRAPH = f"spirv.ARM.Graph @NAME(%t: {_TENSOR}) -> {_TENSOR} {{ BODY spirv.ARM.GraphOutputs %t : {_TENSOR} }}"
FUNCTION = "func.func @NAME() { BODY return }"
MODULE = "module @NAME { BODY }"


class Sample(NamedTuple):
    """One op in generic form, whose syntax is the same for all ops."""

    name: str
    operands: tuple[Type, ...] = ()
    results: tuple[Type, ...] = ()
    attributes: tuple[tuple[str, str], ...] = ()  # each name with the text of its value

    @property
    def types(self) -> tuple[Type, ...]:
        return self.operands + self.results

    def with_types(self, types: Sequence[Type]) -> Sample:
        count = len(self.operands)
        return self._replace(operands=tuple(types[:count]), results=tuple(types[count:]))

    def with_type(self, position: int, new: Type) -> Sample:
        return self.with_types([*self.types[:position], new, *self.types[position + 1 :]])

    def with_attribute(self, name: str, text: str) -> Sample:
        return self._replace(attributes=tuple({**dict(self.attributes), name: text}.items()))

    def text(self, holder: str = GRAPH, name: str = "f") -> str:
        inputs, outputs = (", ".join(map(str, types)) for types in (self.operands, self.results))
        values = ", ".join(f"%v{number}" for number in range(len(self.operands)))
        source = f'{values} = "any.source"() : () -> ({inputs}) ' if values else ""
        dictionary = ", ".join(f"{key} = {value}" for key, value in self.attributes)
        body = f'{source}"{self.name}"({values}) {{{dictionary}}} : ({inputs}) -> ({outputs})'
        return holder.replace("NAME", name).replace("BODY", body)


class Tool:
    def __init__(self, release: int) -> None:
        self._program = llvm_prefix(release) / "bin" / "mlir-opt"
        if not self._program.is_file():
            raise DialectError(f"{self._program} is missing: link iree-opt there, or set MLIR_{release}_PREFIX")

    def words(self, prefixes: Iterable[str]) -> list[str]:
        """The strings of the program that look like names of these dialects. Only some of them are."""
        library = Path(self._program).resolve().with_name(_LIBRARY)
        try:
            with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                patterns = (re.escape(prefix.encode()) + rb"\.[A-Za-z][\w.]*(?=\0)" for prefix in prefixes)
                return sorted({word.decode() for pattern in patterns for word in re.findall(pattern, content)})
        except OSError as error:
            raise DialectError(f"cannot read {library}: {error.strerror}") from error

    def verdicts(self, samples: Sequence[Sample], holder: str = GRAPH) -> list[str]:
        """The verifier's complaint about each sample, or "". It goes on after one, but the parser would not."""
        complaints = []
        for start in range(0, len(samples), _BATCH):
            lines = [sample.text(holder, f"f{number}") for number, sample in enumerate(samples[start : start + _BATCH])]
            by_line = dict(reversed(_errors(self._run("\n".join(lines), "-o=/dev/null").stderr)))
            complaints += [by_line.get(str(number), "") for number in range(1, len(lines) + 1)]
        return complaints

    def separate_verdicts(self, lines: Sequence[str], *passes: str) -> list[str]:
        """Like `verdicts`, for lines that may not even parse. Each is a file of its own, which is far slower."""
        log = self._run("\n// -----\n".join(lines), "--split-input-file", "-o=/dev/null", *passes).stderr
        by_chunk = {int(line) // 2: message for line, message in reversed(_errors(log))}
        return [by_chunk.get(number, "") for number in range(len(lines))]

    def printed(self, samples: Sequence[Sample]) -> list[str]:
        """What follows the name of each op in its own syntax. The operands are %0, %1 and so on."""
        text = "\n".join(sample.text(name=f"f{number}") for number, sample in enumerate(samples))
        output = self._run(text, "--mlir-print-local-scope").stdout
        lines = re.findall(rf"{re.escape(samples[0].name)}\b(.*)", output)
        return [re.sub(r"%0#(\d+)", r"%\1", line) for line in lines]

    def _run(self, text: str, *flags: str) -> subprocess.CompletedProcess[str]:
        command = [str(self._program), *_FLAGS, *flags]
        environment = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
        finished = subprocess.run(
            command, input=text, capture_output=True, text=True, errors="replace", env=environment
        )
        if finished.returncode not in (0, 1):
            raise DialectError(f"{self._program} crashed on a batch that starts with {text.splitlines()[0]}")
        return finished
