"""Regenerate the data files: python -m spv_lsp.dialect.generate [NAME...]"""

import argparse
import sys
from collections.abc import Callable
from functools import partial

from spv_lsp.dialect import differences, jsonlines, khronos, releases, vulkan
from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.generate import comparison, sources

# In this order, because the differences are those of the releases, Khronos's names are joined to MLIR's,
# and Vulkan's to Khronos's.
_FILES: dict[str, tuple[str, Callable[[], str]]] = {
    **{str(n): (releases.file_name(n), partial(sources.release_data, n)) for n in releases.RELEASES},
    "differences": (differences.FILE, comparison.differences_data),
    "khronos": (khronos.FILE, sources.khronos_data),
    "vulkan": (vulkan.FILE, sources.vulkan_data),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m spv_lsp.dialect.generate", description="Regenerate the data.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(_FILES)}; by default all")
    names = parser.parse_args().names or list(_FILES)
    if unknown := [name for name in names if name not in _FILES]:
        parser.error(f"there is no data named {unknown[0]!r}; choose from {', '.join(_FILES)}")
    status = 0
    for file, generate in (_FILES[name] for name in _FILES if name in names):
        try:
            content = generate()
        except DialectError as error:
            print(f"{file}: not written: {error}", file=sys.stderr)
            status = 2
        else:
            (jsonlines.DATA / file).write_text(content, encoding="utf-8", newline="\n")
            print(f"{file}: written")
    return status


if __name__ == "__main__":
    sys.exit(main())
