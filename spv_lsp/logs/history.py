"""What each pass changed.

A pass on functions dumps one function, and the next pass on the module dumps all of it. Comparing that with the last
dump of the module would blame the second pass for the work of the first. So we keep the program as the dumps so far
have shown it, as a tree of containers, and each dump is compared with its part of that tree and then replaces it.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from spv_lsp.ir.nodes import Region, Statement
from spv_lsp.logs.comparison import Comparison, compare
from spv_lsp.logs.dumps import Dump, containers_in
from spv_lsp.syntax.locations import replace_locations

_aliases = re.compile(r"[#!][A-Za-z_][\w$-]*+(?![.<])").sub
_without_values = re.compile(r"%[\w$.-]+").sub
_LONGEST_ALIAS = 4000  # a longer one keeps its name, since aliases of aliases can double at each level

_Key = tuple[str, str]  # the op's name without `builtin.`, and its symbol


@dataclass
class Step:
    """One dump, with the same op as it was before. `before` is None if no earlier dump shows it."""

    dump: Dump
    before: Sequence[str] | None
    after: Sequence[str]

    @cached_property
    def comparison(self) -> Comparison | None:
        return None if self.before is None else compare(self.before, self.after)

    @property
    def summary(self) -> str:
        if self.comparison is None:
            return "first dump of this op"
        added, removed = self.comparison.added, self.comparison.removed
        change = "no change" if self.changed_nothing else f"+{added:,} -{removed:,} lines"
        return change if self.dump.banner.title.startswith("After") else f"{change} since the dump before"

    @property
    def changed_nothing(self) -> bool:
        if self.before is None or len(self.before) != len(self.after) or not self.comparison:
            return False
        return not self.comparison.added


@dataclass(eq=False)
class _Container:
    key: _Key
    # Its lines, from its own indentation on. An inner container comes with how far it is indented.
    parts: list[str | tuple[int, _Container]] = field(default_factory=list)

    def inner(self) -> Iterator[_Container]:
        pending = [self]
        while pending:
            children = [part[1] for part in pending.pop().parts if not isinstance(part, str)]
            yield from children
            pending += children

    def lines(self, indent: int = 0) -> Iterator[str]:
        margin = " " * indent
        for part in self.parts:
            if isinstance(part, str):
                yield margin + part
            else:
                yield from part[1].lines(indent + part[0])


def history_of(dumps: Sequence[Dump], lines: Sequence[str]) -> list[Step]:
    program: defaultdict[_Key, dict[_Container, None]] = defaultdict(dict)  # the latest last
    steps = []
    for dump in dumps:
        roots = containers_in(dump.chunk)
        if not roots:
            continue
        shown = _Reader(lines, dump.chunk).container(roots[0])
        known = _same_op(shown, program[shown.key])
        steps.append(Step(dump, list(known.lines()) if known else None, list(shown.lines())))
        for inner in (known, *known.inner()) if known else ():
            del program[inner.key][inner]
        if known:  # the containers around it hold this object
            known.parts, shown = shown.parts, known
        for inner in (*shown.inner(), shown):
            program[inner.key][inner] = None
    return steps


def _same_op(shown: _Container, candidates: dict[_Container, None]) -> _Container | None:
    """Modules seldom have names, so they are told apart by the symbols in them, and failing that by their text."""
    best = list(reversed(candidates))
    for features_of in (_symbols_in, _shapes_in):
        if len(best) > 1:
            own = features_of(shown)
            likeness = [len(own & theirs) / (len(own | theirs) or 1) for theirs in map(features_of, best)]
            most = max(likeness)
            best = [candidate for candidate, score in zip(best, likeness, strict=True) if score == most]
    return best[0] if best else None


def _symbols_in(container: _Container) -> set[str]:
    return {inner.key[1] for inner in container.inner()}


def _shapes_in(container: _Container) -> set[str]:
    return {_without_values("", line) for line in container.lines()}


class _Reader:
    """A whole module is printed with aliases and a part of one without, so aliases are written out."""

    def __init__(self, lines: Sequence[str], chunk: Region) -> None:
        self._lines = lines
        self._values: dict[str, str] = {}
        for name, alias in sorted(chunk.aliases.first.items(), key=lambda entry: entry[1].line):
            value = alias.text.partition("=")[2].strip()
            if not value.startswith("loc") and len(value := self._plain(value)) <= _LONGEST_ALIAS:
                self._values[name] = value

    def container(self, op: Statement) -> _Container:
        symbol = op.parsed.symbol
        container = _Container((op.parsed.name.removeprefix("builtin."), symbol.name if symbol else ""))
        line = op.line
        for inner in (inner for region in op.regions for inner in containers_in(region)):
            if inner.line > op.line and inner.line >= line:
                container.parts += self._text(line, inner.line, op.column)
                container.parts.append((inner.column - op.column, self.container(inner)))
                line = inner.end.line + 1
        container.parts += self._text(line, op.end.line + 1, op.column)
        return container

    def _text(self, first: int, stop: int, indent: int) -> list[str]:
        margin = " " * indent
        return [self._plain(text.rstrip().removeprefix(margin)) for text in self._lines[first:stop]]

    def _plain(self, text: str) -> str:
        text = replace_locations(text)
        if self._values and ("#" in text or "!" in text):
            text = _aliases(lambda name: self._values.get(name[0], name[0]), text)
        return text
