"""JSON-RPC over a pair of streams. pygls splits the input into messages, which our own loop then handles."""

from __future__ import annotations

import json
import logging
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO

from lsprotocol.converters import get_converter
from pygls import io_
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest, JsonRpcParseError
from pygls.protocol import JsonRPCProtocol
from pygls.server import JsonRPCServer

Json = dict[str, Any]
_Callback = Callable[[Any], None]

log = logging.getLogger(__name__)
_CONTENT_LENGTH = re.compile(rb"content-length:\s*(\d{1,12})\s*$", re.IGNORECASE)


class Disconnected(BaseException):
    """Nobody is left to talk to. Not an Exception, so that it passes the guards around handlers."""


@dataclass(eq=False)
class Message:
    """A request or a notification from the client."""

    method: str
    params: Any = None
    id: int | str | None = None  # None for a notification

    @property
    def uri(self) -> str | None:
        """The document that the message is about, if it names one properly."""
        document = self.params.get("textDocument") if isinstance(self.params, dict) else None
        uri = document.get("uri") if isinstance(document, dict) else None
        return uri if isinstance(uri, str) else None


class _Protocol(JsonRPCProtocol):
    """Queues messages as plain JSON. pygls itself would leave a request unanswered if it cannot type it."""

    inbox: SimpleQueue[object]

    def structure_message(self, data: Json) -> Json:
        return data

    def handle_message(self, message: object) -> None:
        self.inbox.put(message)


class _LenientHeaders:
    """Respells the length header, of which pygls knows only one spelling."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def readline(self) -> bytes:
        line = self._stream.readline(1 << 16)
        match = _CONTENT_LENGTH.search(line)
        return b"Content-Length: %b\r\n" % match[1] if match else line

    def read(self, n: int) -> bytes:
        return self._stream.read(n)


class Connection:
    """A thread reads ahead, so that changes and cancellations are seen early. All else runs on the caller's thread."""

    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self.converter = get_converter()
        protocol = JsonRPCServer(_Protocol, lambda: self.converter).protocol
        assert isinstance(protocol, _Protocol)
        self._protocol = protocol
        self._inbox = protocol.inbox = SimpleQueue()
        self._outgoing = outgoing
        self._ids = count(1)
        self._awaited: dict[object, dict[str, _Callback | None]] = {}  # what to do with the answers to our requests
        threading.Thread(target=self._read, args=(incoming,), name="reader", daemon=True).start()

    def receive(self, timeout: float) -> list[Message]:
        """All that has arrived, after waiting up to `timeout` for the first. The end of input arrives as `exit`."""
        try:
            arrived = [self._inbox.get(timeout=timeout)]
        except Empty:
            return []
        arrived += [self._inbox.get() for _ in range(self._inbox.qsize())]
        return [message for message in map(self._admit, arrived) if message]

    def respond(self, request: Message, result: object) -> None:
        self._send({"id": request.id, "result": result})

    def fail(self, request_id: int | str | None, error: JsonRpcException) -> None:
        self._send({"id": request_id, "error": {"code": error.code, "message": error.message}})

    def notify(self, method: str, params: object) -> None:
        self._send({"method": method, "params": params})

    def request(
        self, method: str, params: object = None, then: _Callback | None = None, otherwise: _Callback | None = None
    ) -> None:
        """Ask the client something. `then` gets the result, and `otherwise` an error."""
        request_id = f"spv-lsp-{next(self._ids)}"
        if then or otherwise:
            self._awaited[request_id] = {"result": then, "error": otherwise}
        self._send({"id": request_id, "method": method, **({} if params is None else {"params": params})})

    def _send(self, message: Json) -> None:
        """Raises TypeError for a result that cannot be serialized, so that the caller can answer with an error."""
        body = json.dumps({"jsonrpc": "2.0", **message}, default=self._as_json, separators=(",", ":")).encode()
        try:
            self._outgoing.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self._outgoing.flush()
        except OSError as error:
            raise Disconnected from error

    def _as_json(self, value: object) -> object:
        if not type(value).__module__.startswith("lsprotocol."):
            raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")
        return self.converter.unstructure(value)

    def _read(self, incoming: BinaryIO) -> None:
        def unreadable(error: Exception, _: object) -> None:
            self._inbox.put(JsonRpcParseError(f"the message is not valid JSON: {error}"))

        try:
            io_.run(threading.Event(), _LenientHeaders(incoming), self._protocol, error_handler=unreadable)
        except (OSError, MemoryError) as error:
            log.error("cannot read from the client: %r", error)
        finally:
            self._inbox.put({"method": "exit"})

    def _admit(self, data: object) -> Message | None:
        """Pass on a well-formed request or notification, and deal with anything else here."""
        if isinstance(data, JsonRpcException):
            self.fail(None, data)
        elif not isinstance(data, dict):
            self.fail(None, JsonRpcInvalidRequest("a message must be a JSON object"))
        elif not isinstance(data.get("id"), int | float | str | None):
            self.fail(None, JsonRpcInvalidRequest("an id must be a number or a string"))
        elif isinstance(data.get("method"), str):
            return Message(data["method"], data.pop("params", None), data.get("id"))  # pop: the reader still holds data
        elif "method" in data or not ("result" in data or "error" in data):
            self.fail(data.get("id"), JsonRpcInvalidRequest("a request must name its method"))
        elif callbacks := self._awaited.pop(data.get("id"), None):
            outcome = "error" if data.get("error") is not None else "result"
            try:
                if callback := callbacks[outcome]:
                    callback(data.get(outcome))
            except Exception:  # the messages that arrived with this one must not be lost
                log.exception("handling the client's answer failed")
        return None
