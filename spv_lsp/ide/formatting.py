"""Indent and space a document as mlir-opt prints it. Only spaces and tabs change."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator

from spv_lsp.analysis import Analysis
from spv_lsp.ide.spacing import INDENT, Break, Space, layout
from spv_lsp.ide.support.placing import Placer
from spv_lsp.ir.nodes import Region, Statement
from spv_lsp.ir.sequence import Page
from spv_lsp.model.parsed_op import Role
from spv_lsp.syntax.split import Kind
from spv_lsp.text.source import Position, Range, Source, TextEdit

_BLANK = " \t"


class CannotFormat(Exception):
    """The message tells the user why."""


def format_edits(analysis: Analysis, where: Range | None = None) -> list[TextEdit]:
    """The edits for the whole text, or for the lines that a range touches. Raises CannotFormat."""
    document, source = analysis.document, analysis.source
    for boundary in document.skeleton:
        if boundary.brace_error:  # the depth of every line would be a guess
            raise CannotFormat(f"line {boundary.position(len(boundary.text)).line + 1}: {boundary.brace_error.value}")
    sequence = document.sequence
    if next(document.statements(), None) is None and any(row.strip()[:2] not in ("", "//") for row in source.lines):
        raise CannotFormat("it is too large, or not MLIR text")
    first, last = 0, len(source.lines) - 1
    if where:
        first, last = where.start.line, where.end.line - (where.end.column == 0 and where.end.line > where.start.line)
    start = sequence.at((first, -1))
    writer = _Writer(source, start)
    for segment in _unless_tidy(analysis, writer, start):
        writer.write(segment)
        if segment.line > last:
            break
    else:
        writer.finish()
    return [edit for edit in writer.edits if first <= edit.range.start.line <= last]


def _unless_tidy(analysis: Analysis, writer: _Writer, start: Statement) -> Iterator[Statement]:
    """The segments from one on, without the inside of an op that needed no edit last time and was not touched since."""
    edits_before: dict[Statement, int] = {}  # the inside of each op
    segment = Page.following(start) if start is analysis.document.sequence.origin else start
    while segment:
        op = segment.whole
        is_last_segment = segment is not op and segment is op.segments[-1]
        if is_last_segment and edits_before.get(op) == len(writer.edits):
            analysis.memos[op][_unless_tidy] = True
        yield segment
        if segment.regions and segment is not (closing := segment.segments[-1]):
            edits_before[segment] = len(writer.edits)
            if _unless_tidy in analysis.memos.get(segment, ()):
                segment = Page.preceding(closing) or segment
                writer.skip_past(segment)
        segment = Page.following(segment)


class _Writer:
    """Takes the segments in order, and collects edits in order."""

    def __init__(self, source: Source, start: Statement) -> None:
        self.source = source
        self.edits: list[TextEdit] = []
        self._last, self._end = start, start.start
        self._after_broken = start.line >= 0  # what precedes the first segment is not looked at
        self._depths: dict[Region, int] = {}

    def write(self, segment: Statement) -> None:
        op = segment.whole
        steps = _steps(op)
        inner = indent = INDENT * self._depth(segment.block.region)
        if segment is not op:
            inner += INDENT
        elif segment.kind is Kind.LABEL:
            inner = indent = max(indent - INDENT, 0)
        elif segment.kind is Kind.SPLIT:
            indent = 0
        start = segment.start
        if start.line > self._end.line:
            self._break(self._end, start, inner, None if steps is None else indent)
        elif steps is not None and not self._after_broken:
            is_empty_region = self._end == start and segment is not op and self._last in op.segments
            self._replace(self._end, start.column, "" if is_empty_region else " ")
        self._last, self._after_broken = segment, steps is None
        if steps:
            self._follow(steps, op, segment, indent)
        self._end = segment.position(len(segment.text))

    def skip_past(self, segment: Statement) -> None:
        self._last, self._after_broken = segment, _steps(segment.whole) is None
        self._end = segment.position(len(segment.text))

    def finish(self) -> None:
        self._break(self._end, Position(len(self.source.lines), 0), 0, None)

    def _depth(self, region: Region) -> int:
        if region not in self._depths:
            self._depths[region] = self._depth(region.parent) + 1 if region.parent else 0
        return self._depths[region]

    def _follow(self, steps: tuple[Space | Break, ...], op: Statement, segment: Statement, indent: int) -> None:
        placer, own = Placer(op), Range(segment.start, segment.position(len(segment.text)))
        for step in steps:
            start = placer.position(step.start)
            if not own.start <= start < own.end:
                continue
            end = placer.position(step.end)
            if isinstance(step, Space):
                self._edit(start, end.column, step.text)
                continue
            anchor = own.start if step.anchor is None else placer.position(step.anchor)
            base = indent if step.anchor is None else self._column(anchor)
            aligned = None if step.aligned is None else placer.position(step.aligned)
            if aligned and aligned.column == end.column and aligned >= own.start:
                column = self._column(aligned)
            elif step.extra is None:
                column = base + max(end.column - self._indentation(anchor.line), 0)
            else:
                column = base + step.extra
            self._break(start, end, column + INDENT * step.closes, column)

    def _indentation(self, line: int) -> int:
        text = self.source.line(line)
        return len(text) - len(text.lstrip(_BLANK))

    def _column(self, position: Position) -> int:
        """Where the edits so far move a position."""
        first, stop = (
            bisect_left(self.edits, bound, key=lambda edit: edit.range.end)
            for bound in ((position.line, 0), (position.line, position.column + 1))
        )
        return position.column + sum(
            len(text) - (end.column - start.column) for (start, end), text in self.edits[first:stop]
        )

    def _break(self, start: Position, end: Position, comments: int, indent: int | None) -> None:
        """A gap that spans lines: the rest of one, then blank lines and comments, then the start of another."""
        source = self.source
        if start.line >= 0 and not self._after_broken and (stop := len(source.line(start.line))) > start.column:
            self._replace(start, stop, "")
        for line in range(start.line + 1, end.line):
            width = self._indentation(line)
            self._replace(Position(line, 0), width, "" if width == len(source.line(line)) else " " * comments)
        if indent is not None:
            self._replace(Position(end.line, 0), end.column, " " * indent)

    def _replace(self, start: Position, stop: int, text: str) -> None:
        """Replace white space, unless a comment or an unusual character is in the way."""
        old = self.source.lines[start.line][start.column : stop]
        if old != text and not old.strip(_BLANK):
            self._edit(start, stop, text)

    def _edit(self, start: Position, stop: int, text: str) -> None:
        self.edits.append(TextEdit(Range(start, Position(start.line, stop)), text))


def _steps(op: Statement) -> tuple[Space | Break, ...] | None:
    return None if op.parsed.role is Role.MESSAGES else layout(op.parsed)
