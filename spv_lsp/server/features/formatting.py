"""Formatting. The editor's tab size is ignored: there is one style, that of mlir-opt."""

from __future__ import annotations

from lsprotocol import types as lsp

from spv_lsp.ide.formatting import CannotFormat, format_edits
from spv_lsp.server.connection import Json
from spv_lsp.server.document import Document
from spv_lsp.server.registry import document_request
from spv_lsp.text.source import Range


@document_request(lsp.TEXT_DOCUMENT_FORMATTING, documentFormattingProvider=True)
def format_document(document: Document, _params: lsp.DocumentFormattingParams) -> list[Json]:
    return _edits(document, None)


@document_request(lsp.TEXT_DOCUMENT_RANGE_FORMATTING, documentRangeFormattingProvider=True)
def format_range(document: Document, params: lsp.DocumentRangeFormattingParams) -> list[Json]:
    return _edits(document, document.range(params.range))


def _edits(document: Document, where: Range | None) -> list[Json]:
    try:
        return [document.lsp_edit(edit) for edit in format_edits(document.analysis, where)]
    except CannotFormat:  # a diagnostic shows the cause already, and format-on-save must not raise a dialog
        return []
