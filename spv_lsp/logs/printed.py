"""The text of a module or a function in a dump, cut at the modules and functions inside it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from spv_lsp.ir.nodes import Region, Statement
from spv_lsp.logs.dumps import containers_in
from spv_lsp.syntax.locations import replace_locations

_aliases = re.compile(r"[#!][A-Za-z_][\w$-]*+(?![.<])").sub
_LONGEST_ALIAS = 4000  # a longer one keeps its name, since aliases of aliases can double at each level

Key = tuple[str, str]  # the op's name without `builtin.`, and its symbol


@dataclass(eq=False)
class Printed:
    key: Key
    indent: int  # from the op around it
    texts: list[list[str]]  # its own lines, from its indentation on: before each of `inner`, and after the last
    inner: list[Printed]


def printed_in(chunk: Region, lines: Sequence[str]) -> Printed | None:
    """The first module or function."""
    roots = containers_in(chunk)
    return _Reader(lines, chunk).printed(roots[0], roots[0].column) if roots else None


class _Reader:
    """A whole module is printed with aliases and a part of one without, so aliases are written out."""

    def __init__(self, lines: Sequence[str], chunk: Region) -> None:
        self._lines = lines
        self._values: dict[str, str] = {}
        for name, alias in sorted(chunk.aliases.first.items(), key=lambda entry: entry[1].line):
            value = alias.text.partition("=")[2].strip()
            if not value.startswith("loc") and len(value := self._plain(value)) <= _LONGEST_ALIAS:
                self._values[name] = value

    def printed(self, op: Statement, outer_column: int) -> Printed:
        name, symbol = op.parsed.name.removeprefix("builtin."), op.parsed.symbol
        printed = Printed((name, symbol.name if symbol else ""), op.column - outer_column, [], [])
        line = op.line
        for inner in (inner for region in op.regions for inner in containers_in(region)):
            if inner.line > op.line and inner.line >= line:
                printed.texts.append(self._text(line, inner.line, op.column))
                printed.inner.append(self.printed(inner, op.column))
                line = inner.end.line + 1
        printed.texts.append(self._text(line, op.end.line + 1, op.column))
        return printed

    def _text(self, first: int, stop: int, indent: int) -> list[str]:
        margin = " " * indent
        return [self._plain(text.rstrip().removeprefix(margin)) for text in self._lines[first:stop]]

    def _plain(self, text: str) -> str:
        text = replace_locations(text)
        if self._values and ("#" in text or "!" in text):
            text = _aliases(lambda name: self._values.get(name[0], name[0]), text)
        return text
