"""Worker processes that can be ended at any moment.

The standard pools do not fit. ProcessPoolExecutor hangs or prints a traceback if a worker is ended at the wrong time,
and multiprocessing.Pool waits for ever for a worker that died.
"""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Generic, TypeVar, cast

from spv_lsp.cli.files import FileError
from spv_lsp.cli.signals import SECONDS_ASLEEP, deferred, release

_Result = TypeVar("_Result")

# fork shares the warm-up
_PROCESS = multiprocessing.get_context("fork").Process if sys.platform == "linux" else multiprocessing.Process


class Workers(Generic[_Result]):
    """Each has a pipe of its own, and takes the next name when its last result is read."""

    def __init__(self, work: Callable[[str], _Result], names: Iterable[str]) -> None:
        self._work = work
        self._names = deque(names)
        self._pipes: list[Connection] = []  # kept, because a Ctrl-C during a destructor is lost
        self._busy: dict[Connection, str] = {}
        self._done: dict[str, _Result | FileError] = {}

    def start(self, count: int) -> None:
        for _ in range(count):
            ours, theirs = multiprocessing.Pipe()
            with theirs, deferred(signal.SIGINT, signal.SIGTERM):  # or our handlers would take them in the worker
                _PROCESS(target=_serve, args=(self._work, theirs), daemon=True).start()
            self._pipes.append(ours)
            self._assign(ours)

    def result(self, name: str) -> _Result | FileError:
        while name not in self._done:
            for pipe in wait(self._busy, SECONDS_ASLEEP):
                self._receive(cast(Connection, pipe))
        return self._done.pop(name)

    def close(self) -> None:
        for worker in multiprocessing.active_children():
            worker.terminate()
        for pipe in self._pipes:
            pipe.close()

    def _receive(self, pipe: Connection) -> None:
        name = self._busy.pop(pipe)
        try:
            self._done[name] = pipe.recv()
        except (EOFError, OSError):
            self._done[name] = FileError(name, "not done: a worker process died, perhaps for lack of memory")
            self.start(min(1, len(self._names)))
        else:
            self._assign(pipe)

    def _assign(self, pipe: Connection) -> None:
        if self._names:
            self._busy[pipe] = name = self._names.popleft()
            with suppress(OSError):  # reading the result tells that the worker died
                pipe.send(name)


def _serve(work: Callable[[str], object], pipe: Connection) -> None:
    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process; the parent ends the workers
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_follow_parent, daemon=True).start()
    release(signal.SIGTERM)  # only for the working thread, which knows when it is safe to end
    with suppress(EOFError, OSError):
        while True:
            pipe.send(work(pipe.recv()))


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
