"""The texts that the editor opens, changes and closes, and the diagnostics that it pulls for them."""

from __future__ import annotations

from lsprotocol import types as lsp

from spv_lsp.server.client import Json
from spv_lsp.server.document import SOURCE
from spv_lsp.server.language_server import server
from spv_lsp.server.params import Change, Extent, place, string

_PULL = lsp.DiagnosticOptions(identifier=SOURCE, inter_file_dependencies=False, workspace_diagnostics=False)


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def did_open(params: Json) -> None:
    item = params["textDocument"]
    server.analyser.open(string(item["uri"]), item.get("version"), string(item["text"]))


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def did_change(params: Json) -> None:
    item = params["textDocument"]
    if document := server.workspace.documents.get(item["uri"]):
        server.analyser.change(document, item.get("version"), [_change(each) for each in params["contentChanges"]])


def _change(change: Json) -> Change:
    where = change.get("range")
    return Extent(place(where["start"]), place(where["end"])) if where else None, string(change["text"])


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def did_close(params: lsp.DidCloseTextDocumentParams) -> None:
    if params.text_document.uri in server.workspace.documents:
        server.analyser.close(params.text_document.uri)


@server.feature(lsp.TEXT_DOCUMENT_DIAGNOSTIC, _PULL)
def pull_diagnostics(params: lsp.DocumentDiagnosticParams) -> Json:
    return {"kind": "full", "items": server.analyser.diagnostics(params.text_document.uri)}
