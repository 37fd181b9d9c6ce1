"""A blocking JSON-RPC connection to any language server on stdio, for the tests and the benchmarks alike."""

import json
import queue
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from itertools import count


class ServerFailed(Exception):
    """The server exited, wrote something other than LSP, or did not answer in time."""


class ResponseError(ServerFailed):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code, self.message = error["code"], error["message"]


class Connection:
    """Without `keeps_messages`, what nobody waits for is dropped, so that a long run does not grow."""

    def __init__(self, command, timeout=30, keeps_messages=True):
        self.timeout, self.keeps_messages = timeout, keeps_messages
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 (closed by stop)
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log)
        self.answers = {}  # by method: a function from the params of a request by the server to its result
        self.received = []  # every message from the server so far
        self.sent_at = 0.0  # when the last message was ready to leave, so that timings exclude its encoding
        self._unclaimed = []
        self._inbox = queue.Queue()
        self._ids = count(1)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        if self.keeps_messages:
            print(self.log, end="", file=sys.stderr)  # pytest shows it when a test fails
        for stream in (self.process.stdin, self.process.stdout, self._log):
            with suppress(BrokenPipeError):
                stream.close()

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def request(self, method, params=None):
        """The result of a request. Raises ResponseError."""
        message = self.asking(method, params)
        self.send(message)
        return self.result(message["id"])

    def asking(self, method, params=None):
        """A request, not yet sent."""
        return {"id": next(self._ids), "method": method, "params": params}

    def result(self, request_id):
        response = self._claim(lambda message: "method" not in message and message["id"] == request_id)
        if "error" in response:
            raise ResponseError(response["error"])
        return response["result"]

    def notify(self, method, params=None):
        self.send({"method": method, "params": params})

    def wait(self, method, accept=lambda params: True):
        """The params of the first notification or request of this kind that no earlier call has returned."""
        return self._claim(lambda m: m.get("method") == method and accept(m.get("params"))).get("params")

    def seen(self, method):
        """The params of every message of this kind that was read so far."""
        return [message.get("params") for message in self.received if message.get("method") == method]

    def send(self, *messages):
        """Send messages in one write."""
        self.write(b"".join(framed(json.dumps({"jsonrpc": "2.0", **message}).encode()) for message in messages))

    def write(self, data):
        self.sent_at = time.perf_counter()
        try:
            self.process.stdin.write(data)
            self.process.stdin.flush()
        except BrokenPipeError as error:
            raise ServerFailed("the server exited") from error

    def _claim(self, accept):
        for index, message in enumerate(self._unclaimed):
            if accept(message):
                return self._unclaimed.pop(index)
        while True:
            try:
                message = self._inbox.get(timeout=self.timeout)
            except queue.Empty:
                raise ServerFailed(f"the server said nothing for {self.timeout} s") from None
            if isinstance(message, str):
                raise ServerFailed(message)
            if self.keeps_messages:
                self.received.append(message)
            if "method" in message and "id" in message:
                answer = self.answers.get(message["method"], lambda params: None)
                self.send({"id": message["id"], "result": answer(message.get("params"))})
            if accept(message):
                return message
            if self.keeps_messages:
                self._unclaimed.append(message)

    def _read(self):
        """Strict on purpose: every test thereby checks that nothing but LSP reaches stdout."""
        stream = self.process.stdout
        while header := stream.readline():
            length = re.fullmatch(rb"Content-Length: (\d+)\r\n", header)
            rest = stream.readline()
            if rest.startswith(b"Content-Type: "):
                rest = stream.readline()
            if not length or rest != b"\r\n":
                self._inbox.put(f"not LSP: {header!r}")
                return
            body = stream.read(int(length[1]))
            if len(body) == int(length[1]):
                self._inbox.put(json.loads(body))
        self._inbox.put("the server exited")


def framed(body):
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
