"""The code lenses above each module, and their commands: write the minimal triple, and show the devices."""

from __future__ import annotations

from textwrap import dedent
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams

from spv_lsp.fixes.minimal_triple import minimal_triple_fix
from spv_lsp.ir.nodes import Statement
from spv_lsp.reports.devices import device_reports, module_around, report_as_json, table_lines
from spv_lsp.reports.minimal_triple import module_at, modules_of, requirements_of, target_scope_at
from spv_lsp.server.capabilities import SHOW_DEVICES, WRITE_REQUIRES
from spv_lsp.server.connection import Json
from spv_lsp.server.document import Document
from spv_lsp.server.params import Place, checked_position
from spv_lsp.server.registry import Refusal, command, document_request
from spv_lsp.server.workspace import Workspace
from spv_lsp.targets.requirement import spell
from spv_lsp.text.source import Position


@document_request(lsp.TEXT_DOCUMENT_CODE_LENS)
def code_lenses(document: Document, _params: lsp.CodeLensParams) -> list[Json]:
    lenses, modules = [], modules_of(document.analysis)
    for index, module in enumerate(modules):
        where = document.lsp_range(module.range())
        origin = {"version": document.version, "module": index, "modules": len(modules)}
        arguments = [document.uri, where["start"], origin]
        lenses.append({"range": where, "command": _needs(document, module, arguments)})
    for module, report in device_reports(document.analysis).items():
        where = document.lsp_range(module.range())
        origin = {"version": document.version}
        action = {"title": report.summary, "command": SHOW_DEVICES, "arguments": [document.uri, where["start"], origin]}
        lenses.append({"range": where, "command": action})
    return lenses


def _needs(document: Document, module: Statement, arguments: list[object]) -> Json:
    found = requirements_of(document.analysis, module)
    triple = ", ".join([f"SPIR-V {spell(found.triple.version)}", *found.triple.capabilities, *found.triple.extensions])
    title = f"Needs {triple}" if found.is_complete else f"Needs at least {triple}"
    if not document.client.applies_edits:
        return {"title": title, "command": ""}  # editors show a lens without a command as plain text
    if found.is_complete:
        title += " (write as requires)" if found.fix() else " (as written)"
    return {"title": title, "command": WRITE_REQUIRES, "arguments": arguments}


def _clicked(workspace: Workspace, name: str, arguments: list[Any]) -> tuple[Document, Position | None, Json]:
    """The arguments of a lens's command are a URI, a position, and optionally the lens's origin.

    The position follows the edits since then, and is None if one of them has replaced it.
    """
    padded: list[Any] = [*arguments, {}, {}, {}]
    uri, given, origin = padded[:3]
    if len(arguments) not in (2, 3) or not isinstance(uri, str) or not isinstance(origin, dict):
        raise JsonRpcInvalidParams(f"invalid params: {name} takes a document's URI and a position")
    document = workspace.documents.get(uri)
    if document is None:
        raise Refusal("the document is not open")
    position: Place | None = checked_position(given)
    if position and origin.get("version", document.version) != document.version:
        position = document.recent_edits.follow(position, origin["version"])
    return document, document.position(position) if position else None, origin


def clicked_module(workspace: Workspace, name: str, arguments: list[Any]) -> tuple[Document, Statement]:
    document, position, origin = _clicked(workspace, name, arguments)
    if position and (module := module_at(document.analysis, position)):
        return document, module
    if origin.get("version", document.version) == document.version:
        raise Refusal("there is no spirv.module here")
    # The module's first line was replaced, as by an editor that sends whole lines or the whole text.
    modules = modules_of(document.analysis)
    if origin.get("modules") != len(modules) or origin.get("module") not in range(len(modules)):
        raise Refusal("the module of that lens has been replaced or removed")
    return document, modules[int(origin["module"])]


@command(WRITE_REQUIRES)
def write_requires(workspace: Workspace, arguments: list[Any]) -> None:
    document, module = clicked_module(workspace, WRITE_REQUIRES, arguments)
    if not document.client.applies_edits:
        raise Refusal("this editor takes no edits from a command; use the code action on the module's first line")
    found = requirements_of(document.analysis, module)
    if not found.is_complete:
        raise Refusal("an error hides what some ops of this module need; mend it first")
    if fix := minimal_triple_fix(document.analysis, found):
        document.apply(fix.title, [document.lsp_edit(edit) for edit in fix.edits])
    elif found.fix():
        message = "spv-lsp: 'requires' stays as it is, since a lower version has stricter rules that this module breaks"
        document.client.show_message(message, lsp.MessageType.Info.value)


@command(SHOW_DEVICES)
def show_devices(workspace: Workspace, arguments: list[Any]) -> Json:
    """LSP has no way to open a table, so it goes in a message. An editor's plugin can show the result instead."""
    document, position, _ = _clicked(workspace, SHOW_DEVICES, arguments)
    reports = device_reports(document.analysis)
    module = module_around(target_scope_at(document.analysis, position)) if position else None
    if not reports:
        raise Refusal("there is no module to hold against devices, or no device; see the setting 'devices'")
    shown = [reports[module]] if module and module in reports else reports.values()
    tables = ((report.module.line + 1, dedent("\n".join(table_lines(report_as_json(report))))) for report in shown)
    text = "\n\n".join(f"The module at line {line} {table}" for line, table in tables)
    workspace.client.show_message(text, lsp.MessageType.Info.value)
    return {"text": text}
