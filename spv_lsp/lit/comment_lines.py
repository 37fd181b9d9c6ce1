"""Keeps a test's check file up to date. It is read again only when a comment or a RUN line changes."""

from __future__ import annotations

from spv_lsp.lit.check_file import CheckFile
from spv_lsp.lit.marked_lines import MarkedLines
from spv_lsp.lit.script_lines import ScriptLines
from spv_lsp.text.source import Position, Range, Source
from spv_lsp.text.span import Span


class CommentLines(MarkedLines):
    def __init__(self, source: Source, script_lines: ScriptLines) -> None:
        super().__init__(source, ["//"])
        self.script_lines = script_lines
        self._check_file = CheckFile(script_lines.script, self.rows)

    @property
    def check_file(self) -> CheckFile:
        """The same object for as long as no edit touches its lines."""
        script = self.script_lines.script
        if self._check_file.rows is not self.rows or self._check_file.script is not script:
            self._check_file = CheckFile(script, self.rows, self._check_file)
        return self._check_file

    def range(self, row: int, span: Span) -> Range:
        line = self.numbers[row]
        return Range(Position(line, span.start), Position(line, span.end))
