"""The pygls server, with which the features register. See features/__init__.py for examples."""

from __future__ import annotations

import logging
from collections.abc import Callable, Generator
from inspect import isgeneratorfunction
from typing import Any

from pygls.exceptions import FeatureNotificationError, JsonRpcInternalError, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from spv_lsp import __version__
from spv_lsp.config.settings import Settings
from spv_lsp.server.analyser import Analyser
from spv_lsp.server.document import SOURCE, Document
from spv_lsp.server.jobs import Jobs
from spv_lsp.server.memory import Collector
from spv_lsp.server.params import new_converter
from spv_lsp.server.protocol import Message, QueueingProtocol
from spv_lsp.server.workspace import Workspace

log = logging.getLogger(__name__)


class SpvLanguageServer(LanguageServer):
    protocol: QueueingProtocol
    flags: Settings  # from the command line
    analyser: Analyser  # from `initialize` on

    def __init__(self) -> None:
        super().__init__(SOURCE, __version__, protocol_cls=QueueingProtocol, converter_factory=new_converter)
        self.collector = Collector()
        self.jobs = Jobs(self, self.protocol.call_soon)
        self.is_initialized = self.is_shut_down = False

    @property
    def workspace(self) -> Workspace:  # type: ignore[override]
        """Ours stands in for pygls's."""
        return self.analyser.workspace

    @property
    def thread_pool(self) -> Jobs:  # type: ignore[override]
        return self.jobs

    def report_server_error(self, error: Exception, source: object) -> None:
        if source is JsonRpcInternalError and self.protocol.msg_id is not None:  # pygls could not write the result
            self.protocol.fail(self.protocol.msg_id, JsonRpcInternalError(f"the result is not JSON: {error}"))
        elif source is FeatureNotificationError:
            log.exception("a notification failed")


server = SpvLanguageServer()


def on_document(function: Callable[[Document, Any], Any]) -> Callable[[Any], Any]:
    """Make a handler of `function(document, params)`. A request about a document that is not open gets null."""

    def handler(params: Any) -> Any:
        uri = Message("", params).uri if isinstance(params, dict) else params.text_document.uri
        if uri is None:
            raise JsonRpcInvalidParams("invalid params: expected textDocument.uri")
        document = server.analyser.analysed(uri)
        return function(document, params) if document else None

    def handler_with_job(params: Any) -> Generator[Any, Any, Any]:
        steps = handler(params)
        return steps and (yield from steps)

    return handler_with_job if isgeneratorfunction(function) else handler
