"""pygls's protocol, changed so that messages wait for their turn and every request gets an answer.

A thread reads ahead, so that changes and cancellations are seen early. It only fills the inbox: loop.py decides when
pygls gets each message, on the main thread.
"""

from __future__ import annotations

import logging
import re
import threading
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass
from inspect import isgenerator
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO
from uuid import uuid4

from cattrs import Converter
from lsprotocol import types as lsp
from pygls import exceptions as errors
from pygls.io_ import StdoutWriter, run
from pygls.lsp.server import LanguageServer
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage, JsonRPCResponseMessage, LanguageServerProtocol

from spv_lsp.server.client import Declined
from spv_lsp.server.encoded import Encoded
from spv_lsp.server.params import typed_params

log = logging.getLogger(__name__)
_FAIL = "$/fail"  # pygls answers only through handlers, so an error goes out as a request whose handler raises it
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
        """The document that the message is about. A command names it in its first argument."""
        match self.params:
            case {"textDocument": {"uri": str(uri)}} | {"command": _, "arguments": [str(uri), *_]}:
                return uri
        return None


class QueueingProtocol(LanguageServerProtocol):
    def __init__(self, server: LanguageServer, converter: Converter) -> None:
        super().__init__(server, converter)
        self.converter = converter
        self._inbox: SimpleQueue[object] = SimpleQueue()
        # Most of pygls's own handlers keep its workspace, which features/lifecycle.py and features/sync.py replace.
        for method in self.fm.builtin_features.keys() - {lsp.WINDOW_WORK_DONE_PROGRESS_CANCEL}:
            del self.fm.builtin_features[method]
        self.fm.add_builtin_feature(lsp.WORKSPACE_EXECUTE_COMMAND, self._execute_command)
        self.fm.add_builtin_feature(_FAIL, _raise)

    def connect(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        writer = _Writer(outgoing)
        self.converter.register_unstructure_hook(Encoded, writer.stand_in)
        self.set_writer(writer)
        threading.Thread(target=self._read, args=(_Reader(incoming),), name="reader", daemon=True).start()

    def call_soon(self, callback: Callable[[], object]) -> None:
        """From any thread, have the main thread call a function."""
        self._inbox.put(callback)

    def has_arrivals(self) -> bool:
        return not self._inbox.empty()

    def receive(self, timeout: float) -> list[Message]:
        """All that has arrived, after waiting up to `timeout` for the first. The end of input arrives as `exit`."""
        arrived = []
        with suppress(Empty):
            arrived.append(self._inbox.get(timeout=timeout))
        arrived += [self._inbox.get() for _ in range(self._inbox.qsize())]
        return [message for message in map(self._admit, arrived) if message]

    def dispatch(self, message: Message) -> None:
        """Have pygls run the handler of a message, and send its answer."""
        try:
            params = typed_params(self.converter, message.method, message.params)
        except errors.JsonRpcInvalidParams as error:
            if message.id is None:
                log.warning("ignored %s: %s", message.method, error.message)
            else:
                self.fail(message.id, error)
            return
        if message.id is None:
            super().handle_message(JsonRPCNotification(message.method, self.VERSION, params))
        else:
            super().handle_message(JsonRPCRequestMessage(message.id, message.method, self.VERSION, params))

    def fail(self, request_id: Any, error: errors.JsonRpcException) -> None:
        super().handle_message(JsonRPCRequestMessage(request_id, _FAIL, self.VERSION, error))

    def structure_message(self, data: Any) -> Any:
        """A message stays JSON until its turn. If the reader failed to type it, nobody would answer it."""
        return data

    def handle_message(self, message: object) -> None:
        self._inbox.put(message)

    def get_message_type(self, method: str) -> None:
        """What we send may be plain JSON, which costs a fraction of lsprotocol's objects."""

    def _execute_command(self, params: lsp.ExecuteCommandParams) -> Generator[Any, Any, Any]:
        """pygls's own handler would keep the result of each long command for good."""
        if params.command not in self.fm.commands:
            raise Declined(f"unknown command '{params.command}'")
        result = self.fm.commands[params.command](*params.arguments or ())
        return (yield from result) if isgenerator(result) else result

    def _read(self, reader: _Reader) -> None:
        try:
            run(threading.Event(), reader, self, error_handler=lambda error, _: self._inbox.put(error))
        except (OSError, MemoryError) as error:
            log.error("cannot read from the client: %r", error)
        finally:
            self._inbox.put({"method": lsp.EXIT})

    def _admit(self, data: Any) -> Message | None:
        """Pass on a well-formed request or notification, and deal with anything else here."""
        if callable(data):
            data()
        elif isinstance(data, Exception):
            self.fail(None, errors.JsonRpcParseError(f"the message is not valid JSON: {data}"))
        elif not isinstance(data, dict):
            self.fail(None, errors.JsonRpcInvalidRequest("a message must be a JSON object"))
        elif not isinstance(data.get("id"), int | float | str | None):
            self.fail(None, errors.JsonRpcInvalidRequest("an id must be a number or a string"))
        elif isinstance(data.get("method"), str):
            return Message(data["method"], data.pop("params", None), data.get("id"))  # pop: the reader still holds data
        elif "method" in data or not ("result" in data or "error" in data):
            self.fail(data.get("id"), errors.JsonRpcInvalidRequest("a request must name its method"))
        elif data.get("error") is not None:
            failure = lsp.ResponseError(errors.JsonRpcException.CODE, str(data["error"]))
            super().handle_message(lsp.ResponseErrorMessage(data.get("id"), failure))  # type: ignore[arg-type]
        else:
            super().handle_message(JsonRPCResponseMessage(data.get("id", ""), self.VERSION, data.get("result")))
        return None


def _raise(error: object) -> None:
    raise error if isinstance(error, Exception) else errors.JsonRpcMethodNotFound.of(_FAIL)


class _Reader:
    """Headers follow HTTP's rules for case and spaces, and pygls knows only one spelling."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def read(self, n: int) -> bytes:
        return self._stream.read(n)

    def readline(self) -> bytes:
        line = self._stream.readline(1 << 16)
        return b"Content-Length: %b\r\n" % header[1] if (header := _CONTENT_LENGTH.search(line)) else line


class _Writer(StdoutWriter):
    """`json` cannot take JSON that is written already. So pygls writes a stand-in, which is replaced here."""

    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream)
        self._stand_in = uuid4().hex
        self._replacement: Encoded | None = None

    def stand_in(self, encoded: Encoded) -> str:
        self._replacement = encoded
        return self._stand_in

    def write(self, data: bytes) -> None:
        if encoded := self._replacement:
            self._replacement = None
            body = data.partition(b"\r\n\r\n")[2].replace(f'"{self._stand_in}"'.encode(), encoded.text.encode())
            data = b"Content-Length: %d\r\n%b\r\n\r\n%b" % (len(body), data.split(b"\r\n", 2)[1], body)
        try:
            super().write(data)
        except OSError as error:
            raise Disconnected from error
