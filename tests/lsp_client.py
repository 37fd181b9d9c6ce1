"""A blocking LSP client that drives the real server over stdio.

    with Client() as client:
        assert client.open("spirv.Foo")[0]["code"] == "unknown-op"
        client.request("textDocument/hover", client.at(0, 7))

Methods about a document take `uri=`, which defaults to URI. Positions are (line, UTF-16 column).
"""

import re
import sys

from lsp_connection import Connection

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


class Client(Connection):
    """`options` are the initializationOptions; other keywords go into the params of `initialize`."""

    def __init__(self, capabilities=CAPABILITIES, options=None, *, command=SERVER, initialize=True, **params):
        super().__init__(command)
        self.texts, self.versions = {}, {}
        if initialize:
            params = {"processId": None, "capabilities": capabilities, "initializationOptions": options, **params}
            self.capabilities = self.request("initialize", params)["capabilities"]
            self.notify("initialized", {})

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
