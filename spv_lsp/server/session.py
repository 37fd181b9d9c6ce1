"""What the server does with each message between `initialize` and `shutdown`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams, JsonRpcMethodNotFound
from pygls.uris import from_fs_path

from spv_lsp import __version__
from spv_lsp.analysis import warm_up
from spv_lsp.config.resolver import FILE_NAME
from spv_lsp.config.settings import Settings
from spv_lsp.server import params as read
from spv_lsp.server.analyser import Analyser
from spv_lsp.server.client import Client
from spv_lsp.server.connection import Connection, Json, Message
from spv_lsp.server.document import SOURCE
from spv_lsp.server.editor_settings import SECTION
from spv_lsp.server.memory import Collector
from spv_lsp.server.registry import HANDLERS, server_capabilities
from spv_lsp.server.workspace import Workspace

_CORE_CAPABILITIES = {
    "positionEncoding": lsp.PositionEncodingKind.Utf16.value,  # what other servers on the same buffer use
    "textDocumentSync": {"openClose": True, "change": lsp.TextDocumentSyncKind.Incremental.value},
    "workspace": {"workspaceFolders": {"supported": True, "changeNotifications": True}},
}
_PULL_DIAGNOSTICS = {"identifier": SOURCE, "interFileDependencies": False, "workspaceDiagnostics": False}
_REGISTRATIONS = {  # by the client capability that allows each
    "workspace.didChangeWatchedFiles.dynamicRegistration": (
        lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES,
        {"watchers": [{"globPattern": f"**/{FILE_NAME}"}]},
    ),
    "workspace.didChangeConfiguration.dynamicRegistration": (
        lsp.WORKSPACE_DID_CHANGE_CONFIGURATION,
        {"section": SECTION},
    ),
}


class Session:
    def __init__(self, connection: Connection, params: Json, flags: Settings, collector: Collector) -> None:
        self._connection = connection
        connection.converter.register_structure_hook(lsp.Position, read.position)
        self._client = Client(connection, params.get("capabilities"))
        self._workspace = Workspace(self._client, flags, params.get("initializationOptions"))
        root = params.get("rootUri") or (params.get("rootPath") and from_fs_path(params["rootPath"]))
        self._workspace.change_folders(params.get("workspaceFolders") or [{"uri": root}])
        warm_up(self._workspace.configuration(None).options)
        collector.started()
        offered = {**_CORE_CAPABILITIES, **server_capabilities(self._client)}
        if self._client.pulls_diagnostics:
            offered["diagnosticProvider"] = _PULL_DIAGNOSTICS
        self.greeting = {"capabilities": offered, "serverInfo": {"name": SOURCE, "version": __version__}}
        self.analyser = Analyser(self._workspace, offered, collector)
        self._notifications: dict[str, Callable[[Message], None]] = {
            lsp.INITIALIZED: self._initialized,
            lsp.TEXT_DOCUMENT_DID_OPEN: self._did_open,
            lsp.TEXT_DOCUMENT_DID_CHANGE: self._did_change,
            lsp.TEXT_DOCUMENT_DID_CLOSE: self._did_close,
            lsp.WORKSPACE_DID_CHANGE_CONFIGURATION: self._did_change_configuration,
            lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES: lambda _: self.analyser.reconfigure(),
            lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self._did_change_folders,
        }

    def must_wait(self, request: Message) -> bool:
        """Whether a request reads a document that is not fully analysed."""
        handler = HANDLERS.get(request.method)
        if handler is None:
            return False
        return self.analyser.is_busy((request.uri or "") if handler.on_document else None)

    def notice(self, notification: Message) -> None:
        if handle := self._notifications.get(notification.method):
            handle(notification)

    def answer(self, request: Message) -> None:
        if request.method == lsp.TEXT_DOCUMENT_DIAGNOSTIC:
            _uri(request)
            self.analyser.pull(request)
        else:
            self._connection.respond(request, self._result(request))

    def _result(self, request: Message) -> Any:
        handler = HANDLERS.get(request.method)
        if handler is None:
            raise JsonRpcMethodNotFound(f"unknown method '{request.method}'")
        params = read.typed(self._connection.converter.structure, request.params, handler.params)
        if not handler.on_document:
            return handler.function(self._workspace, params)
        document = self._workspace.documents.get(_uri(request))
        return handler.function(document, params) if document and not self.analyser.has_failed(document.uri) else None

    def _initialized(self, _: Message) -> None:
        registrations = [
            {"id": method, "method": method, "registerOptions": options}
            for capability, (method, options) in _REGISTRATIONS.items()
            if self._client.supports(capability)
        ]
        if registrations:
            self._connection.request(lsp.CLIENT_REGISTER_CAPABILITY, {"registrations": registrations})
        self._reload_settings()

    def _did_open(self, message: Message) -> None:
        uri, item = _uri(message), message.params["textDocument"]
        self.analyser.open(uri, item.get("version"), read.text(item))

    def _did_change(self, message: Message) -> None:
        if document := self._workspace.documents.get(_uri(message)):
            version = message.params["textDocument"].get("version")
            self.analyser.change(document, version, read.content_changes(message.params))

    def _did_close(self, message: Message) -> None:
        if (uri := _uri(message)) in self._workspace.documents:
            self.analyser.close(uri)

    def _did_change_configuration(self, message: Message) -> None:
        self._workspace.editor_settings.push((message.params or {}).get("settings"))
        self._reload_settings()

    def _did_change_folders(self, message: Message) -> None:
        event = message.params["event"]
        self._workspace.change_folders(event.get("added"), event.get("removed"))
        self._reload_settings()

    def _reload_settings(self) -> None:
        self._workspace.editor_settings.pull(self._workspace.folders, self.analyser.reconfigure)
        self.analyser.reconfigure()


def _uri(message: Message) -> str:
    if (uri := message.uri) is None:
        raise JsonRpcInvalidParams("invalid params: expected textDocument.uri")
    return uri
