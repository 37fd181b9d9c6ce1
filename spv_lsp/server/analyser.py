"""Keep the open documents analysed, a slice of work at a time, and deliver their diagnostics."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import partial
from itertools import islice

from lsprotocol import types as lsp

from spv_lsp.analysis import Analysis
from spv_lsp.server.client import Json
from spv_lsp.server.document import Document
from spv_lsp.server.encoded import Encoded
from spv_lsp.server.excerpts import Excerpts
from spv_lsp.server.memory import Collector
from spv_lsp.server.params import Change
from spv_lsp.server.progress import Progress
from spv_lsp.server.protocol import Message
from spv_lsp.server.workspace import Workspace
from spv_lsp.text.crashes import apology
from spv_lsp.text.diagnostic import Diagnostic, Severity
from spv_lsp.text.source import Position, Range

log = logging.getLogger(__name__)

_SLICE_SECONDS = 0.003
_SECONDS_BEFORE_EXCERPTS = 0.05  # after an edit; most are analysed sooner than their chunk would be
_SECONDS_BEFORE_PROGRESS = 0.3
_START = Position(0, 0)
_REFRESHES = {  # for what a client may hold on to although the settings have changed, by its name in the capabilities
    "diagnostics": lsp.WORKSPACE_DIAGNOSTIC_REFRESH,
    "codeLens": lsp.WORKSPACE_CODE_LENS_REFRESH,
    "inlayHint": lsp.WORKSPACE_INLAY_HINT_REFRESH,
    "semanticTokens": lsp.WORKSPACE_SEMANTIC_TOKENS_REFRESH,
}


@dataclass
class _Task:
    """The analysis that one document is waiting for."""

    opening: bool = False
    seconds: float = 0.0
    progress: Progress | None = None
    restarted: bool = False
    excerpts: Excerpts | None = None
    has_reported_part: bool = False  # so the client must be told to pull again

    def drop_excerpts(self) -> None:
        if self.excerpts:
            self.excerpts.close()
        self.excerpts = None


class Analyser:
    def __init__(self, workspace: Workspace, collector: Collector) -> None:
        self.workspace = workspace
        self._client = workspace.client
        self._collector = collector
        self._tasks: dict[str, _Task] = {}
        self._unpublished: set[str] = set()
        self._failures: dict[str, Diagnostic] = {}  # for texts on which the analysis itself crashes

    def is_busy(self) -> bool:
        return bool(self._tasks)

    def must_wait(self, request: Message) -> bool:
        """Whether a request reads what is not analysed yet. One that names no document may read all."""
        if request.uri is None or (task := self._tasks.get(request.uri)) is None:
            return request.uri is None and self.is_busy()
        analysis = self.workspace.documents[request.uri].analysis
        is_lit_test = bool(analysis.script.steps)  # whose CHECK lines tie its chunks together
        if is_lit_test or not (task.opening or task.seconds > _SECONDS_BEFORE_EXCERPTS):
            return True
        task.excerpts = task.excerpts or Excerpts(analysis)
        if request.method != lsp.TEXT_DOCUMENT_DIAGNOSTIC:
            return not task.excerpts.serve(request)
        # After an edit, a part would make the other diagnostics vanish. In a log, later dumps decide what is a fault.
        is_slow_to_open, part = task.opening and task.seconds > _SECONDS_BEFORE_PROGRESS, task.excerpts.in_view
        return task.has_reported_part or not is_slow_to_open or part is None or part.log is not None

    def analysed(self, uri: str) -> Document | None:
        """For a request that need not wait. While the whole text is not analysed, the result has only an excerpt."""
        document, task = self.workspace.documents.get(uri), self._tasks.get(uri)
        if document and task and task.excerpts and task.excerpts.in_view:
            document = copy(document)
            document.analysis = task.excerpts.in_view
        return None if uri in self._failures else document

    def open(self, uri: str, version: int | None, text: str) -> None:
        self._drop(uri)
        analysis = Analysis(text, self.workspace.options(uri), postpones=True)
        describe_settings = partial(self.workspace.describe_settings, uri)
        self.workspace.documents[uri] = Document(uri, version, analysis, self._client, describe_settings)
        self._tasks[uri] = _Task(opening=True)

    def change(self, document: Document, version: int | None, changes: list[Change]) -> None:
        """Apply changes to the text. Analysing them waits until no more have arrived."""
        document.recent_edits.record(document.version, changes)
        document.version = version
        self._schedule(document)
        for where, text in changes:
            whole = Range(_START, document.analysis.source.end)
            document.analysis.edit(document.range(where) if where else whole, text)
        self._reconfigure(document)

    def close(self, uri: str) -> None:
        self._drop(uri)
        self.workspace.forget(uri)
        if not self.workspace.documents:
            self._collector.all_closed()
        if not self._client.pulls_diagnostics:
            self._client.notify(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, {"uri": uri, "diagnostics": []})

    def reconfigure(self) -> None:
        """Look at the settings again, and redo the documents whose options have changed."""
        self.workspace.options(None)  # reports bad settings even while nothing is open
        changed = [self._reconfigure(document) for document in self.workspace.documents.values()]
        if any(changed):
            self._refresh()

    def work(self) -> None:
        """Give one slice to the document that has had the least, so that a long task holds up no short one."""
        uri = min(self._tasks, key=lambda uri: self._tasks[uri].seconds)
        task, document = self._tasks[uri], self.workspace.documents[uri]
        excerpts = task.excerpts.unfinished if task.excerpts else []
        started = time.monotonic()
        try:
            for fraction in (excerpts[0] if excerpts else document.analysis).work():
                if (spent := time.monotonic() - started) > _SLICE_SECONDS:
                    task.seconds += spent
                    self._report(task, document, 0 if excerpts else fraction)
                    return
            if excerpts:
                del excerpts[0]
                return
        except Exception as error:
            log.exception("the analysis of %s failed", uri)
            task.drop_excerpts()
            self._restart(document)
            if not (task.opening or task.restarted):  # the fault may lie in the history of edits, not in the text
                task.restarted = True
                return
            self._failures[uri] = _internal_error(error)
        self._end_task(uri)
        self._unpublished.add(uri)
        if task.has_reported_part:
            self._client.request(lsp.WORKSPACE_DIAGNOSTIC_REFRESH)
        if task.opening:
            self._collector.document_analysed(uri)

    def is_finished(self) -> bool:
        """Whether a pause has no work. For when it is not busy."""
        return all(document.analysis.is_finished for document in self._sound_documents())

    def finish(self, must_stop: Callable[[], bool]) -> None:
        """In a pause, do the work that was put off, and deliver what the checks of very large functions find."""
        for document in self._sound_documents():
            if not document.analysis.is_finished and document.analysis.finish(must_stop):
                self._unpublished.add(document.uri)
                if self._client.pulls_diagnostics:
                    self._client.request(lsp.WORKSPACE_DIAGNOSTIC_REFRESH)

    def _sound_documents(self) -> list[Document]:
        return [document for uri, document in self.workspace.documents.items() if uri not in self._failures]

    def prepare(self) -> None:
        """While the user reads, get ready for the first completion."""
        from spv_lsp.ide.completion import vocabulary

        for document in islice(self.workspace.documents.values(), 1):
            vocabulary.prepare(document.analysis.dialect)

    def publish(self) -> None:
        """Push the diagnostics of the documents that are fully analysed."""
        while self._unpublished:
            uri = self._unpublished.pop()
            if not self._client.pulls_diagnostics:
                version = self.workspace.documents[uri].version
                params = {"uri": uri, "version": version, "diagnostics": self.diagnostics(uri)}
                self._client.notify(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    def diagnostics(self, uri: str) -> Encoded | list[Json]:
        document = self.workspace.documents.get(uri)
        if document is None:
            return []
        if task := self._tasks.get(uri):
            task.has_reported_part = True
        try:
            part = self.analysed(uri)
            return part.diagnostics() if part else [document.lsp_diagnostic(self._failures[uri])]
        except Exception as error:
            log.exception("listing the diagnostics of %s failed", uri)
            return [document.lsp_diagnostic(_internal_error(error))]

    def _reconfigure(self, document: Document) -> bool:
        options = self.workspace.options(document.uri)
        if options == document.analysis.options:
            return False
        self._schedule(document)
        document.analysis.configure(options)
        return True

    def _refresh(self) -> None:
        for name, method in _REFRESHES.items():
            is_offered = name != "diagnostics" or self._client.pulls_diagnostics
            if is_offered and self._client.supports(f"workspace.{name}.refreshSupport"):
                self._client.request(method)

    def _schedule(self, document: Document) -> None:
        self._unpublished.discard(document.uri)
        self._failures.pop(document.uri, None)
        self._tasks.setdefault(document.uri, _Task()).drop_excerpts()

    def _report(self, task: _Task, document: Document, fraction: float) -> None:
        if task.seconds > _SECONDS_BEFORE_PROGRESS:
            name = document.path.name if document.path else document.uri
            task.progress = task.progress or Progress(self._client, f"Checking {name}")
            task.progress.report(fraction)

    def _restart(self, document: Document) -> None:
        document.analysis = Analysis(document.analysis.source.text, document.analysis.options, postpones=True)

    def _end_task(self, uri: str) -> None:
        if task := self._tasks.pop(uri, None):
            task.drop_excerpts()
            if task.progress:
                task.progress.end()

    def _drop(self, uri: str) -> None:
        self._end_task(uri)
        self._unpublished.discard(uri)
        self._failures.pop(uri, None)
        if document := self.workspace.documents.pop(uri, None):
            document.analysis.close()
            self._collector.document_closed(uri)


def _internal_error(error: Exception) -> Diagnostic:
    return Diagnostic("internal-error", Severity.WARNING, apology("the analysis", error), Range(_START, _START))
