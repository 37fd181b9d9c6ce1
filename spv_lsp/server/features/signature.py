"""textDocument/signatureHelp."""

from __future__ import annotations

from lsprotocol import types as lsp

from spv_lsp.ide.signature import signature_help
from spv_lsp.server.client import Json
from spv_lsp.server.document import Document
from spv_lsp.server.language_server import on_document, server

_TRIGGERS = lsp.SignatureHelpOptions(trigger_characters=[" ", ",", "("], retrigger_characters=[":", "<", "["])
_OFFSETS = "textDocument.signatureHelp.signatureInformation.parameterInformation.labelOffsetSupport"


@server.feature(lsp.TEXT_DOCUMENT_SIGNATURE_HELP, _TRIGGERS)
@on_document
def answer_signature_help(document: Document, params: lsp.SignatureHelpParams) -> Json | None:
    found = signature_help(document.analysis, document.position(params.position))
    if found is None:
        return None
    has_offsets = document.client.supports(_OFFSETS)
    parameters = [
        {"label": [start, end] if has_offsets else found.label[start:end], "documentation": description}
        for start, end, description in found.parameters
    ]
    signature = {"label": found.label, "documentation": found.summary, "parameters": parameters}
    return {"signatures": [signature], "activeSignature": 0, "activeParameter": found.active or 0}
