"""A document's text as a list of lines, so that an edit costs the lines that it touches."""

from __future__ import annotations

import re
from typing import NamedTuple

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_BREAKS_ONLY_TO_PYTHON = "\v\f\x1c\x1d\x1e\x85\u2028\u2029"


class Position(NamedTuple):
    """A place in a text. Both numbers start at 0, and columns count code points."""

    line: int
    column: int


class Range(NamedTuple):
    """The text from `start` up to, but without, `end`."""

    start: Position
    end: Position


class TextEdit(NamedTuple):
    range: Range
    text: str


class LineChange(NamedTuple):
    """From line `first` on, `removed` lines gave way to `added` lines."""

    first: int
    removed: int
    added: int


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR alone, as LSP does. Lines keep their ends; the last has none and may be empty."""
    plain = not any(character in text for character in _BREAKS_ONLY_TO_PYTHON)
    lines = text.splitlines(keepends=True) if plain else _LINE.findall(text)
    if not lines or lines[-1][-1] in "\r\n":
        lines.append("")
    return lines


class Source:
    def __init__(self, text: str) -> None:
        self.lines = split_lines(text)
        self.size = len(text)

    @property
    def text(self) -> str:
        return "".join(self.lines)

    @property
    def end(self) -> Position:
        return Position(len(self.lines) - 1, len(self.lines[-1]))

    @property
    def newline(self) -> str:
        """The line end to use in inserted text: that of the first line."""
        return self.lines[0][len(self.line(0)) :] or "\n"

    def line(self, number: int) -> str:
        """One line without its end; empty outside the text."""
        return self.lines[number].rstrip("\r\n") if 0 <= number < len(self.lines) else ""

    def clamp(self, position: Position) -> Position:
        if position.line >= len(self.lines):
            return self.end
        line = max(position.line, 0)
        return Position(line, max(0, min(position.column, len(self.line(line)))))

    def slice(self, start: Position, end: Position) -> str:
        """The text between two positions, with LF for every line end."""
        if start.line == end.line:
            return self.line(start.line)[start.column : end.column]
        inner = map(self.line, range(start.line + 1, end.line))
        return "\n".join([self.line(start.line)[start.column :], *inner, self.line(end.line)[: end.column]])

    def replace(self, where: Range, text: str) -> LineChange:
        """Apply an edit, and name the lines that really differ."""
        start, end = sorted(map(self.clamp, where))
        lines, first, stop = self.lines, start.line, end.line + 1
        joined = lines[first][: start.column] + text + lines[end.line][end.column :]
        if first and joined.startswith("\n") and lines[first - 1].endswith("\r"):  # the two now form one CRLF
            first -= 1
            joined = lines[first] + joined
        new = split_lines(joined)
        if stop < len(lines):
            new.pop()
        self.size += len(joined) - sum(map(len, lines[first:stop]))
        head, tail, shared = 0, 0, min(len(new), stop - first)
        while head < shared and new[head] == lines[first + head]:
            head += 1
        while head + tail < shared and new[-1 - tail] == lines[stop - 1 - tail]:
            tail += 1
        lines[first + head : stop - tail] = new[head : len(new) - tail]
        return LineChange(first + head, stop - first - head - tail, len(new) - head - tail)

    def utf16_column(self, position: Position) -> int:
        line = self.lines[position.line] if position.line < len(self.lines) else ""
        if line.isascii():
            return position.column
        return len(line[: position.column].encode("utf-16-le", "surrogatepass")) // 2

    def from_utf16(self, line: int, units: int) -> Position:
        """The nearest position in the text. A column inside a surrogate pair moves to the pair's end."""
        text = self.line(line)
        if not text.isascii():
            prefix = text[:units].encode("utf-16-le", "surrogatepass")[: 2 * max(units, 0)]
            units = len(prefix.decode("utf-16-le", "surrogatepass"))
        return self.clamp(Position(line, units))


def apply_edits(text: str, edits: list[TextEdit]) -> str:
    """Apply edits that do not overlap and that all refer to `text`."""
    source = Source(text)
    for edit in reversed(sorted(edits, key=lambda edit: edit.range)):  # noqa: C413 (insertions at one place keep their order)
        source.replace(edit.range, edit.text)
    return source.text
