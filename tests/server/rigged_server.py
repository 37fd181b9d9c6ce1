"""The real server, with requests that look inside it and an analysis that tests can hold up or crash."""

import sys
import time

from lsprotocol import types as lsp

from spv_lsp.analysis import Analysis
from spv_lsp.cli.main import main
from spv_lsp.server import analyser, loop
from spv_lsp.server.registry import Refusal, command, document_request, workspace_request
from spv_lsp.text.source import TextEdit

released = set()


class RiggedAnalysis(Analysis):
    edited = False

    def edit(self, where, text):
        self.edited = True
        super().edit(where, text)

    def work(self):
        started = time.monotonic()
        while self.source.line(0) == "// hold" and not released:
            time.sleep(0.002)
            yield 0.5 + (time.monotonic() - started)
        first = self.source.line(0)
        if first == "// crash" or (first == "// crash after an edit" and self.edited):
            raise ZeroDivisionError("rigged")
        yield from super().work()


@document_request("test/text")
def text(document, params):
    return document.analysis.source.text


@document_request("test/options")
def options(document, params):
    chosen = document.analysis.options
    return {"release": chosen.release, "target": chosen.target, "severities": dict(chosen.severities)}


@document_request("test/position", lsp.TextDocumentPositionParams)
def position(document, params):
    return document.position(params.position)


@document_request("test/replace", lsp.DocumentRangeFormattingParams)
def replace(document, params):
    return document.lsp_workspace_edit([TextEdit(document.range(params.range), "new")])


@document_request("test/release")
def release(document, params):
    released.add(True)


@workspace_request("test/workspace")
def workspace(workspace, params):
    return {"documents": sorted(workspace.documents), "folders": [str(folder) for folder in workspace.folders]}


@workspace_request("test/misbehave")
def misbehave(workspace, params):
    print("noise on stdout")
    if params["how"] == "refuse":
        raise Refusal("not today")
    return {"crash": lambda: 1 / 0, "unserializable": lambda: {1}, "typed": lambda: lsp.Position(1, 2)}[params["how"]]()


@command("test.add")
def add(workspace, arguments):
    return sum(arguments)


analyser.Analysis = RiggedAnalysis
if "--patient" in sys.argv:  # so that a stalled machine is not taken for a long analysis
    sys.argv.remove("--patient")
    loop._GRACE_SECONDS = 60
main()
