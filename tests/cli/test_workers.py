"""The worker processes of the command line."""

import multiprocessing
import os
import signal
from contextlib import closing

import pytest

from spv_lsp.cli.files import FileError
from spv_lsp.cli.workers import Workers


def shout(name):
    if name.startswith("fatal"):
        os.kill(os.getpid(), signal.SIGKILL)
    return name.upper() * 500_000  # more than a pipe holds


def test_a_worker_that_dies_costs_only_its_own_file():
    names = ["fatal1", "fatal2", "a", "fatal3", "b"]
    with closing(Workers(shout, names)) as workers:
        workers.start(2)
        results = [workers.result(name) for name in names]
    assert [result.name for result in results if isinstance(result, FileError)] == ["fatal1", "fatal2", "fatal3"]
    assert [result for result in results if isinstance(result, str)] == [shout("a"), shout("b")]


@pytest.fixture
def own_handler():
    """A worker inherits it, and must not lose the signal to it."""
    before = signal.signal(signal.SIGTERM, lambda *_: None)
    yield
    signal.signal(signal.SIGTERM, before)


def test_closing_ends_workers_whose_results_nobody_reads(own_handler):
    earlier = set(multiprocessing.active_children())
    with closing(Workers(shout, "abcd")) as workers:
        workers.start(2)
        started = set(multiprocessing.active_children()) - earlier
    for worker in started:
        worker.join(30)
    assert [worker.exitcode for worker in started] == [-signal.SIGTERM] * 2
