"""Long work, such as a run of the user's compiler, on a thread of its own while the server goes on.

pygls lets a handler be a generator that yields a function for its thread pool, and resumes it on whichever thread
completes the function's future. This pool completes futures on the main thread, so the handler may read documents both
before and after the job. The job itself must not: give it a copy of the text.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from pygls.lsp.server import LanguageServer

from spv_lsp.server.client import Client
from spv_lsp.server.progress import Progress

_Result = TypeVar("_Result")
_SECONDS_TO_STOP = 1.0


@dataclass(frozen=True)
class Job:
    """What the work may use from its thread."""

    cancelled: threading.Event  # set if the user or the client gives up; the work should then end its processes
    report: Callable[[float], None]  # the fraction done


class Jobs:
    def __init__(self, server: LanguageServer, call_soon: Callable[[Callable[[], object]], None]) -> None:
        self._server = server
        self._call_soon = call_soon
        self._threads = ThreadPoolExecutor(thread_name_prefix="job")
        self._running: dict[Future[Any], tuple[object, Job]] = {}  # with the id of the request that started each

    def run(self, client: Client, title: str, work: Callable[[Job], _Result]) -> Generator[Any, Any, _Result]:
        """For `yield from` in a handler. It shows a progress bar, and returns or raises what `work` does."""
        cancelled = threading.Event()
        progress = Progress(client, title, on_cancel=cancelled.set)
        job = Job(cancelled, lambda fraction: self._call_soon(partial(progress.report, fraction)))
        outcome = self._threads.submit(work, job)
        self._running[outcome] = self._server.protocol.msg_id, job
        outcome.add_done_callback(lambda _: self._call_soon(partial(self._end, outcome, progress)))
        yield self._server.thread()(lambda: None), (outcome,), None
        return outcome.result()

    def submit(self, _marked_for_a_thread: object, outcome: Future[Any]) -> Future[None]:
        """pygls calls this with what `run` yields, and resumes the handler when the future is done."""
        resumed: Future[None] = Future()
        resume = partial(copy_context().run, resumed.set_result, None)  # the context holds the request's id
        outcome.add_done_callback(lambda _: self._call_soon(resume))
        return resumed

    def cancel(self, request_id: object) -> bool:
        """Cancel the jobs of a request, and say whether it has any."""
        jobs = [job for started_by, job in self._running.values() if started_by == request_id]
        for job in jobs:
            job.cancelled.set()
        return bool(jobs)

    def stop(self) -> None:
        """Give all jobs a moment to end their processes."""
        for _, job in self._running.values():
            job.cancelled.set()
        wait(self._running, _SECONDS_TO_STOP)

    def _end(self, outcome: Future[Any], progress: Progress) -> None:
        del self._running[outcome]
        progress.end()
