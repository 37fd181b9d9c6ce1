"""Keeps a text's script up to date. It is read again only when one of its own lines changes."""

from __future__ import annotations

from spv_lsp.lit.marked_lines import MarkedLines
from spv_lsp.lit.script import KEYWORDS, Script, Word, read_script
from spv_lsp.text.source import LineChange, Range, Source

_RUN = "RUN:"  # the other keywords mean nothing without it, and each costs a search of the whole text


class ScriptLines(MarkedLines):
    def __init__(self, source: Source, text: str = "") -> None:
        super().__init__(source, [_RUN], text)
        self._search_for_the_rest()
        self._read_rows, self._script = self.rows, read_script(self.rows)

    def follow(self, change: LineChange) -> None:
        super().follow(change)
        self._search_for_the_rest()

    def _search_for_the_rest(self) -> None:
        if self.rows and self.marks is not KEYWORDS:
            self.search_for(KEYWORDS)

    @property
    def script(self) -> Script:
        """The same object for as long as no edit touches its lines."""
        if self._read_rows is not self.rows:
            self._read_rows, self._script = self.rows, read_script(self.rows)
        return self._script

    def range(self, word: Word) -> Range:
        return Range(self.position(word.start), self.position(word.end))
