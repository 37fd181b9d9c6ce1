"""A blocking LSP client that drives the real server over stdio.

    with Client() as client:
        assert client.open("spirv.Foo")[0]["code"] == "unknown-op"
        client.request("textDocument/hover", client.at(0, 7))

Methods about a document take `uri=`, which defaults to URI. Positions are (line, UTF-16 column).
"""

import json
import queue
import re
import subprocess
import sys
import tempfile
import threading
from itertools import count

URI = "untitled:test.mlir"
SERVER = (sys.executable, "-m", "spv_lsp")
CAPABILITIES = {
    "textDocument": {
        "publishDiagnostics": {"relatedInformation": True, "versionSupport": True, "tagSupport": {"valueSet": [1]}},
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "completion": {"completionItem": {"snippetSupport": True, "documentationFormat": ["markdown"]}},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "source"]}}},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "rename": {"prepareSupport": True},
    },
    "workspace": {"applyEdit": True},
}
_TIMEOUT = 30


class ResponseError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code, self.message = error["code"], error["message"]


class Client:
    """`options` are the initializationOptions; other keywords go into the params of `initialize`."""

    def __init__(self, capabilities=CAPABILITIES, options=None, *, command=SERVER, initialize=True, **params):
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 (closed by stop)
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log)
        self.answers = {}  # by method: a function from the params of a request by the server to its result
        self.received = []  # every message from the server so far
        self.texts, self.versions = {}, {}
        self._unclaimed = []
        self._inbox = queue.Queue()
        self._ids = count(1)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        if initialize:
            params = {"processId": None, "capabilities": capabilities, "initializationOptions": options, **params}
            self.capabilities = self.request("initialize", params)["capabilities"]
            self.notify("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        print(self.log, end="", file=sys.stderr)  # pytest shows it when a test fails
        for stream in (self.process.stdin, self.process.stdout, self._log):
            stream.close()

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    # Documents

    def open(self, text, uri=URI):
        """Open a document, and return the diagnostics that are pushed for it."""
        self.send(self.opening(text, uri))
        return self.diagnostics(uri)

    def edit(self, start, end, text, uri=URI):
        """Replace a range, and return the diagnostics that are pushed for the new version."""
        self.send(self.change(start, end, text, uri))
        return self.diagnostics(uri)

    def apply(self, edits, uri=URI):
        """Apply a list of text edits or a workspace edit, and return the diagnostics that follow."""
        if isinstance(edits, dict):
            edits = edits["changes"][uri] if "changes" in edits else edits["documentChanges"][0]["edits"]
        ordered = sorted(edits, key=lambda edit: span(edit))
        self.send(*(self.change(*span(edit), edit["newText"], uri) for edit in reversed(ordered)))
        return self.diagnostics(uri)

    def close(self, uri=URI):
        self.notify("textDocument/didClose", self.document(uri))

    def diagnostics(self, uri=URI):
        """Wait for the next diagnostics that are pushed for the current version."""
        wanted = (uri, self.versions[uri])
        push = self.wait("textDocument/publishDiagnostics", lambda p: (p["uri"], p.get("version")) == wanted)
        return push["diagnostics"]

    def opening(self, text, uri=URI):
        """A didOpen message, not yet sent."""
        self.texts[uri], self.versions[uri] = text, self.versions.get(uri, 0) + 1
        item = {"uri": uri, "languageId": "mlir", "version": self.versions[uri], "text": text}
        return {"method": "textDocument/didOpen", "params": {"textDocument": item}}

    def change(self, start, end, text, uri=URI):
        """A didChange message, not yet sent."""
        old = self.texts[uri]
        self.texts[uri] = old[: offset(old, *start)] + text + old[offset(old, *end) :]
        self.versions[uri] += 1
        params = {
            "textDocument": {"uri": uri, "version": self.versions[uri]},
            "contentChanges": [{"range": lsp_range(start, end), "text": text}],
        }
        return {"method": "textDocument/didChange", "params": params}

    def document(self, uri=URI, **more):
        return {"textDocument": {"uri": uri}, **more}

    def at(self, line, column, uri=URI, **more):
        return self.document(uri, position={"line": line, "character": column}, **more)

    # Messages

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
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def _claim(self, accept):
        for index, message in enumerate(self._unclaimed):
            if accept(message):
                return self._unclaimed.pop(index)
        while True:
            try:
                message = self._inbox.get(timeout=_TIMEOUT)
            except queue.Empty:
                raise AssertionError(f"the server said nothing for {_TIMEOUT} s") from None
            assert isinstance(message, dict), message
            self.received.append(message)
            if "method" in message and "id" in message:
                answer = self.answers.get(message["method"], lambda params: None)
                self.send({"id": message["id"], "result": answer(message.get("params"))})
            if accept(message):
                return message
            self._unclaimed.append(message)

    def _read(self):
        """Strict on purpose: every test thereby checks that nothing but LSP reaches stdout."""
        stream = self.process.stdout
        while header := stream.readline():
            length = re.fullmatch(rb"Content-Length: (\d+)\r\n", header)
            if not length or not stream.readline().startswith(b"Content-Type: ") or stream.readline() != b"\r\n":
                self._inbox.put(f"not LSP: {header!r}")
                return
            body = stream.read(int(length[1]))
            if len(body) == int(length[1]):
                self._inbox.put(json.loads(body))
        self._inbox.put("the server exited")


def framed(body):
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


def lsp_range(start, end):
    return {"start": {"line": start[0], "character": start[1]}, "end": {"line": end[0], "character": end[1]}}


def span(ranged):
    """((line, column), (line, column)) of anything with a range."""
    return tuple((ranged["range"][end]["line"], ranged["range"][end]["character"]) for end in ("start", "end"))


def offset(text, line, column):
    """The index in `text` of an LSP position, worked out apart from the server's code."""
    index = 0
    breaks = re.finditer(r"\r\n|\r|\n", text)
    for _ in range(line):
        if (found := next(breaks, None)) is None:
            return len(text)
        index = found.end()
    while column > 0 and index < len(text) and text[index] not in "\r\n":
        column -= 2 if ord(text[index]) > 0xFFFF else 1
        index += 1
    return index


def underlined(text, ranged):
    """The text under anything with a range."""
    start, end = span(ranged)
    return text[offset(text, *start) : offset(text, *end)]
