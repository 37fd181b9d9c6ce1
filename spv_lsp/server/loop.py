"""The order in which the server takes messages and work.

One thread does everything, in turns: take all messages that have arrived, handle those that can be handled, publish
finished diagnostics, then analyse for one slice. A burst of changes is therefore analysed once, and a result that a
change has overtaken is never sent. A request for a document that is still being analysed waits, unless an excerpt
serves it (excerpts.py). The later changes of that document wait behind it, because the request's positions refer to the
text as it was. Other documents go on.
"""

from __future__ import annotations

import logging
import os
import time

from lsprotocol import types as lsp
from pygls import exceptions as errors

from spv_lsp.server.language_server import SpvLanguageServer
from spv_lsp.server.protocol import Disconnected, Message

log = logging.getLogger(__name__)

_TICK_SECONDS = 1.0  # between looks at the settings files and at the client's process
_PAUSE_SECONDS = 0.2  # without a message, before the checks start that were put off
_QUIET_SECONDS = 2.0  # without a message, before a long garbage collection may start
_GRACE_SECONDS = 1.0  # for waiting requests, once the client wants to leave
_ENDINGS = (lsp.SHUTDOWN, lsp.EXIT)


class Loop:
    def __init__(self, server: SpvLanguageServer) -> None:
        self._server = server
        self._protocol = server.protocol
        self._queue: list[Message] = []
        self._client_process: object = None
        self._give_up_at = float("inf")
        self._last_message = self._last_tick = time.monotonic()

    def run(self) -> int:
        """Serve until the client leaves, and return the exit code."""
        try:
            while True:
                try:
                    self._turn()
                except Exception:
                    log.exception("the server failed between messages")
        except Disconnected:
            return 0 if self._server.is_shut_down else 1

    def _turn(self) -> None:
        server = self._server
        self._receive(timeout=0)
        self._handle_queue()
        if server.is_initialized:
            server.analyser.publish()
        if time.monotonic() - self._last_tick >= _TICK_SECONDS:
            self._tick()
        if server.is_initialized and server.analyser.is_busy():
            server.analyser.work()
        elif not self._queue:
            server.collector.tidy()
            has_work = server.is_initialized and not server.analyser.is_finished()
            self._receive(timeout=_PAUSE_SECONDS if has_work else _TICK_SECONDS)
            if has_work and time.monotonic() - self._last_message >= _PAUSE_SECONDS:
                server.analyser.finish(self._protocol.has_arrivals)

    def _receive(self, timeout: float) -> None:
        for message in self._protocol.receive(timeout):
            self._last_message = time.monotonic()
            if message.method == lsp.CANCEL_REQUEST and message.id is None:
                self._cancel(message)
                continue
            if message.method in _ENDINGS:
                self._give_up_at = min(self._give_up_at, self._last_message + _GRACE_SECONDS)
            self._queue.append(message)

    def _cancel(self, cancellation: Message) -> None:
        request_id = cancellation.params.get("id") if isinstance(cancellation.params, dict) else None
        if request_id is None:
            return
        if request := next((message for message in self._queue if message.id == request_id), None):
            self._queue.remove(request)
            self._protocol.fail(request_id, errors.JsonRpcRequestCancelled("the request was cancelled"))
        elif self._server.jobs.cancel(request_id):
            self._protocol.dispatch(cancellation)

    def _handle_queue(self) -> None:
        queue, self._queue = self._queue, []
        changing = {message.uri for message in queue if message.method == lsp.TEXT_DOCUMENT_DID_CHANGE}
        awaited: set[str | None] = set()  # the documents for which a request waits
        held: set[str | None] = set()  # those for which a notification waits behind such a request
        is_ending = False
        for message in queue:
            uri, is_request = message.uri, message.id is not None
            # A pull names no position, so it need not hold up later changes: it gets the result of the newest.
            is_pull = message.method == lsp.TEXT_DOCUMENT_DIAGNOSTIC
            is_ending = is_ending or (message.method in _ENDINGS and bool(self._queue))
            is_behind = uri is not None and (uri in held or (uri in awaited and not is_request))
            if not (is_ending or is_behind or (is_pull and uri in changing) or self._must_wait(message)):
                self._handle(message)
            elif time.monotonic() < self._give_up_at:
                if not is_pull:
                    (awaited if is_request else held).add(uri)
                self._queue.append(message)
            else:
                self._abandon(message)

    def _must_wait(self, message: Message) -> bool:
        reads_analysis = message.id is not None or message.method == lsp.TEXT_DOCUMENT_DID_SAVE
        if not reads_analysis or not self._server.is_initialized or message.method in (lsp.INITIALIZE, lsp.SHUTDOWN):
            return False
        return self._server.analyser.must_wait(message)

    def _abandon(self, message: Message) -> None:
        """The client is leaving, and has waited long enough."""
        self._queue, waiting = [], [*self._queue, message]
        for each in waiting:
            if each.id is None or each.method in _ENDINGS:
                self._handle(each)
            else:
                self._protocol.fail(each.id, errors.JsonRpcRequestCancelled("the server is shutting down"))

    def _handle(self, message: Message) -> None:
        server = self._server
        if message.method in _ENDINGS and server.is_initialized:
            server.analyser.publish()
        if message.method == lsp.EXIT:
            raise Disconnected
        if server.is_initialized:
            self._protocol.dispatch(message)
        elif message.id is None:
            return
        elif server.is_shut_down:
            self._protocol.fail(message.id, errors.JsonRpcInvalidRequest("the server has been shut down"))
        elif message.method != lsp.INITIALIZE:
            self._protocol.fail(
                message.id, errors.JsonRpcServerNotInitialized("the first request must be 'initialize'")
            )
        else:
            process = message.params.get("processId") if isinstance(message.params, dict) else None
            # From inside a container the client's process cannot be seen, which must not count as its death.
            self._client_process = process if _is_running(process) else None
            self._give_up_at = float("inf")
            self._protocol.dispatch(message)

    def _tick(self) -> None:
        server = self._server
        self._last_tick = time.monotonic()
        if self._client_process and not _is_running(self._client_process):
            raise Disconnected
        if server.is_initialized:
            # Even a client that watches files misses an spv-lsp.toml above its workspace.
            server.analyser.reconfigure()
            if self._last_tick - self._last_message >= _QUIET_SECONDS and not server.analyser.is_busy():
                server.collector.rest()
                server.analyser.prepare()


def _is_running(process: object) -> bool:
    """Windows has no harmless signal; there, the end of input tells."""
    if os.name != "posix" or not isinstance(process, int) or process <= 0:
        return False
    try:
        os.kill(process, 0)
    except PermissionError:
        return True
    except (OSError, OverflowError):
        return False
    return True
