"""The start and the end of a session, and the settings and folders that the editor reports."""

from __future__ import annotations

from lsprotocol import types as lsp
from pygls.capabilities import ServerCapabilitiesBuilder
from pygls.exceptions import JsonRpcInvalidRequest
from pygls.uris import from_fs_path

from spv_lsp.analysis import warm_up
from spv_lsp.config.resolver import FILE_NAME
from spv_lsp.server.analyser import Analyser
from spv_lsp.server.client import Client, Json
from spv_lsp.server.editor_settings import SECTION
from spv_lsp.server.language_server import server
from spv_lsp.server.workspace import Workspace

_REGISTRATIONS = {
    lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES: {"watchers": [{"globPattern": f"**/{FILE_NAME}"}]},
    lsp.WORKSPACE_DID_CHANGE_CONFIGURATION: {"section": SECTION},
}


@server.feature(lsp.INITIALIZE)
def initialize(params: Json) -> Json:
    if server.is_initialized:
        raise JsonRpcInvalidRequest("the server is already initialized")
    client = Client(server.protocol, params.get("capabilities"))
    workspace = Workspace(client, server.flags, params.get("initializationOptions"))
    root = params.get("rootUri") or (params.get("rootPath") and from_fs_path(params["rootPath"]))
    workspace.change_folders(params.get("workspaceFolders") or [{"uri": root}])
    warm_up(workspace.configuration(None).options)
    server.collector.started()
    server.analyser = Analyser(workspace, server.collector)
    server.is_initialized = True
    return {"capabilities": _offered_to(client), "serverInfo": {"name": server.name, "version": server.version}}


def _offered_to(client: Client) -> lsp.ServerCapabilities:
    """Positions are UTF-16 whatever the client prefers, because other servers on the same buffer use that."""
    registered = server.protocol.fm
    offered: lsp.ServerCapabilities = ServerCapabilitiesBuilder(  # type: ignore[no-untyped-call]
        lsp.ClientCapabilities(),
        set(registered.features),
        registered.feature_options,
        sorted(registered.commands),
        lsp.TextDocumentSyncKind.Incremental,
    ).build()
    if not client.pulls_diagnostics:
        offered.diagnostic_provider = None
    if not client.takes_action_literals:  # it takes only commands, and a command can edit only through `applyEdit`
        offered.code_action_provider = client.applies_edits
    if client.supports("textDocument.rename.prepareSupport"):
        offered.rename_provider = lsp.RenameOptions(prepare_provider=True)
    return offered


@server.feature(lsp.INITIALIZED)
def initialized(_params: Json) -> None:
    client = server.workspace.client
    registrations = [
        {"id": method, "method": method, "registerOptions": options}
        for method, options in _REGISTRATIONS.items()
        if client.supports(f"{method.replace('/', '.')}.dynamicRegistration")
    ]
    if registrations:
        client.request(lsp.CLIENT_REGISTER_CAPABILITY, {"registrations": registrations})
    _reload_settings()


@server.feature(lsp.SHUTDOWN)
def shutdown(_params: None) -> None:
    server.is_initialized, server.is_shut_down = False, True


@server.feature(lsp.WORKSPACE_DID_CHANGE_CONFIGURATION)
def did_change_configuration(params: Json) -> None:
    server.workspace.editor_settings.push(params.get("settings"))
    _reload_settings()


@server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def did_change_watched_files(_params: Json) -> None:
    server.analyser.reconfigure()


@server.feature(lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def did_change_folders(params: Json) -> None:
    server.workspace.change_folders(params["event"].get("added"), params["event"].get("removed"))
    _reload_settings()


def _reload_settings() -> None:
    server.workspace.editor_settings.pull(server.workspace.folders, server.analyser.reconfigure)
    server.analyser.reconfigure()
