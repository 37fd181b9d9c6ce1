"""What the server does with each message between `initialize` and `shutdown`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from pygls.uris import from_fs_path

from spv_lsp import __version__
from spv_lsp.analysis import warm_up
from spv_lsp.config.resolver import FILE_NAME
from spv_lsp.config.settings import Settings
from spv_lsp.server import params as read
from spv_lsp.server.analyser import Analyser
from spv_lsp.server.capabilities import offered_to
from spv_lsp.server.client import Client
from spv_lsp.server.connection import Connection, Json, Message
from spv_lsp.server.document import SOURCE
from spv_lsp.server.editor_settings import SECTION
from spv_lsp.server.features import load_features
from spv_lsp.server.memory import Collector
from spv_lsp.server.protocol import errors
from spv_lsp.server.workspace import Workspace

if TYPE_CHECKING:
    from spv_lsp.server.registry import Handler

_NO_FEATURES = ("initialize", "shutdown", "textDocument/diagnostic")
_REGISTRATIONS = {  # by the client capability that allows each
    "workspace.didChangeWatchedFiles.dynamicRegistration": (
        "workspace/didChangeWatchedFiles",
        {"watchers": [{"globPattern": f"**/{FILE_NAME}"}]},
    ),
    "workspace.didChangeConfiguration.dynamicRegistration": (
        "workspace/didChangeConfiguration",
        {"section": SECTION},
    ),
}


class Session:
    def __init__(self, connection: Connection, params: Json, flags: Settings, collector: Collector) -> None:
        self._connection = connection
        self._collector = collector
        self._handlers: Mapping[str, Handler] = {}  # until the features are loaded
        self._client = Client(connection, params.get("capabilities"))
        self._workspace = Workspace(self._client, flags, params.get("initializationOptions"))
        root = params.get("rootUri") or (params.get("rootPath") and from_fs_path(params["rootPath"]))
        self._workspace.change_folders(params.get("workspaceFolders") or [{"uri": root}])
        warm_up(self._workspace.configuration(None).options)
        collector.started()
        offered = offered_to(self._client)
        self.greeting = {"capabilities": offered, "serverInfo": {"name": SOURCE, "version": __version__}}
        self.analyser = Analyser(self._workspace, offered, collector)
        self._notifications: dict[str, Callable[[Message], None]] = {
            "initialized": self._initialized,
            "textDocument/didOpen": self._did_open,
            "textDocument/didChange": self._did_change,
            "textDocument/didClose": self._did_close,
            "workspace/didChangeConfiguration": self._did_change_configuration,
            "workspace/didChangeWatchedFiles": lambda _: self.analyser.reconfigure(),
            "workspace/didChangeWorkspaceFolders": self._did_change_folders,
        }

    def must_wait(self, request: Message) -> bool:
        """Whether a request reads a document that is not fully analysed."""
        if request.method in _NO_FEATURES:
            return False
        if not self._handlers and self.analyser.is_busy(request.uri or ""):  # its diagnostics come first
            return True
        handler = self._loaded().get(request.method)
        return handler is not None and self.analyser.is_busy((request.uri or "") if handler.on_document else None)

    def prepare(self) -> None:
        """While the user reads, get ready for the first request."""
        self._loaded()
        self.analyser.prepare()

    def _loaded(self) -> Mapping[str, Handler]:
        """The features take as long to import as the server took to start, so diagnostics do not wait for them."""
        if not self._handlers:
            self.analyser.deliver()
            self._handlers = load_features()
            self._collector.started()
        return self._handlers

    def notice(self, notification: Message) -> None:
        if handle := self._notifications.get(notification.method):
            handle(notification)

    def answer(self, request: Message) -> None:
        if request.method == "textDocument/diagnostic":
            _uri(request)
            self.analyser.pull(request)
        else:
            self._connection.respond(request, self._result(request))

    def _result(self, request: Message) -> Any:
        handler = self._loaded().get(request.method)
        if handler is None:
            raise errors.JsonRpcMethodNotFound(f"unknown method '{request.method}'")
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
            self._connection.request("client/registerCapability", {"registrations": registrations})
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
        raise errors.JsonRpcInvalidParams("invalid params: expected textDocument.uri")
    return uri
