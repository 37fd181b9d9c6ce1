"""Where the generator finds its inputs, and the content of each data file."""

import os
from pathlib import Path

from spv_lsp.dialect import codec, releases, source_dialects
from spv_lsp.dialect.errors import DialectError
from spv_lsp.generate.dialect.ops import dialect_of
from spv_lsp.generate.dialect.source_ops import source_records, sources_of
from spv_lsp.generate.dialect.tablegen import Records, run_tblgen


def llvm_prefix(release: int) -> Path:
    return Path(os.environ.get(f"MLIR_{release}_PREFIX", f"/usr/lib/llvm-{release}"))


def include_folder(release: int) -> Path:
    return Path(os.environ.get(f"MLIR_{release}_INCLUDE", llvm_prefix(release) / "include"))


def _tblgen(release: int) -> str:
    """The release's own llvm-tblgen, else the next newer one: some packages of MLIR come without it."""
    for candidate in releases.RELEASES[releases.RELEASES.index(release) :]:
        path = llvm_prefix(candidate) / "bin" / "llvm-tblgen"
        if path.is_file():
            return str(path)
    raise DialectError(f"llvm-tblgen of LLVM {release} or newer is missing: install it, or set MLIR_{release}_PREFIX")


def release_files(release: int) -> dict[str, str]:
    """By their names in `dialect/data/`."""
    return {releases.file_name(release): release_data(release), **source_data(release)}


def release_data(release: int) -> str:
    records = Records(run_tblgen(_tblgen(release), include_folder(release)), strict=True)
    return codec.encode(dialect_of(records, release))


def source_data(release: int) -> dict[str, str]:
    """The files of a release's source dialects, by name."""
    sources = sources_of(source_records(_tblgen(release), include_folder(release), strict=True))
    return {source_dialects.file_name(release, name): codec.encode_source(one) for name, one in sources.items()}
