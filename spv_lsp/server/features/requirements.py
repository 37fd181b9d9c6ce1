"""The minimal triple, as a code lens, a command and a report; and the target at the cursor."""

from __future__ import annotations

from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams

from spv_lsp.ide.requirements import as_json, as_text, module_at, modules_of, requirements_of
from spv_lsp.ide.status import status_at
from spv_lsp.server.connection import Json
from spv_lsp.server.document import Document
from spv_lsp.server.params import position as read_position
from spv_lsp.server.registry import Refusal, command, document_request
from spv_lsp.server.workspace import Workspace
from spv_lsp.targets.requirements import spell
from spv_lsp.text.source import Position

WRITE_REQUIRES = "spv-lsp.writeRequires"


def _position(document: Document, given: object) -> Position:
    try:
        return document.position(read_position(given))
    except (TypeError, KeyError, ValueError, OverflowError):
        raise JsonRpcInvalidParams("invalid params: a position needs a 'line' and a 'character'") from None


@document_request(lsp.TEXT_DOCUMENT_CODE_LENS, codeLensProvider={"resolveProvider": False})
def code_lenses(document: Document, _params: lsp.CodeLensParams) -> list[Json]:
    lenses = []
    for module in modules_of(document.analysis):
        found, where = requirements_of(document.analysis, module), document.lsp_range(module.range())
        triple = ", ".join(
            [f"SPIR-V {spell(found.triple.version)}", *found.triple.capabilities, *found.triple.extensions]
        )
        if not found.is_complete:
            title = f"Needs at least {triple}"
        else:
            title = f"Needs {triple} ({'write as requires' if found.fix() else 'as written'})"
        action = {"title": title, "command": WRITE_REQUIRES, "arguments": [document.uri, where["start"]]}
        lenses.append({"range": where, "command": action})
    return lenses


@command(WRITE_REQUIRES)
def write_requires(workspace: Workspace, arguments: list[Any]) -> None:
    """The arguments are a document's URI and a position in one of its modules."""
    if len(arguments) != 2 or not isinstance(arguments[0], str):
        raise JsonRpcInvalidParams(f"invalid params: {WRITE_REQUIRES} takes a document's URI and a position")
    document = workspace.documents.get(arguments[0])
    if document is None:
        raise Refusal("the document is not open")
    module = module_at(document.analysis, _position(document, arguments[1]))
    if module is None:
        raise Refusal("there is no spirv.module here")
    found = requirements_of(document.analysis, module)
    if not found.is_complete:
        raise Refusal("an error hides what some ops of this module need; mend it first")
    if fix := found.fix():
        workspace.apply_edit(fix.title, document.lsp_workspace_edit(fix.edits))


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
