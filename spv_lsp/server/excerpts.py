"""Answer a request from the chunks that it is about, while the rest of a long text is still being analysed.

Chunks have their own names, so hovering in the last dump of a log needs none of the others. An *excerpt* is a second,
small analysis of only those chunks. It is dropped when the text changes or the whole analysis ends. Only the release of
MLIR can differ between the two, so no excerpt serves a request that edits the text.
"""

from __future__ import annotations

from functools import cache, partial

from lsprotocol import types as lsp

from spv_lsp.analysis import Analysis
from spv_lsp.server.protocol import Message
from spv_lsp.syntax.split import is_marker

_FEWEST_LINES = 1000  # a shorter text is analysed before anyone waits
_AT_POSITION = {
    lsp.TEXT_DOCUMENT_COMPLETION,
    lsp.TEXT_DOCUMENT_DEFINITION,
    lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT,
    lsp.TEXT_DOCUMENT_HOVER,
    lsp.TEXT_DOCUMENT_REFERENCES,
    lsp.TEXT_DOCUMENT_SIGNATURE_HELP,
}
_IN_VIEW = {lsp.TEXT_DOCUMENT_INLAY_HINT, lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE}


class Excerpts:
    """Those of one version of a text."""

    def __init__(self, whole: Analysis) -> None:
        self._whole = whole
        self._chunks_around = cache(partial(_chunks_around, whole.source.lines))
        self._by_lines: dict[range, Analysis] = {}
        self.unfinished: list[Analysis] = []  # to be analysed before the rest of the text
        self.in_view: Analysis | None = None  # the one that served a request last

    def serve(self, request: Message) -> bool:
        """Whether `in_view` can answer a request now. If it could once it is analysed, that is begun."""
        asked = _lines_asked_for(request)
        if asked is None or (lines := self._chunks_around(asked)) is None:
            return False
        if lines not in self._by_lines:
            self._by_lines[lines] = self._whole.excerpt(lines)
            self.unfinished.append(self._by_lines[lines])
        excerpt = self._by_lines[lines]
        if excerpt in self.unfinished or not _is_whole(excerpt):
            return False
        self.in_view = excerpt
        return True

    def close(self) -> None:
        for excerpt in self._by_lines.values():
            excerpt.close()


def _lines_asked_for(request: Message) -> range | None:
    """None for a request that needs the whole text."""
    match request.params:
        case {"position": {"line": int(line)}} if request.method in _AT_POSITION:
            return range(line, line + 1)
        case {"range": {"start": {"line": int(first)}, "end": {"line": int(last)}}} if request.method in _IN_VIEW:
            return range(first, last + 1)
    return None


def _chunks_around(lines: list[str], asked: range) -> range | None:
    """The lines of the chunks that hold some lines. None if they are most of the text, and would save little."""
    reach = len(lines) // 2
    if len(lines) < _FEWEST_LINES or not 0 <= asked.start < min(asked.stop, len(lines)):
        return None
    above = range(asked.start, max(asked.start - reach, 0), -1)
    below = range(asked.stop, min(asked.stop + reach, len(lines)))
    first = next((number for number in above if "-----" in lines[number] and is_marker(lines[number])), 0)
    stop = next((number for number in below if "-----" in lines[number] and is_marker(lines[number])), len(lines))
    return range(first, stop) if stop - first <= reach else None


def _is_whole(excerpt: Analysis) -> bool:
    """A `// -----` line inside a module starts no chunk. An excerpt that is cut there has a brace too few."""
    return not any(boundary.brace_error for boundary in excerpt.document.skeleton)
