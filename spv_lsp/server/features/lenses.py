"""The code lenses above each module, and their commands: write the minimal triple, and show the devices."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from textwrap import dedent
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams

from spv_lsp.fixes.minimal_triple import minimal_triple_fix
from spv_lsp.ir.nodes import Statement
from spv_lsp.reports.devices import device_reports, module_around, report_as_json, reported_modules, table_lines
from spv_lsp.reports.minimal_triple import module_at, modules_of, requirements_of, target_scope_at
from spv_lsp.server.client import Declined, Json
from spv_lsp.server.document import Document
from spv_lsp.server.encoded import Encoded, encode, encoded_list
from spv_lsp.server.language_server import on_document, server
from spv_lsp.server.params import Place, place
from spv_lsp.targets.requirement import spell
from spv_lsp.text.source import Position

SHOW_DEVICES, WRITE_REQUIRES = "spv-lsp.showDevices", "spv-lsp.writeRequires"
_Provider = Callable[[Document], Iterable[str]]
_providers: list[_Provider] = []


@server.feature(lsp.TEXT_DOCUMENT_CODE_LENS)
@on_document
def code_lenses(document: Document, _params: lsp.CodeLensParams) -> Encoded:
    lenses = encoded_list([each for provider in _providers for each in provider(document)])
    return Encoded(lenses.text.replace('{"version":null', f'{{"version":{encode(document.version)}'))


def lens_provider(provider: _Provider) -> _Provider:
    """Register a function that gives lenses. Editors ask after every edit, so keep titles in `analysis.memos`."""
    _providers.append(provider)
    return provider


def lens(document: Document, statement: Statement, title: str, command: str, **origin: object) -> str:
    """A lens above a statement, as JSON without the version. Its command can give its arguments to `clicked`."""
    memo, inputs = document.analysis.memos[statement], (title, origin, statement.line)
    kept: tuple[object, str] | None = memo.get((lens, command))
    if kept is None or kept[0] != inputs:
        where = document.lsp_range(statement.range())
        arguments = [document.uri, where["start"], {"version": None, **origin}]
        action = {"title": title, "command": command, **({"arguments": arguments} if command else {})}
        kept = memo[lens, command] = inputs, encode({"range": where, "command": action})
    return kept[1]


@lens_provider
def _requirement_lenses(document: Document) -> Iterator[str]:
    modules = modules_of(document.analysis)
    command = WRITE_REQUIRES if document.client.applies_edits else ""  # without one, a lens is plain text
    for index, module in enumerate(modules):
        memo = document.analysis.memos[module]
        if _requirement_title not in memo:
            memo[_requirement_title] = _requirement_title(document, module)
        yield lens(document, module, memo[_requirement_title], command, module=index, modules=len(modules))


@lens_provider
def _device_lenses(document: Document) -> Iterator[str]:
    analysis = document.analysis
    modules, memos, far = reported_modules(analysis), analysis.memos, analysis.checker.far_finding_lists()
    stale = [module for module in modules if memos[module].get(_device_lenses, [None])[0] != far]
    reports = device_reports(analysis, stale[0] if len(stale) == 1 else None) if stale else {}
    for module, report in reports.items():
        memos[module][_device_lenses] = far, report.summary
    for module in modules:
        yield lens(document, module, memos[module][_device_lenses][1], SHOW_DEVICES)


def _requirement_title(document: Document, module: Statement) -> str:
    found = requirements_of(document.analysis, module)
    triple = ", ".join([f"SPIR-V {spell(found.triple.version)}", *found.triple.capabilities, *found.triple.extensions])
    title = f"Needs {triple}" if found.is_complete else f"Needs at least {triple}"
    if found.is_complete and document.client.applies_edits:
        title += " (write as requires)" if found.fix() else " (as written)"
    return title


def clicked(name: str, arguments: Sequence[Any]) -> tuple[Document, Position | None, Json]:
    """The arguments of a lens's command are a URI, a position, and optionally the lens's origin.

    The position follows the edits since then, and is None if one of them has replaced it.
    """
    padded: list[Any] = [*arguments, {}, {}, {}]
    uri, given, origin = padded[:3]
    if len(arguments) not in (2, 3) or not isinstance(uri, str) or not isinstance(origin, dict):
        raise JsonRpcInvalidParams(f"invalid params: {name} takes a document's URI and a position")
    document = server.workspace.documents.get(uri)
    if document is None:
        raise Declined("the document is not open")
    position: Place | None = place(given)
    if position and origin.get("version", document.version) != document.version:
        position = document.recent_edits.follow(position, origin["version"])
    return document, document.position(position) if position else None, origin


def clicked_module(name: str, arguments: Sequence[Any]) -> tuple[Document, Statement]:
    document, position, origin = clicked(name, arguments)
    if position and (module := module_at(document.analysis, position)):
        return document, module
    if origin.get("version", document.version) == document.version:
        raise Declined("there is no spirv.module here")
    # The module's first line was replaced, as by an editor that sends whole lines or the whole text.
    modules = modules_of(document.analysis)
    if origin.get("modules") != len(modules) or origin.get("module") not in range(len(modules)):
        raise Declined("the module of that lens has been replaced or removed")
    return document, modules[int(origin["module"])]


@server.command(WRITE_REQUIRES)
def write_requires(*arguments: Any) -> None:
    document, module = clicked_module(WRITE_REQUIRES, arguments)
    if not document.client.applies_edits:
        raise Declined("this editor takes no edits from a command; use the code action on the module's first line")
    found = requirements_of(document.analysis, module)
    if not found.is_complete:
        raise Declined("an error hides what some ops of this module need; mend it first")
    if fix := minimal_triple_fix(document.analysis, found):
        document.apply(fix.title, [document.lsp_edit(edit) for edit in fix.edits])
    elif found.fix():
        message = "spv-lsp: 'requires' stays as it is, since a lower version has stricter rules that this module breaks"
        document.client.show_message(message, lsp.MessageType.Info)


@server.command(SHOW_DEVICES)
def show_devices(*arguments: Any) -> Json:
    """LSP has no way to open a table, so it goes in a message. An editor's plugin can show the result instead."""
    document, position, _ = clicked(SHOW_DEVICES, arguments)
    reports = device_reports(document.analysis)
    module = module_around(target_scope_at(document.analysis, position)) if position else None
    if not reports:
        raise Declined("there is no module to hold against devices, or no device; see the setting 'devices'")
    shown = [reports[module]] if module and module in reports else reports.values()
    tables = ((report.module.line + 1, dedent("\n".join(table_lines(report_as_json(report))))) for report in shown)
    text = "\n\n".join(f"The module at line {line} {table}" for line, table in tables)
    server.workspace.client.show_message(text, lsp.MessageType.Info)
    return {"text": text}
