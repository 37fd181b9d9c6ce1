"""The dialect of a user's own checkout, install or JSON dump."""

import os
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from spv_lsp.dialect import codec, releases
from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.model import Dialect
from spv_lsp.generate.dialect.ops import dialect_of
from spv_lsp.generate.dialect.source_ops import source_records, sources_of
from spv_lsp.generate.dialect.sources import llvm_prefix
from spv_lsp.generate.dialect.tablegen import OPS_FILE, Records, parse_dump, run_tblgen


def import_dialect(path: str | os.PathLike[str], tblgen: str | None = None) -> str:
    """The content of a dialect file for an llvm-project checkout, an install prefix, or a JSON dump of TableGen."""
    return codec.encode(dialect_at(Path(path), tblgen))


def dialect_at(path: Path, tblgen: str | None) -> Dialect:
    try:
        dump, of_sources = _dumps(path, tblgen)
    except OSError as error:
        raise DialectError(f"cannot read {path}: {error.strerror}") from error
    try:
        dialect = dialect_of(Records(dump, strict=False), releases.NEWEST)
        sources = sources_of(of_sources)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise DialectError(f"the TableGen records of {path} are not laid out as MLIR's are: {error!r}") from error
    return replace(dialect, release=_closest_release(dialect), sources=sources)


def _dumps(path: Path, tblgen: str | None) -> tuple[dict[str, Any], list[Records]]:
    """The records of SPIR-V, and those of the source dialects."""
    if path.is_file():
        dump = parse_dump(path.read_bytes(), str(path))
        return dump, [Records(dump, strict=False, is_spirv=False)]
    if not path.exists():
        raise DialectError(f"{path} does not exist")
    for include in (path / "mlir" / "include", path / "include", path):
        if (include / OPS_FILE).is_file():
            tblgen = tblgen or _find_tblgen(path)
            return run_tblgen(tblgen, include), list(source_records(tblgen, include, strict=False))
    raise DialectError(f"{path} is no llvm-project checkout or install: it has no [mlir/]include/{OPS_FILE}")


def _find_tblgen(root: Path) -> str:
    """The user's own comes first, because TableGen's language grows with the sources."""
    folders = [
        root / "bin",
        *sorted(root.glob("build*/bin")),
        None,  # PATH
        *(llvm_prefix(release) / "bin" for release in reversed(releases.RELEASES)),
    ]
    found = next(filter(None, (shutil.which("llvm-tblgen", path=folder) for folder in folders)), None)
    if found is None:
        raise DialectError(f"found no llvm-tblgen in {root} or on PATH; name one with --tblgen")
    return found


def _closest_release(dialect: Dialect) -> int:
    """The release whose hand-parsed forms most likely apply; of equally close ones, the newest."""

    def syntax(of: Dialect) -> set[tuple[str, str | None]]:
        return {(op.name, op.format) for op in of.ops.values()}

    ours = syntax(dialect)
    return min(reversed(releases.RELEASES), key=lambda release: len(ours ^ syntax(releases.load(release))))
