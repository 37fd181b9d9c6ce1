"""Our own requests: the report on a module's requirements, and the target at the cursor."""

from __future__ import annotations

from spv_lsp.ide.requirements import as_json, as_text, module_at, modules_of, requirements_of
from spv_lsp.ide.status import status_at
from spv_lsp.server.connection import Json
from spv_lsp.server.document import Document
from spv_lsp.server.params import checked_position
from spv_lsp.server.registry import document_request
from spv_lsp.text.source import Position


def _position(document: Document, given: object) -> Position:
    return document.position(checked_position(given))


@document_request("spv-lsp/requirements")
def requirements(document: Document, params: Json) -> Json:
    """Of the module at the position; of all modules if there is none."""
    analysis = document.analysis
    here = module_at(analysis, _position(document, params["position"])) if params.get("position") else None
    modules = [as_json(requirements_of(analysis, module)) for module in ([here] if here else modules_of(analysis))]
    name = document.path.name if document.path else document.uri
    return {"text": "\n\n".join(as_text(module, name) for module in modules), "modules": modules}


@document_request("spv-lsp/status")
def status(document: Document, params: Json) -> Json:
    analysis = document.analysis
    found = status_at(analysis, _position(document, params.get("position")))
    target = found and {
        "label": found.label,
        "detail": found.detail,
        "range": document.lsp_range(found.range) if found.range else None,
    }
    is_pinned = bool(analysis.options.release or analysis.options.dialect)
    return {"release": analysis.release, "pinned": is_pinned, "target": target}
