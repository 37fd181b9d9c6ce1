"""Rename, and the question that comes before it."""

from __future__ import annotations

from lsprotocol import types as lsp

from spv_lsp.ide.check_lines.navigation import prepare_check_rename, rename_with_checks
from spv_lsp.ide.rename import CannotRename, prepare_rename
from spv_lsp.server.client import Declined, Json
from spv_lsp.server.document import Document
from spv_lsp.server.language_server import on_document, server


@server.feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
@on_document
def prepare(document: Document, params: lsp.PrepareRenameParams) -> Json | None:
    position = document.position(params.position)
    where = prepare_check_rename(document.analysis, position) or prepare_rename(document.analysis, position)
    if where is None:
        return None
    return {"range": document.lsp_range(where), "placeholder": document.analysis.source.slice(*where)}


@server.feature(lsp.TEXT_DOCUMENT_RENAME)
@on_document
def rename_at(document: Document, params: lsp.RenameParams) -> Json:
    try:
        edits = rename_with_checks(document.analysis, document.position(params.position), params.new_name)
    except CannotRename as reason:
        raise Declined(str(reason)) from None
    return document.lsp_workspace_edit(edits)
