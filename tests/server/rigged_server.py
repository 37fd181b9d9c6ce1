"""The real server, with requests that look inside it and an analysis that tests can hold up or crash."""

import sys
import threading
import time

from lsprotocol import types as lsp

from spv_lsp.analysis import Analysis
from spv_lsp.cli.main import main
from spv_lsp.server import analyser, loop
from spv_lsp.server.client import Declined
from spv_lsp.server.language_server import on_document, server
from spv_lsp.text.source import TextEdit

released = set()
may_finish = threading.Event()


class RiggedAnalysis(Analysis):
    edited = False

    def edit(self, where, text):
        self.edited = True
        super().edit(where, text)

    def work(self):
        started = time.monotonic()
        while self.source.line(0) == "// hold" and not released and self._lines is None:
            time.sleep(0.002)
            yield 0.5 + (time.monotonic() - started)
        first = self.source.line(0)
        if first == "// crash" or (first == "// crash after an edit" and self.edited):
            raise ZeroDivisionError("rigged")
        yield from super().work()


@server.feature("test/text")
@on_document
def text(document, params):
    return document.analysis.source.text


@server.feature("test/options")
@on_document
def options(document, params):
    chosen = document.analysis.options
    return {"release": chosen.release, "target": chosen.target, "severities": dict(chosen.severities)}


@server.feature(lsp.TEXT_DOCUMENT_DECLARATION)
@on_document
def position(document, params):
    return document.position(params.position)


@server.feature("test/replace")
@on_document
def replace(document, params):
    return document.lsp_workspace_edit(
        [TextEdit(document.range(server.protocol.converter.structure(params["range"], lsp.Range)), "new")]
    )


@server.feature("test/release")
@on_document
def release(document, params):
    released.add(True)


@server.feature("test/workspace")
def workspace(params):
    return {
        "documents": sorted(server.workspace.documents),
        "folders": [str(folder) for folder in server.workspace.folders],
    }


@server.feature("test/misbehave")
def misbehave(params):
    print("noise on stdout")
    if params["how"] == "refuse":
        raise Declined("not today")
    return {"crash": lambda: 1 / 0, "unserializable": lambda: {1}, "typed": lambda: lsp.Position(1, 2)}[params["how"]]()


@server.command("test.add")
def add(*arguments):
    return sum(arguments)


@server.command("test.long")
def long(uri):
    def work(job):
        job.report(0.5)
        while not (may_finish.wait(0.005) or job.cancelled.is_set()):
            pass
        print("the job ended", flush=True)
        return "cancelled" if job.cancelled.is_set() else "finished"

    may_finish.clear()
    outcome = yield from server.jobs.run(server.workspace.client, "Working", work)
    return [outcome, threading.current_thread().name, server.workspace.documents[uri].analysis.source.text]


@server.command("test.finish")
def finish():
    may_finish.set()


@server.feature("test/failing-job")
@on_document
def failing_job(document, params):
    try:
        yield from server.jobs.run(document.client, "Failing", lambda job: 1 / 0)
    except ZeroDivisionError:
        raise Declined("the job failed") from None


analyser.Analysis = RiggedAnalysis
if "--patient" in sys.argv:  # so that a stalled machine is not taken for a long analysis
    sys.argv.remove("--patient")
    loop._GRACE_SECONDS = 60
main()
