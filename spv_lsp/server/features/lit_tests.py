"""The lenses that run a lit test, or one chunk of it.

The server runs nothing. It answers their command with arguments for `spv-lsp`, which the editor runs in its terminal.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from typing import Any

from lsprotocol import types as lsp

from spv_lsp.server.client import Declined, Json
from spv_lsp.server.document import Document
from spv_lsp.server.encoded import encode
from spv_lsp.server.features.lenses import clicked, lens_provider
from spv_lsp.server.language_server import server

RUN_TEST = "spv-lsp.runTest"


@lens_provider
def _test_lenses(document: Document) -> Iterator[str]:
    """That of a chunk is on its `// -----` line, and that of the first chunk on the RUN line."""
    analysis = document.analysis
    if not analysis.script.steps or document.path is None:
        return
    run_line = analysis.script_lines.numbers[analysis.script.steps[0].row]
    yield _lens(document, run_line, "Run test", is_chunk=False)
    chunks = analysis.document.chunks
    for chunk in chunks if len(chunks) > 1 else ():
        body = chunk.all_blocks[0]
        if body.first and body.start.line >= 0:
            yield _lens(document, body.start.line, "Run chunk", is_chunk=True)
        elif body.first:
            yield _lens(document, min(run_line, body.first.line), "Run first chunk", is_chunk=True)


def _lens(document: Document, line: int, title: str, is_chunk: bool) -> str:
    """As `lenses.lens` gives it, but on a comment, which is no statement."""
    start = {"line": line, "character": 0}
    arguments = [document.uri, start, {"version": None, "chunk": is_chunk}]
    action = {"title": title, "command": RUN_TEST, "arguments": arguments}
    return encode({"range": {"start": start, "end": start}, "command": action})


@server.command(RUN_TEST)
def run_test(*arguments: Any) -> Json:
    document, position, origin = clicked(RUN_TEST, arguments)
    if document.path is None:
        raise Declined("save the test in a file first")
    if not document.analysis.script.steps:
        raise Declined("this file has no RUN line")
    words = ["test", str(document.path)]
    if origin.get("chunk"):
        if position is None:
            raise Declined("the chunk of that lens has been replaced or removed")
        words += ["--chunk", str(position.line + 1)]
    if not document.client.supports("experimental.runsTests"):
        message = f"spv-lsp: to run this, save it and enter in a terminal: spv-lsp {shlex.join(words)}"
        document.client.show_message(message, lsp.MessageType.Info)
    return {"arguments": words}
