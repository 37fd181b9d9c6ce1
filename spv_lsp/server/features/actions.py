"""Code actions: the fixes of every diagnostic, mending all triples, and writing the minimal one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams

from spv_lsp.server.client import Declined, Json
from spv_lsp.server.document import Document
from spv_lsp.server.language_server import on_document, server
from spv_lsp.text.diagnostic import Diagnostic, Fix
from spv_lsp.text.source import Position, Range

QUICK_FIX, FIX_ALL, REWRITE = "quickfix", "source.fixAll.spv-lsp", "refactor.rewrite"
APPLY_FIX = "spv-lsp.applyFix"
_MOST_DIAGNOSTICS = 50  # a selection can span the whole file
_MOST_LINES_TRIED = 1000  # trying a version analyses the file again, at every move of the cursor

Action = tuple[str, Fix, Diagnostic | None]


@server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([QUICK_FIX, FIX_ALL, REWRITE]))
@on_document
def code_actions(document: Document, params: lsp.CodeActionParams) -> list[Json]:
    only = params.context.only

    def is_wanted(kind: str) -> bool:
        return not only or any(kind == one or kind.startswith(f"{_text(one)}.") for one in only)

    where = document.range(params.range)
    actions = list(_quick_fixes(document, where, params.context)) if is_wanted(QUICK_FIX) else []
    if only and is_wanted(FIX_ALL):  # editors ask for it by name, on save or from their list of source actions
        actions += _fix_all(document)
    if is_wanted(REWRITE):
        actions += _rewrites(document, where.start)
    if document.client.takes_action_literals:
        return _as_literals(document, actions)
    return _as_commands(document, actions) if document.client.applies_edits else []


def _as_commands(document: Document, actions: list[Action]) -> list[Json]:
    distinct: dict[object, Json] = {}
    for _, fix, _ in actions:
        arguments = [document.uri, document.version, fix.title, [document.lsp_edit(edit) for edit in fix.edits]]
        distinct.setdefault(fix.edits, {"title": fix.title, "command": APPLY_FIX, "arguments": arguments})
    return list(distinct.values())


@server.command(APPLY_FIX)
def apply_fix(*arguments: Any) -> None:
    match arguments:
        case [str(uri), version, str(title), list(edits)]:
            document = server.workspace.documents.get(uri)
            if document is None or document.version != version:
                raise Declined("the text has changed since this fix was offered; ask for the fixes again")
            if not document.client.applies_edits:
                raise Declined("this editor takes no edits from a command")
            document.apply(title, edits)
        case _:
            raise JsonRpcInvalidParams(f"invalid params: {APPLY_FIX} takes a URI, a version, a title and edits")


def _as_literals(document: Document, actions: list[Action]) -> list[Json]:
    distinct: dict[object, Json] = {}
    for kind, fix, diagnostic in actions:
        action = distinct.setdefault((kind, fix.edits), {"title": fix.title, "kind": kind})
        action["edit"] = document.lsp_workspace_edit(fix.edits)
        if diagnostic:
            action.setdefault("diagnostics", []).append(document.lsp_diagnostic(diagnostic))
        if fix.preferred:
            action["isPreferred"] = True
    return list(distinct.values())


def _text(kind: lsp.CodeActionKind | str) -> str:
    return kind.value if isinstance(kind, lsp.CodeActionKind) else kind


def _quick_fixes(document: Document, where: Range, context: lsp.CodeActionContext) -> Iterator[Action]:
    analysis = document.analysis
    named = {(one.code, document.range(one.range)) for one in context.diagnostics}
    here = [
        one
        for one in analysis.diagnostics()
        if (one.code, one.range) in named or (one.range.start <= where.end and where.start <= one.range.end)
    ]
    if not here:
        return
    from spv_lsp.fixes.fixer import Fixer

    here = sorted(here, key=lambda one: (one.code, one.range) not in named)[:_MOST_DIAGNOSTICS]
    yield from ((QUICK_FIX, fix, diagnostic) for fix, diagnostic in Fixer(analysis).quick_fixes(here))


def _fix_all(document: Document) -> Iterator[Action]:
    from spv_lsp.fixes.bulk import fix_all

    if edits := fix_all(document.analysis):
        yield FIX_ALL, Fix("Apply all safe fixes", tuple(edits)), None


def _rewrites(document: Document, position: Position) -> Iterator[Action]:
    """Only in a module's head: editors ask at every move of the cursor, and show a light bulb for any answer."""
    found = document.analysis.document.locate(position)
    if found and found[0].live and found[0].parsed.is_spirv and found[0].parsed.key == "module":
        from spv_lsp.fixes.minimal_triple import minimal_triple_fix
        from spv_lsp.reports.minimal_triple import requirements_of

        analysis = document.analysis
        may_try = len(analysis.source.lines) <= _MOST_LINES_TRIED
        if found[0].regions and (fix := minimal_triple_fix(analysis, requirements_of(analysis, found[0]), may_try)):
            yield REWRITE, fix, None
    if found and found[0].live and document.analysis.devices:
        from spv_lsp.fixes.device_target import device_target_fixes

        yield from ((REWRITE, fix, None) for fix in device_target_fixes(document.analysis, found[0]))
