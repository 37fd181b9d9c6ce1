"""Documents in any server, for measuring it from outside."""

from __future__ import annotations

import shlex
import time
from pathlib import Path
from typing import Any

import on_path  # noqa: F401
from lsp_connection import Connection

Json = dict[str, Any]
ERROR, WARNING = 1, 2
FULL_SYNC = 1
TARGET_CODES = {"missing-capability", "missing-extension", "version-too-low", "version-too-high", "not-convertible"}
BEHAVIOUR_CODES = {"miscompiled", "out-of-bounds", "divergent-barrier", "data-race"}  # no validator judges these


class Client(Connection):
    def __init__(self, command: str, options: Json | None = None, timeout: float = 30) -> None:
        super().__init__(shlex.split(command), timeout, keeps_messages=False)
        self._versions: dict[str, int] = {}
        self._texts: dict[str, str] = {}
        text_document = {
            "publishDiagnostics": {"versionSupport": True, "relatedInformation": True},
            "hover": {"contentFormat": ["markdown", "plaintext"]},
            "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "source"]}}},
        }
        self.capabilities = self.request(
            "initialize",
            {
                "processId": None,
                "rootUri": None,
                "capabilities": {"textDocument": text_document},
                "initializationOptions": options or {},
            },
        )["capabilities"]
        self.notify("initialized", {})

    def peak_memory_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    def cpu_seconds(self) -> float:
        """Of all the server's threads. Unlike the time on the wall, it hardly depends on what else runs."""
        return time.clock_gettime(~self.process.pid << 3 | 2)  # Linux's id for the CPU clock of a process

    def open(self, uri: str, text: str) -> list[Json]:
        """Open a document and return the first diagnostics published for it."""
        self._versions[uri], self._texts[uri] = 1, text
        document = {"uri": uri, "languageId": "mlir", "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})
        return self._diagnostics(uri)

    def edit(self, uri: str, start: tuple[int, int], end: tuple[int, int], text: str) -> list[Json]:
        """Replace a range and return the first diagnostics published for the new version."""
        self._texts[uri] = splice(self._texts[uri], start, end, text)
        return self.change(uri, start, end, text)

    def change(self, uri: str, start: tuple[int, int], end: tuple[int, int], text: str) -> list[Json]:
        """`edit`, without the cost of keeping this client's copy of the text."""
        self._versions[uri] += 1
        change = {"range": {"start": position(*start), "end": position(*end)}, "text": text}
        sync = self.capabilities["textDocumentSync"]
        if (sync["change"] if isinstance(sync, dict) else sync) == FULL_SYNC:
            change = {"text": self._texts[uri]}
        document = {"uri": uri, "version": self._versions[uri]}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
        return self._diagnostics(uri)

    def apply(self, uri: str, edits: list[Json]) -> list[Json]:
        """Apply a server's text edits as one change and return the diagnostics that follow."""
        text = self._texts[uri]
        last = text.count("\n"), len(text.rsplit("\n", 1)[-1])
        spans = [
            [min(last, (e["range"][end]["line"], e["range"][end]["character"])) for end in ("start", "end")]
            for e in edits
        ]
        for (start, end), edit in sorted(zip(spans, edits, strict=False), key=lambda pair: pair[0][0], reverse=True):
            text = splice(text, start, end, edit["newText"])
        return self.edit(uri, (0, 0), last, text)

    def text(self, uri: str) -> str:
        return self._texts[uri]

    def close(self, uri: str) -> None:
        self.notify("textDocument/didClose", {"textDocument": {"uri": uri}})

    def hover(self, uri: str, line: int, column: int) -> str:
        result = self.request("textDocument/hover", at(uri, line, column))
        contents = result["contents"] if result else ""
        return contents["value"] if isinstance(contents, dict) else str(contents)

    def complete(self, uri: str, line: int, column: int) -> list[str]:
        result = self.request("textDocument/completion", at(uri, line, column)) or []
        return [item["label"] for item in (result["items"] if isinstance(result, dict) else result)]

    def _diagnostics(self, uri: str) -> list[Json]:
        wanted = uri, self._versions[uri]
        push = self.wait("textDocument/publishDiagnostics", lambda push: (push["uri"], push.get("version")) == wanted)
        return push["diagnostics"]


def splice(text: str, start: tuple[int, int], end: tuple[int, int], insert: str) -> str:
    """Replace a (line, column) range in text that has LF line ends and no astral characters."""
    lines = text.split("\n")
    lines[start[0] : end[0] + 1] = [lines[start[0]][: start[1]] + insert + lines[end[0]][end[1] :]]
    return "\n".join(lines)


def position(line: int, column: int) -> Json:
    return {"line": line, "character": column}


def at(uri: str, line: int, column: int) -> Json:
    return {"textDocument": {"uri": uri}, "position": position(line, column)}


def errors(diagnostics: list[Json]) -> list[Json]:
    return [d for d in diagnostics if d.get("severity", ERROR) == ERROR]


def covers(diagnostic: Json, line: int) -> bool:
    return diagnostic["range"]["start"]["line"] <= line <= diagnostic["range"]["end"]["line"]
