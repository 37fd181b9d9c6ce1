"""The last changes to a document, to find what a position in an earlier version has become.

A code lens stays on the screen while the user types, so its command can name a place that has moved since.
"""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

from spv_lsp.server.params import Change, Extent, Place
from spv_lsp.text.source import split_lines

_MOST_EDITS = 1000


class _Edit(NamedTuple):
    version: int | None  # of the text that it was applied to
    start: Place
    end: Place
    new_end: Place  # of the text that it put there


class RecentEdits:
    def __init__(self) -> None:
        self._edits: deque[_Edit] = deque()

    def record(self, version: int | None, changes: list[Change]) -> None:
        """Note the changes that lead from `version` to the next."""
        edits = [_edit(version, where, text) for where, text in changes if where]
        if len(edits) < len(changes):  # the whole text was replaced
            self._edits.clear()
            return
        self._edits += edits
        while len(self._edits) > _MOST_EDITS:
            oldest = self._edits[0].version
            while self._edits and self._edits[0].version == oldest:  # half of a version's changes would mislead
                self._edits.popleft()

    def follow(self, position: Place, version: object) -> Place | None:
        """Where the character at a position of an earlier version is now. None if it was replaced, or too long ago."""
        line, column = position.line, position.character
        is_known = False
        for edit in self._edits:
            is_known = is_known or edit.version == version
            if not is_known or (line, column) < edit.start:
                continue
            if (line, column) < edit.end:
                return None
            if line == edit.end[0]:
                column += edit.new_end[1] - edit.end[1]
            line += edit.new_end[0] - edit.end[0]
        return Place(line, column) if is_known else None


def _edit(version: int | None, where: Extent, text: str) -> _Edit:
    start, end = sorted(where)
    lines = split_lines(text)
    width = len(lines[-1].encode("utf-16-le", "surrogatepass")) // 2
    return _Edit(version, start, end, Place(start[0] + len(lines) - 1, width + (start[1] if len(lines) == 1 else 0)))
