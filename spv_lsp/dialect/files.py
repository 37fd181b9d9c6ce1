"""Dialect files: a user's own build of the dialect, imported once and then named in the settings."""

import json
import os
from pathlib import Path

from spv_lsp.dialect import codec
from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.model import Dialect
from spv_lsp.dialect.releases import RELEASES
from spv_lsp.text.decoding import NotText, decode
from spv_lsp.text.source import split_lines

_AGAIN = "make it again with 'spv-lsp dialect import'"


def read_dialect(path: str | os.PathLike[str]) -> Dialect:
    first_line, _, body = (text := _text(Path(path))).partition("\n")
    try:
        header = json.loads(first_line)
    except (ValueError, RecursionError):
        header = None
    if not isinstance(header, dict) or header.get("format") != codec.FORMAT:
        raise DialectError(f"{path} is not a dialect file, or its first line is damaged; {_AGAIN}")
    version, release = header.get("version"), header.get("release")
    if isinstance(version, int) and version > codec.FORMAT_VERSION:
        raise DialectError(
            f"{path} has the newer format version {version}, and this spv-lsp reads version {codec.FORMAT_VERSION}; "
            f"upgrade spv-lsp, or {_AGAIN}"
        )
    if isinstance(release, int) and release > RELEASES[-1]:
        raise DialectError(f"{path} builds on MLIR {release}, which this spv-lsp predates; upgrade it, or {_AGAIN}")
    if version != codec.FORMAT_VERSION or release not in RELEASES or header.get("prefix") not in ("spirv", "spv"):
        raise DialectError(f"{path} is damaged: its header is not valid; {_AGAIN}")
    if header.get("checksum") != codec.checksum(body):
        raise DialectError(f"{path} is damaged: it was cut short or changed after it was written; {_AGAIN}")
    try:
        dialect = codec.decode(text)
        # Rows are decoded on demand. Ask for them all, so that a bad one is refused here and not in mid-analysis.
        of_sources = (table for source in dialect.sources.values() for table in (source.ops, source.enums))
        tables = [list(table.values()) for table in (dialect.ops, dialect.enums, dialect.records, *of_sources)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise DialectError(f"{path} is damaged: a row is not valid ({error!r}); {_AGAIN}") from error
    if not all(tables[:2]):
        raise DialectError(f"{path} is damaged: it holds no ops or no enums; {_AGAIN}")
    return dialect


def _text(path: Path) -> str:
    try:
        if path.exists() and not path.is_file():  # reading a pipe or a device might never end
            raise DialectError(f"cannot read the dialect file {path}: it is not a regular file")
        text = decode(path.read_bytes()).text
    except NotText:
        raise DialectError(f"{path} is not a dialect file, since it is not text; {_AGAIN}") from None
    except (OSError, ValueError) as error:
        raise DialectError(f"cannot read the dialect file {path}: {getattr(error, 'strerror', error)}") from error
    # The checksum is of the rows as they were written, and editors and git change the white space around them.
    return "".join(f"{row}\n" for line in split_lines(text) if (row := line.strip()))
