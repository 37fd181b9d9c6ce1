"""What the server offers to a client. It says so before it has loaded any feature."""

from __future__ import annotations

from enum import Enum

from spv_lsp.ide.token_classes import Class, Modifier
from spv_lsp.server.client import Client
from spv_lsp.server.connection import Json
from spv_lsp.server.document import SOURCE

QUICK_FIX, FIX_ALL, REWRITE = "quickfix", "source.fixAll.spv-lsp", "refactor.rewrite"
APPLY_FIX, SHOW_DEVICES, WRITE_REQUIRES = "spv-lsp.applyFix", "spv-lsp.showDevices", "spv-lsp.writeRequires"
ACTION_LITERALS = "textDocument.codeAction.codeActionLiteralSupport"
_INCREMENTAL = 2


def offered_to(client: Client) -> Json:
    # A client without code action literals takes only commands, and a command can edit only through `applyEdit`.
    kinds = {"codeActionKinds": [QUICK_FIX, FIX_ALL, REWRITE]}
    legend = {"tokenTypes": list(map(_camel_case, Class)), "tokenModifiers": list(map(_camel_case, Modifier))}
    pull = {"identifier": SOURCE, "interFileDependencies": False, "workspaceDiagnostics": False}
    return {
        "positionEncoding": "utf-16",  # what other servers on the same buffer use
        "textDocumentSync": {"openClose": True, "change": _INCREMENTAL},
        "workspace": {"workspaceFolders": {"supported": True, "changeNotifications": True}},
        **({"diagnosticProvider": pull} if client.pulls_diagnostics else {}),
        "codeActionProvider": kinds if client.supports(ACTION_LITERALS) else client.applies_edits,
        "codeLensProvider": {"resolveProvider": False},
        "completionProvider": {"triggerCharacters": [".", "%", "@", "^", "!", "#", "<", '"', "|", "["]},
        "definitionProvider": True,
        "documentFormattingProvider": True,
        "documentHighlightProvider": True,
        "documentLinkProvider": {"resolveProvider": False},
        "documentRangeFormattingProvider": True,
        "documentSymbolProvider": True,
        "executeCommandProvider": {"commands": [APPLY_FIX, SHOW_DEVICES, WRITE_REQUIRES]},
        "foldingRangeProvider": True,
        "hoverProvider": True,
        "inlayHintProvider": True,
        "referencesProvider": True,
        "renameProvider": {"prepareProvider": True} if client.supports("textDocument.rename.prepareSupport") else True,
        "selectionRangeProvider": True,
        "semanticTokensProvider": {"legend": legend, "full": True, "range": True},
        "signatureHelpProvider": {"triggerCharacters": [" ", ",", "("], "retriggerCharacters": [":", "<", "["]},
        "workspaceSymbolProvider": True,
    }


def _camel_case(member: Enum) -> str:
    first, *rest = member.name.lower().split("_")
    return first + "".join(word.title() for word in rest)
