"""The comment of a lit test that a cursor is in."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.options import Options
from spv_lsp.syntax.templates import before_comment
from spv_lsp.text.source import Position, Range
from spv_lsp.text.span import Span

if TYPE_CHECKING:
    from spv_lsp.lit.comment_lines import CommentLines
    from spv_lsp.lit.directives import Directive

_LONGEST_PATTERN = 2000  # a longer one is not read as code


class CheckSite(NamedTuple):
    analysis: Analysis
    comments: CommentLines
    row: int
    column: int

    @property
    def line(self) -> str:
        return self.comments.rows[self.row].rstrip("\r\n")

    @property
    def directive(self) -> Directive | None:
        return self.comments.check_file.directive_on(self.row)

    @property
    def is_in_plain_text(self) -> bool:
        """Of a pattern, and so outside its variables and regexes."""
        pattern = self.directive.pattern if self.directive else None
        if pattern is None or self.column < pattern.span.start or len(self.line) > _LONGEST_PATTERN:
            return False
        return not any(block.start < self.column < block.end for block in pattern.blocks)

    def range(self, span: Span) -> Range:
        return self.comments.range(self.row, span)

    def as_code(self) -> Analysis:
        """The pattern as a text of one line, in its own columns, with a value in the place of each block.

        `// CHECK: %[[A:.*]] = spirv.Load "Function" {{.*}}` becomes
        `          %________ = spirv.Load "Function" %_____`.
        """
        assert self.directive
        pattern = self.directive.pattern
        text = " " * pattern.span.start + self.line[pattern.span.start :]
        for start, end in pattern.blocks:
            sigil = "_" if text[start - 1] in "%@^_" else "%"
            text = text[:start] + sigil.ljust(end - start, "_") + text[end:]
        return Analysis(text, Options(dialect=self.analysis.dialect))


def check_site(analysis: Analysis, position: Position) -> CheckSite | None:
    if analysis.lit_check is None or comment_start(analysis.source.line(position.line)) >= position.column:
        return None
    comments = analysis.lit_check.comments
    return CheckSite(analysis, comments, comments.rows_on(range(position.line, position.line + 1))[0], position.column)


def comment_start(line: str) -> int:
    """The line's length if it has no comment. A `//` in a string starts none."""
    code = before_comment(line)
    return code.end() if code and line.startswith("//", code.end()) else len(line)
