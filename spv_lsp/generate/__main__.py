"""Write the generated data again: python -m spv_lsp.generate [NAME...]"""

import argparse
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from spv_lsp.dialect import differences, jsonlines, releases
from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.formats import parsed
from spv_lsp.generate.dialect import comparison, formats, sources
from spv_lsp.generate.lowering import trunk
from spv_lsp.generate.lowering.tables import table_of
from spv_lsp.generate.miscompilation.tables import table_of as behaviours_table
from spv_lsp.generate.spec import grammar, registry
from spv_lsp.generate.trunk.release import trunk_files
from spv_lsp.lowering import table
from spv_lsp.miscompilation.table import DATA as BEHAVIOURS
from spv_lsp.spec import files, khronos, vulkan
from spv_lsp.syntax import tables

Files = Mapping[Path, str]  # the content of each
_FOR_TRUNK = (f"mlir/{releases.TRUNK}", "differences", "formats", "khronos", "vulkan", "trunk-lowering")


def main() -> int:
    known = ", ".join(_GENERATORS)
    parser = argparse.ArgumentParser(prog="python -m spv_lsp.generate", description="Write the generated data again.")
    explanation = f"any of {known}; or a group: the part before a slash, or trunk; by default all"
    parser.add_argument("names", nargs="*", metavar="NAME", help=explanation)
    names = parser.parse_args().names
    if unknown := [name for name in names if not _chosen([name])]:
        parser.error(f"there is no data named {unknown[0]!r}; choose from {known}")
    status = 0
    for name in _chosen(names):
        try:
            generated = _GENERATORS[name]()
        except DialectError as error:
            print(f"{name}: not written: {error}", file=sys.stderr)
            status = 2
            continue
        for path, content in generated.items():
            path.parent.mkdir(exist_ok=True)
            path.write_text(content, encoding="utf-8", newline="\n")
        print(f"{name}: written")
    return status


def _chosen(names: list[str]) -> list[str]:
    names = [*names, *_FOR_TRUNK] if "trunk" in names else names
    return [name for name in _GENERATORS if not names or name in names or name.partition("/")[0] in names]


def _release(release: int) -> Files:
    texts = trunk_files() if release == releases.TRUNK else sources.release_files(release)
    return {jsonlines.DATA / name: text for name, text in texts.items()}


def _trunk_lowering(dialect: str) -> Files:
    return {table.TRUNK_DATA / f"{dialect}.jsonl": trunk.changes_of(dialect)}


def _lowering(dialect: str) -> Files:
    return {table.DATA / f"{dialect}.jsonl": table_of(dialect)}


# They run in this order, because each may read what those before it wrote: the differences and the formats are those
# of the releases, Khronos's names are joined to MLIR's, and Vulkan's to Khronos's.
_GENERATORS: dict[str, Callable[[], Files]] = {
    "parser": lambda: {tables.TABLES: tables.tables_data()},
    **{f"mlir/{release}": partial(_release, release) for release in releases.RELEASES},
    "differences": lambda: {jsonlines.DATA / differences.FILE: comparison.differences_data()},
    "formats": lambda: {jsonlines.DATA / parsed.FILE: formats.formats_data()},
    "khronos": lambda: {files.DATA / khronos.FILE: grammar.khronos_data()},
    "vulkan": lambda: {files.DATA / vulkan.FILE: registry.vulkan_data()},
    **{f"lowering/{dialect}": partial(_lowering, dialect) for dialect in table.DIALECTS},
    "miscompilation": lambda: {BEHAVIOURS: behaviours_table()},
    **{f"trunk-lowering/{dialect}": partial(_trunk_lowering, dialect) for dialect in trunk.PASSES},
}

if __name__ == "__main__":
    sys.exit(main())
