"""Inlay hints and semantic tokens. Editors ask for both at every keystroke, so neither covers a huge file at once."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from weakref import WeakKeyDictionary

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from spv_lsp.ide.check_lines.tokens import with_check_tokens
from spv_lsp.ide.inlay_hints import inlay_hints
from spv_lsp.ide.semantic_tokens import Row, Run, semantic_tokens
from spv_lsp.ide.token_classes import Class, Modifier
from spv_lsp.server.client import Json
from spv_lsp.server.document import Document
from spv_lsp.server.language_server import on_document, server
from spv_lsp.text.source import Position
from spv_lsp.text.spelling import shortened

MOST_LINES = 3000
_on_screen: WeakKeyDictionary[Document, int] = WeakKeyDictionary()  # the middle of the last small range asked for


class _AskByRange(JsonRpcException):
    """An empty answer would tell VS Code that there are no tokens, and it would stop asking for ranges."""

    CODE = lsp.LSPErrorCodes.ServerCancelled.value


def _names(members: Iterable[Enum]) -> list[str]:
    """In camel case, as the legend has them."""
    return [member.name[0].lower() + member.name.title().replace("_", "")[1:] for member in members]


def _lines(document: Document, where: lsp.Range | None) -> tuple[int, int]:
    """The first and last line of a range, or of its part nearest to the screen. Neovim asks for all hints."""
    last = len(document.analysis.source.lines) - 1
    first, last = (position.line for position in document.range(where)) if where else (0, last)
    if where and last - first <= MOST_LINES:
        _on_screen[document] = (first + last) // 2
    first = max(first, min(_on_screen.get(document, 0) - MOST_LINES // 2, last - MOST_LINES))
    return first, min(last, first + MOST_LINES)


@server.feature(lsp.TEXT_DOCUMENT_INLAY_HINT)
@on_document
def hints(document: Document, params: lsp.InlayHintParams) -> list[Json]:
    found, asked = [], document.range(params.range)
    for position, text in inlay_hints(document.analysis, *_lines(document, params.range)):
        if asked.start <= position <= asked.end:
            label = shortened(text)
            hint = {"position": document.lsp_position(position), "label": f": {label}", "kind": 1}
            found.append(hint if label == text else {**hint, "tooltip": text})
    return found


@server.feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, lsp.SemanticTokensLegend(_names(Class), _names(Modifier)))
@on_document
def all_tokens(document: Document, _params: lsp.SemanticTokensParams) -> Json | None:
    is_huge = len(document.analysis.source.lines) > MOST_LINES + 1
    if is_huge and document.client.supports("textDocument.semanticTokens.requests.range"):
        if not document.client.supports("textDocument.semanticTokens.serverCancelSupport"):
            return None  # Neovim would log the error at every edit, and goes on asking by range after a null
        raise _AskByRange(f"above {MOST_LINES:,} lines, semantic tokens are served by range")
    return _encoded(document, *_lines(document, None))


@server.feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE)
@on_document
def tokens_in_range(document: Document, params: lsp.SemanticTokensRangeParams) -> Json:
    first, last = _lines(document, params.range)
    ends_before_last = last > first and document.range(params.range).end == (last, 0)
    return _encoded(document, first, last - ends_before_last)


def _encoded(document: Document, first: int, last: int) -> Json:
    """Five numbers for each token, with its place relative to the token before."""
    lines = document.analysis.source.lines
    data: list[int] = []
    tails: dict[Row, list[int]] = {}
    previous_line = previous_column = 0
    runs = semantic_tokens(document.analysis, first, last)
    for run in with_check_tokens(runs, document.analysis, first, last):
        line, column, row = run if lines[run.line].isascii() else _in_utf16(document, run)
        tail = tails.get(row) or tails.setdefault(row, _relative(row))
        data += line - previous_line, column + row[0][0] - (previous_column if line == previous_line else 0)
        data += tail
        previous_line, previous_column = line, column + row[-1][0]
    return {"data": data}


def _relative(row: Row) -> list[int]:
    """All but the first two numbers, which depend on what comes before the row."""
    pairs = zip([row[0], *row], row, strict=False)
    return [number for before, (column, *rest) in pairs for number in (0, column - before[0], *rest)][2:]


def _in_utf16(document: Document, run: Run) -> Run:
    def units(column: int) -> int:
        return document.analysis.source.utf16_column(Position(run.line, run.column + column))

    row = tuple((units(at), units(at + length) - units(at), kind, more) for at, length, kind, more in run.row)
    return Run(run.line, 0, row)
