"""JSON-RPC over a pair of streams."""

from __future__ import annotations

import json
import logging
import re
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, BinaryIO

from spv_lsp.server.params import place
from spv_lsp.server.protocol import errors, lsp

if TYPE_CHECKING:
    from cattrs import Converter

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


def _bodies(stream: BinaryIO) -> Iterator[bytes]:
    """Each message's JSON. pygls's reader cannot be imported without lsprotocol, and knows one spelling of a header."""
    length = 0
    while line := stream.readline(1 << 16):
        if header := _CONTENT_LENGTH.search(line):
            length = int(header[1])
        elif length and not line.strip():
            yield stream.read(length)
            length = 0


def _decoded(body: bytes) -> object:
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        return error


class Connection:
    """A thread reads ahead, so that changes and cancellations are seen early. All else runs on the caller's thread."""

    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._inbox: SimpleQueue[object] = SimpleQueue()
        self._outgoing = outgoing
        self._ids = count(1)
        self._awaited: dict[object, dict[str, _Callback | None]] = {}  # what to do with the answers to our requests
        threading.Thread(target=self._read, args=(incoming,), name="reader", daemon=True).start()

    @cached_property
    def converter(self) -> Converter:
        """Between JSON and lsprotocol's types."""
        from lsprotocol.converters import get_converter

        converter = get_converter()
        converter.register_structure_hook(lsp.Position, lambda data, _: lsp.Position(*place(data)))
        return converter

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

    def fail(self, request_id: int | str | None, error: errors.JsonRpcException) -> None:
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
        try:
            for message in map(_decoded, filter(None, _bodies(incoming))):
                self._inbox.put(message)
        except (OSError, MemoryError) as error:
            log.error("cannot read from the client: %r", error)
        finally:
            self._inbox.put({"method": "exit"})

    def _admit(self, data: object) -> Message | None:
        """Pass on a well-formed request or notification, and deal with anything else here."""
        if isinstance(data, Exception):
            self.fail(None, errors.JsonRpcParseError(f"the message is not valid JSON: {data}"))
        elif not isinstance(data, dict):
            self.fail(None, errors.JsonRpcInvalidRequest("a message must be a JSON object"))
        elif not isinstance(data.get("id"), int | float | str | None):
            self.fail(None, errors.JsonRpcInvalidRequest("an id must be a number or a string"))
        elif isinstance(data.get("method"), str):
            return Message(data["method"], data.pop("params", None), data.get("id"))  # pop: the reader still holds data
        elif "method" in data or not ("result" in data or "error" in data):
            self.fail(data.get("id"), errors.JsonRpcInvalidRequest("a request must name its method"))
        elif callbacks := self._awaited.pop(data.get("id"), None):
            outcome = "error" if data.get("error") is not None else "result"
            try:
                if callback := callbacks[outcome]:
                    callback(data.get(outcome))
            except Exception:  # the messages that arrived with this one must not be lost
                log.exception("handling the client's answer failed")
        return None
