"""Between statements and places in the text, in bulk."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, chain

from spv_lsp.ir.document import Document
from spv_lsp.ir.nodes import Statement
from spv_lsp.text.source import Position, Range
from spv_lsp.text.span import Span


def statements_on(document: Document, first: int, last: int) -> Iterator[Statement]:
    """The segments that start on the lines from `first` to `last`, after the one before, which may reach into them."""
    start = document.sequence.at((first, -1))
    for segment in chain([start] if start.line >= 0 else [], document.sequence.after(start)):
        if segment.line > last:
            return
        yield segment


class Placer:
    """Like `Statement.range`, but an op with 10,000 operands is measured once and not once for each of them."""

    def __init__(self, statement: Statement) -> None:
        self._name_offsets = statement.parsed.name_offsets
        self._growth = [0, *accumulate(map(len, statement.names))]
        self._offsets: list[int] = []  # in the joined text, of each row of each segment
        self._starts: list[tuple[int, int]] = []
        offset = 0
        for segment in statement.segments:
            line, column = segment.line, segment.column
            for row in segment.text.split("\n"):
                self._offsets.append(offset)
                self._starts.append((line, column))
                offset, line, column = offset + len(row) + 1, line + 1, 0
            offset -= 1

    def position(self, offset: int, is_end: bool = False) -> Position:
        """Where two segments meet, an offset is both the end of one and the start of the next."""
        offset += self._growth[min(bisect_left(self._name_offsets, offset), len(self._growth) - 1)]
        row = max((bisect_left if is_end else bisect_right)(self._offsets, offset) - 1, 0)
        line, column = self._starts[row]
        return Position(line, column + offset - self._offsets[row])

    def range(self, span: Span) -> Range:
        return Range(self.position(span.start), self.position(span.end, is_end=span.end > span.start))
