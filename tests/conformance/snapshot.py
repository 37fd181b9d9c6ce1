#!/usr/bin/env python3
"""Print the whole diagnostics of every .mlir file in some folders, to compare two versions of spv-lsp with diff."""

import argparse
from pathlib import Path

import spv_lsp


def _place(where):
    return f"{where.start.line + 1}:{where.start.column + 1}-{where.end.line + 1}:{where.end.column + 1}"


def written(title, diagnostics):
    """A heading, then each diagnostic with its notes and fixes."""
    lines = [f"## {title}"]
    for one in diagnostics:
        lines.append(f"{_place(one.range)} {one.severity}[{one.code}]: {one.message}")
        lines += [f"  {_place(note.range)} note: {note.message}" for note in one.notes]
        lines += [f"  fix: {fix.title}" for fix in one.fixes]
    return "".join(f"{line}\n" for line in lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    for folder in parser.parse_args().folders:
        for path in sorted(folder.rglob("*.mlir")):
            # MLIR's own test files announce their errors, which would keep spv-lsp quiet about them.
            text = path.read_text(encoding="utf-8", errors="replace").replace("expected-error", "announced-error")
            print(written(path.relative_to(folder), spv_lsp.check(text)), end="")


if __name__ == "__main__":
    main()
