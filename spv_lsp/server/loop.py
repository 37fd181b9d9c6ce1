"""The server's life, and the order in which it takes messages and work.

One thread does everything, in turns: take all messages that have arrived, handle those that can be handled, deliver
finished diagnostics, then analyse for one slice. A burst of changes is therefore analysed once, and a result that a
change has overtaken is never sent. A request for a document that is still being analysed waits, and so do the later
messages about that document, because the request's positions refer to the text as it was. Other documents go on.
"""

from __future__ import annotations

import logging
import os
import time

from spv_lsp.config.settings import Settings
from spv_lsp.server.connection import Connection, Disconnected, Message
from spv_lsp.server.memory import Collector
from spv_lsp.server.protocol import errors
from spv_lsp.server.session import Session

log = logging.getLogger(__name__)

_TICK_SECONDS = 1.0  # between looks at the settings files and at the client's process
_QUIET_SECONDS = 2.0  # without a message, before a long garbage collection may start
_GRACE_SECONDS = 1.0  # for waiting requests, once the client wants to leave
_ENDINGS = ("shutdown", "exit")


class Server:
    def __init__(self, connection: Connection, flags: Settings) -> None:
        self._connection = connection
        self._flags = flags
        self._collector = Collector()
        self._session: Session | None = None
        self._queue: list[Message] = []
        self._shut_down = False
        self._client_process: int | None = None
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
            return 0 if self._shut_down else 1

    def _turn(self) -> None:
        self._receive(timeout=0)
        self._handle_queue()
        if self._session:
            self._session.analyser.deliver()
        if time.monotonic() - self._last_tick >= _TICK_SECONDS:
            self._tick()
        if self._session and self._session.analyser.is_busy():
            self._session.analyser.work()
        elif not self._queue:
            self._collector.tidy()
            self._receive(timeout=_TICK_SECONDS)

    def _receive(self, timeout: float) -> None:
        for message in self._connection.receive(timeout):
            self._last_message = time.monotonic()
            if message.method == "$/cancelRequest" and message.id is None:
                self._cancel(message.params.get("id") if isinstance(message.params, dict) else None)
                continue
            if message.method in _ENDINGS:
                self._give_up_at = min(self._give_up_at, self._last_message + _GRACE_SECONDS)
            self._queue.append(message)

    def _cancel(self, request_id: object) -> None:
        if self._session:
            self._queue[:0] = self._session.analyser.take_pulls()
        for request in self._queue:
            if request.id is not None and request.id == request_id:
                self._queue.remove(request)
                self._connection.fail(request.id, errors.JsonRpcRequestCancelled("the request was cancelled"))
                return

    def _handle_queue(self) -> None:
        queue, self._queue = self._queue, []
        held: set[str | None] = set()  # the documents for which a request waits
        ending = False
        for message in queue:
            uri, is_request = message.uri, message.id is not None
            if message.method in _ENDINGS and self._session and not ending:
                self._session.analyser.deliver()
                self._queue[:0] = self._session.analyser.take_pulls()
                ending = bool(self._queue)
            behind = ending or (uri is not None and uri in held)
            if not (behind or (is_request and self._session and self._session.must_wait(message))):
                self._handle(message)
            elif time.monotonic() < self._give_up_at:
                held.add(uri)
                self._queue.append(message)
            else:
                self._abandon(message)

    def _abandon(self, message: Message) -> None:
        """The client is leaving, and has waited long enough."""
        self._queue, waiting = [], [*self._queue, message]
        for each in waiting:
            if each.id is None or each.method in _ENDINGS:
                self._handle(each)
            else:
                self._connection.fail(each.id, errors.JsonRpcRequestCancelled("the server is shutting down"))

    def _handle(self, message: Message) -> None:
        if message.method == "exit":
            raise Disconnected
        try:
            if message.id is not None:
                self._answer(message)
            elif self._session:
                self._session.notice(message)
            return
        except errors.JsonRpcException as refusal:
            error = refusal
        except Exception as crash:
            log.exception("%s failed", message.method)
            error = errors.JsonRpcInternalError(
                f"spv-lsp failed on {message.method} ({crash!r}); its log has the details"
            )
        if message.id is not None:
            self._connection.fail(message.id, error)
        else:
            log.warning("ignored %s: %s", message.method, error.message)

    def _answer(self, request: Message) -> None:
        if self._shut_down:
            raise errors.JsonRpcInvalidRequest("the server has been shut down")
        if request.method == "initialize":
            self._initialize(request)
        elif self._session is None:
            raise errors.JsonRpcServerNotInitialized("the first request must be 'initialize'")
        elif request.method == "shutdown":
            self._shut_down, self._session = True, None
            self._connection.respond(request, None)
        else:
            self._session.answer(request)

    def _initialize(self, request: Message) -> None:
        if self._session:
            raise errors.JsonRpcInvalidRequest("the server is already initialized")
        if not isinstance(request.params, dict):
            raise errors.JsonRpcInvalidParams("invalid params: expected an object")
        self._session = Session(self._connection, request.params, self._flags, self._collector)
        self._give_up_at = float("inf")
        process = request.params.get("processId")
        # From inside a container the client's process cannot be seen, which must not count as its death.
        self._client_process = process if isinstance(process, int) and _is_running(process) else None
        self._connection.respond(request, self._session.greeting)

    def _tick(self) -> None:
        self._last_tick = time.monotonic()
        if self._client_process and not _is_running(self._client_process):
            raise Disconnected
        if self._session:
            # Even a client that watches files misses an spv-lsp.toml above its workspace.
            self._session.analyser.reconfigure()
            if self._last_tick - self._last_message >= _QUIET_SECONDS and not self._session.analyser.is_busy():
                self._collector.rest()
                self._session.prepare()


def _is_running(process: int) -> bool:
    if os.name != "posix" or process <= 0:  # Windows has no harmless signal; there, the end of input tells
        return False
    try:
        os.kill(process, 0)
    except PermissionError:
        return True
    except (OSError, OverflowError):
        return False
    return True
