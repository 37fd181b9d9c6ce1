"""Regenerate the data files: python -m spv_lsp.generate.dialect [NAME...]"""

import argparse
import sys
from collections.abc import Callable
from functools import partial

from spv_lsp.dialect import differences, jsonlines, releases
from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.formats import parsed
from spv_lsp.generate.dialect import comparison, formats, sources
from spv_lsp.spec import khronos, vulkan


def _release_files(release: int) -> dict[str, str]:
    return {releases.file_name(release): sources.release_data(release), **sources.source_data(release)}


# Each gives the content of its files. They run in this order, because the differences and the formats are those of
# the releases, Khronos's names are joined to MLIR's, and Vulkan's to Khronos's.
_GENERATORS: dict[str, Callable[[], dict[str, str]]] = {
    **{str(release): partial(_release_files, release) for release in releases.RELEASES},
    "differences": lambda: {differences.FILE: comparison.differences_data()},
    "formats": lambda: {parsed.FILE: formats.formats_data()},
    "khronos": lambda: {khronos.FILE: sources.khronos_data()},
    "vulkan": lambda: {vulkan.FILE: sources.vulkan_data()},
}


def main() -> int:
    known = ", ".join(_GENERATORS)
    parser = argparse.ArgumentParser(prog="python -m spv_lsp.generate.dialect", description="Regenerate the data.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {known}; by default all")
    names = parser.parse_args().names or list(_GENERATORS)
    if unknown := [name for name in names if name not in _GENERATORS]:
        parser.error(f"there is no data named {unknown[0]!r}; choose from {known}")
    status = 0
    for name in (name for name in _GENERATORS if name in names):
        try:
            files = _GENERATORS[name]()
        except DialectError as error:
            print(f"{name}: not written: {error}", file=sys.stderr)
            status = 2
            continue
        for file, content in files.items():
            (jsonlines.DATA / file).parent.mkdir(exist_ok=True)
            (jsonlines.DATA / file).write_text(content, encoding="utf-8", newline="\n")
            print(f"{file}: written")
    return status


if __name__ == "__main__":
    sys.exit(main())
