"""Links from the messages in a compiler's log to the places that they name."""

from __future__ import annotations

from functools import cache, partial
from itertools import islice

from lsprotocol import types as lsp

from spv_lsp.ide.locations import find_file, find_links
from spv_lsp.server.client import Json
from spv_lsp.server.document import Document
from spv_lsp.server.language_server import on_document, server

_MOST_LINKS = 2000


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_LINK)
@on_document
def document_links(document: Document, _params: lsp.DocumentLinkParams) -> list[Json]:
    """LSP has no place for a position in a link. VS Code reads one from the fragment, as in `k.mlir#L2,3`."""
    path_of = cache(partial(find_file, document=document.path))
    return [
        {"range": document.lsp_range(where), "target": f"{path.as_uri()}#L{line + 1},{column + 1}"}
        for where, (file, (line, column)) in islice(find_links(document.analysis), _MOST_LINKS)
        if (path := path_of(file))
    ]
