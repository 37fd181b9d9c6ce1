"""The outline, workspace symbols and folding."""

from __future__ import annotations

import heapq
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from lsprotocol import types as lsp

from spv_lsp.ide.folding import MOST_FOLDS, folds
from spv_lsp.ide.outline import Category, Entry, Form, flattened, outline, outline_in
from spv_lsp.ide.workspace_symbols import Symbol, matcher
from spv_lsp.server.client import Json
from spv_lsp.server.document import Document
from spv_lsp.server.encoded import Encoded, encode, encoded_list, moved
from spv_lsp.server.language_server import on_document, server
from spv_lsp.server.symbol_files import SymbolFiles

_MOST_MATCHES = 500
_KINDS = {  # only those of LSP's first version, which every client knows
    Category.DUMP: lsp.SymbolKind.File.value,
    Category.IDLE_DUMP: lsp.SymbolKind.File.value,
    Category.ERROR: lsp.SymbolKind.String.value,
    Category.MODULE: lsp.SymbolKind.Module.value,
    Category.FUNCTION: lsp.SymbolKind.Function.value,
    Category.VARIABLE: lsp.SymbolKind.Variable.value,
    Category.CONSTANT: lsp.SymbolKind.Constant.value,
    Category.ENTRY_POINT: lsp.SymbolKind.Interface.value,
    Category.TYPE_ALIAS: lsp.SymbolKind.Class.value,
    Category.ATTRIBUTE_ALIAS: lsp.SymbolKind.Property.value,
    Category.CONSTRUCT: lsp.SymbolKind.Namespace.value,
    Category.BLOCK: lsp.SymbolKind.Field.value,
}
_files = SymbolFiles()


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
@on_document
def document_symbols(document: Document, _params: lsp.DocumentSymbolParams) -> Encoded:
    takes_trees = document.client.supports("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport")
    form = Form("JSON", partial(_as_tree if takes_trees else _as_list, document), moved)
    return encoded_list(outline_in(form, document.analysis))


def _as_tree(document: Document, entry: Entry, _container: str) -> str:
    own: Json = {
        "name": entry.name,
        "detail": entry.detail,
        "kind": _KINDS[entry.category],
        "range": document.lsp_range(entry.range),
        "selectionRange": document.lsp_range(entry.selection),
    }
    if entry.category is Category.IDLE_DUMP:  # the one way in which LSP can dim an entry
        own["tags"] = [lsp.SymbolTag.Deprecated.value]
    return f'{encode(own)[:-1]},"children":{encoded_list(entry.children).text}}}'


def _as_list(document: Document, entry: Entry, container: str) -> str:
    return ",".join([encode(_flat(document, entry, container)), *entry.children])


def _flat(document: Document, entry: Entry, container: str) -> Json:
    location = document.lsp_location(entry.range)
    return {"name": entry.name, "kind": _KINDS[entry.category], "location": location, "containerName": container}


@server.feature(lsp.WORKSPACE_SYMBOL)
def workspace_symbols(params: lsp.WorkspaceSymbolParams) -> list[Json]:
    best = heapq.nsmallest(_MOST_MATCHES, _matches(params.query), key=lambda match: match[0])
    return [describe() for _, describe in best]


def _matches(query: str) -> Iterator[tuple[int, Callable[[], Json]]]:
    """Open documents come first, and stand in for their files."""
    rank_of = matcher(query)
    for document in server.workspace.documents.values():
        for entry, container in flattened(outline(document.analysis, control_flow=False)):
            is_symbol = entry.name.startswith("@") and entry.category is not Category.ENTRY_POINT
            if is_symbol and (rank := rank_of(entry.name)) is not None:
                yield rank, partial(_flat, document, entry._replace(range=entry.selection), container)
    _files.refresh(list(server.workspace.folders))
    opened = {os.path.normcase(document.path) for document in server.workspace.documents.values() if document.path}
    for path, symbols in _files.symbols.items():
        for symbol in () if os.path.normcase(path) in opened else symbols:
            if (rank := rank_of(symbol.name)) is not None:
                yield rank, partial(_on_disk, path, symbol)


def _on_disk(path: str, symbol: Symbol) -> Json:
    start, end = ({"line": line, "character": column} for line, column in symbol.range)
    location = {"uri": Path(path).absolute().as_uri(), "range": {"start": start, "end": end}}
    return {"name": symbol.name, "kind": _KINDS[symbol.category], "location": location}


@server.feature(lsp.TEXT_DOCUMENT_FOLDING_RANGE)
@on_document
def folding_ranges(document: Document, _params: lsp.FoldingRangeParams) -> list[Json]:
    limit = document.client.capability("textDocument.foldingRange.rangeLimit")
    return [
        {"startLine": fold.first, "endLine": fold.last, **({"kind": "comment"} if fold.is_comment else {})}
        for fold in folds(document.analysis, min(limit, MOST_FOLDS) if isinstance(limit, int) else MOST_FOLDS)
    ]
