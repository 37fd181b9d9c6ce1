"""What the rules for lit tests see and give. Their problems lie in comments, which belong to no statement."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from spv_lsp.checks.api.code import Code
from spv_lsp.checks.api.problem import Finding
from spv_lsp.ir.nodes import Region
from spv_lsp.lit.comment_lines import CommentLines
from spv_lsp.lit.script import Script, Word
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.span import Span


@dataclass(frozen=True)
class CommentProblem:
    """Its place is a row of the `CommentLines`, so it stays right when code is edited around it."""

    code: Code
    row: int
    span: Span
    message: str
    severity: Severity | None = None  # if not the code's usual one
    suggestion: str | None = None  # text that can replace the span
    related: tuple[tuple[int, Span, str], ...] = ()  # other rows that explain it
    unless_in_code: str | None = None  # it does not count if the test's code has this word


@dataclass(frozen=True)
class LitTest:
    """All of a test, for the few rules that hold its comments against its code."""

    comments: CommentLines
    chunks: Sequence[Region]
    findings: Sequence[Finding]  # of the code, before any is silenced
    expectations: Sequence[tuple[int, Span]]  # the row and the columns of each `expected-error`
    release: int

    @property
    def script(self) -> Script:
        return self.comments.script_lines.script

    def chunk_at(self, row: int) -> Region:
        line = self.comments.numbers[row]
        return self.chunks[bisect_right(self.chunks, line, key=lambda chunk: chunk.all_blocks[0].start.line) - 1]


def place_of(word: Word, comments: CommentLines) -> tuple[int, Span] | None:
    """The row and the columns of a word of a RUN line, if that line is a comment."""
    start, end = comments.script_lines.range(word)
    rows = comments.rows_on(range(start.line, start.line + 1))
    return (rows[0], Span(start.column, max(end.column, start.column + 1))) if rows else None
