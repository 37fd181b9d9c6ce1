"""Keeps a text's script up to date. It is read again only when one of its own lines changes."""

from __future__ import annotations

from spv_lsp.lit.marked_lines import MarkedLines
from spv_lsp.lit.script import KEYWORDS, Script, Word, read_script
from spv_lsp.text.source import Range, Source


class ScriptLines(MarkedLines):
    def __init__(self, source: Source) -> None:
        super().__init__(source, KEYWORDS)
        self._read_rows, self._script = self.rows, read_script(self.rows)

    @property
    def script(self) -> Script:
        """The same object for as long as no edit touches its lines."""
        if self._read_rows is not self.rows:
            self._read_rows, self._script = self.rows, read_script(self.rows)
        return self._script

    def range(self, word: Word) -> Range:
        return Range(self.position(word.start), self.position(word.end))
