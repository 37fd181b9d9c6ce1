"""Regenerate the tables: python -m spv_lsp.generate.lowering [DIALECT...]"""

import argparse
import sys

from spv_lsp.dialect.errors import DialectError
from spv_lsp.generate.lowering.tables import table_of
from spv_lsp.lowering.table import DATA, DIALECTS


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m spv_lsp.generate.lowering", description="Ask mlir-opt what becomes of each op."
    )
    parser.add_argument("names", nargs="*", metavar="DIALECT", help=f"any of {', '.join(DIALECTS)}; by default all")
    names = parser.parse_args().names or DIALECTS
    if unknown := [name for name in names if name not in DIALECTS]:
        parser.error(f"there is no table for {unknown[0]!r}; choose from {', '.join(DIALECTS)}")
    for name in names:
        try:
            (DATA / f"{name}.jsonl").write_text(table_of(name), encoding="utf-8", newline="\n")
        except DialectError as error:
            print(f"{name}.jsonl: not written: {error}", file=sys.stderr)
            return 2
        print(f"{name}.jsonl: written")
    return 0


if __name__ == "__main__":
    sys.exit(main())
