"""Keeps the lines of a text that hold some mark, such as `RUN:`.

Such a line may stand anywhere, and to look for them after each edit would cost the whole text. So their numbers are
kept, and an edit is searched only in the lines that it wrote. What is read from them names a line by its *row*, which
counts only the marked lines, and so stays true until one of those changes.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from spv_lsp.text.source import LineChange, Position, Source


class Place(NamedTuple):
    row: int
    column: int


class MarkedLines:
    def __init__(self, source: Source, marks: Sequence[str], text: str = "") -> None:
        """Give the source's text if it is at hand. Joining the lines takes longer than searching them."""
        self._source = source
        self.search_for(marks, text)

    def search_for(self, marks: Sequence[str], text: str = "") -> None:
        lines, self.marks = self._source.lines, marks
        self.numbers = self._search(lines, 0, text)  # the line of each row
        self.rows = [lines[number] for number in self.numbers]  # a new list whenever one of them changes

    def follow(self, change: LineChange) -> None:
        """Call it after each change of the source."""
        written = self._search(self._source.lines[change.first : change.first + change.added], change.first)
        first = bisect_left(self.numbers, change.first)
        stop = bisect_left(self.numbers, change.first + change.removed)
        if growth := change.added - change.removed:
            self.numbers[stop:] = [number + growth for number in self.numbers[stop:]]
        self.numbers[first:stop] = written
        rows = [self._source.lines[number] for number in written]
        if rows != self.rows[first:stop]:
            self.rows = self.rows[:first] + rows + self.rows[stop:]

    def position(self, place: Place) -> Position:
        return Position(self.numbers[place.row], place.column)

    def rows_on(self, lines: range) -> range:
        return range(bisect_left(self.numbers, lines.start), bisect_left(self.numbers, lines.stop))

    def _search(self, lines: list[str], first: int, text: str = "") -> list[int]:
        text = text or "".join(lines)
        marks = [mark for mark in self.marks if mark in text]
        return sorted({number for mark in marks for number, line in enumerate(lines, first) if mark in line})
