"""textDocument/hover."""

from __future__ import annotations

from lsprotocol import types as lsp

from spv_lsp.ide.check_lines.hover import check_hover
from spv_lsp.ide.check_lines.site import check_site
from spv_lsp.ide.hover.words import hover
from spv_lsp.server.client import Json
from spv_lsp.server.document import Document
from spv_lsp.server.language_server import on_document, server


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
@on_document
def answer_hover(document: Document, params: lsp.HoverParams) -> Json | None:
    markdown = document.client.supports("textDocument.hover.contentFormat", "markdown")
    position = document.position(params.position)
    site = check_site(document.analysis, position)
    found = (site and check_hover(site, markdown)) or hover(document.analysis, position, markdown)
    if found is None:
        return None
    contents = {"kind": "markdown" if markdown else "plaintext", "value": found.text}
    return {"contents": contents, "range": document.lsp_range(found.range)}
