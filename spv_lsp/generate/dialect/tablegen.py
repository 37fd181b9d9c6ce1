"""TableGen's records: getting them from llvm-tblgen, and finding one's way in them."""

import json
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spv_lsp.dialect.errors import DialectError

Record = dict[str, Any]

OPS_FILE = "mlir/Dialect/SPIRV/IR/SPIRVOps.td"
# Older releases do not reach their attributes from the ops.
_ATTRIBUTES_FILE = "mlir/Dialect/SPIRV/IR/SPIRVAttributes.td"
_TIMEOUT_SECONDS = 300


@dataclass(frozen=True)
class Records:
    dump: dict[str, Any]
    strict: bool  # a shipped release must be understood in full; of a user's dialect, the rest goes unchecked
    is_spirv: bool = True  # or else they are read as a source dialect's

    def __getitem__(self, reference: Record) -> Record:
        record: Record = self.dump[reference["def"]]
        return record

    def instances(self, tablegen_class: str) -> list[Record]:
        return [self.dump[name] for name in self.dump["!instanceof"].get(tablegen_class, ())]

    def arguments(self, dag: Record) -> Iterator[tuple[str, Record]]:
        """The names and constraints of `(ins ...)` and its like, without the `Arg<>` and `Res<>` wrappers."""
        for index, (reference, name) in enumerate(dag["args"]):
            record = self[reference]
            yield (
                name or f"{dag['operator']['def']}{index}",
                self[record["constraint"]] if is_a(record, "OpVariable") else record,
            )

    def unknown(self, what: str) -> None:
        if self.strict:
            raise DialectError(f"the generator does not know {what}")


def is_a(record: Record, *tablegen_classes: str) -> bool:
    return any(name in record["!superclasses"] for name in tablegen_classes)


def plain(cpp: str) -> str:
    """C++ without spaces and namespaces, and with `x.isa<T>()` as `isa<T>(x)`, so that all releases read alike."""
    cpp = re.sub(r"\s+|(::)?\b(llvm|mlir|spirv|gpu)::", "", cpp)
    return re.sub(r"\$_self\.(isa|cast)<(\w+)>\(\)", r"\1<\2>($_self)", cpp)


def run_tblgen(tblgen: str, include: Path) -> dict[str, Any]:
    if not (include / OPS_FILE).is_file():
        raise DialectError(f"{include / OPS_FILE} does not exist")
    source = "".join(f'include "{name}"\n' for name in (OPS_FILE, _ATTRIBUTES_FILE) if (include / name).is_file())
    return dump_of(tblgen, source, [include])


def dump_of(tblgen: str, source: str, includes: Sequence[Path]) -> dict[str, Any]:
    command = [tblgen, "--dump-json", *(word for folder in includes for word in ("-I", str(folder)))]
    try:
        done = subprocess.run(
            command, input=source.encode(), capture_output=True, timeout=_TIMEOUT_SECONDS, check=False
        )
    except OSError as error:
        raise DialectError(f"cannot run {tblgen}: {error.strerror}") from error
    except subprocess.TimeoutExpired as error:
        raise DialectError(f"{tblgen} did not finish in {_TIMEOUT_SECONDS} seconds") from error
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines() or [f"exit code {done.returncode}"]
        raise DialectError(f"{tblgen} failed: {next((line for line in lines if 'error' in line), lines[0])}")
    return parse_dump(done.stdout, f"the output of {tblgen}")


def parse_dump(content: bytes, origin: str) -> dict[str, Any]:
    try:
        dump = json.loads(content)
    except (ValueError, RecursionError):
        dump = None
    if not isinstance(dump, dict) or "!instanceof" not in dump:
        raise DialectError(f"{origin} is not a JSON dump of TableGen records (llvm-tblgen --dump-json)")
    return dump
