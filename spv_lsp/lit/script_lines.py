"""Keeps a text's script up to date.

lit reads a RUN line wherever it stands, and to look for them after each edit would cost the whole text. So their
numbers are kept, and an edit is searched only in the lines that it wrote. The script is read again only when one of
its own lines changes.
"""

from __future__ import annotations

from bisect import bisect_left

from spv_lsp.lit.script import KEYWORDS, Place, Script, Word, read_script
from spv_lsp.text.source import LineChange, Position, Range, Source


class ScriptLines:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.numbers = self._search(0, len(source.lines))  # the line of each row
        self._script: Script | None = None

    @property
    def script(self) -> Script:
        """The same object for as long as no edit touches its lines."""
        if self._script is None:
            self._script = read_script([self._source.line(number) for number in self.numbers])
        return self._script

    def follow(self, change: LineChange) -> None:
        """Call it after each change of the source."""
        written = self._search(change.first, change.first + change.added)
        first = bisect_left(self.numbers, change.first)
        stop = bisect_left(self.numbers, change.first + change.removed)
        if written or first < stop:
            self._script = None
        growth = change.added - change.removed
        self.numbers[first:] = written + [number + growth for number in self.numbers[stop:]]

    def range(self, word: Word) -> Range:
        return Range(self._position(word.start), self._position(word.end))

    def _position(self, place: Place) -> Position:
        return Position(self.numbers[place.row], place.column)

    def _search(self, first: int, stop: int) -> list[int]:
        lines = self._source.lines[first:stop]
        text = "".join(lines)
        keywords = [keyword for keyword in KEYWORDS if keyword in text]
        return sorted({number for keyword in keywords for number, line in enumerate(lines, first) if keyword in line})
