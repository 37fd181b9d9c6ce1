"""Formatting. The editor's tab size is ignored: there is one style, that of mlir-opt."""

from __future__ import annotations

from lsprotocol import types as lsp

from spv_lsp.ide.formatting import CannotFormat, format_edits
from spv_lsp.ide.spacing import layout
from spv_lsp.server.client import Json
from spv_lsp.server.document import Document
from spv_lsp.server.language_server import on_document, server
from spv_lsp.text.source import Range

NOT_FORMATTED = "spv-lsp/notFormatted"


@server.feature(lsp.TEXT_DOCUMENT_FORMATTING)
@on_document
def format_document(document: Document, _params: lsp.DocumentFormattingParams) -> list[Json]:
    return _edits(document, None)


@server.feature(lsp.TEXT_DOCUMENT_RANGE_FORMATTING)
@on_document
def format_range(document: Document, params: lsp.DocumentRangeFormattingParams) -> list[Json]:
    return _edits(document, document.range(params.range))


def _edits(document: Document, where: Range | None) -> list[Json]:
    try:
        edits = format_edits(document.analysis, where)
    except CannotFormat as reason:  # not an error, which would make some editors give up a save that formats
        _explain(document, f"cannot format this file: {reason}")
        return []
    if not edits and where is None:
        statements = list(document.analysis.document.statements())
        unreadable = {parsed for parsed in {statement.parsed for statement in statements} if layout(parsed) is None}
        broken = next(statement for statement in statements if statement.parsed in unreadable) if unreadable else None
        if broken:
            _explain(document, f"the statement at line {broken.line + 1} has an error, so it is left as it is")
        else:
            _explain(document, "this file is formatted already", is_fault=False)
    return [document.lsp_edit(edit) for edit in edits]


def _explain(document: Document, reason: str, is_fault: bool = True) -> None:
    client, message = document.client, f"spv-lsp: {reason}"
    if client.takes(NOT_FORMATTED):
        client.notify(NOT_FORMATTED, {"uri": document.uri, "message": message, "isFault": is_fault})
    elif is_fault:
        client.show_message(message)
