"""Keep signals from coming at a bad moment, and from being lost."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager

# The longest wait in one system call. Python sleeps through a Ctrl-C that came just before it, or to another thread.
SECONDS_ASLEEP = 0.1


@contextmanager
def deferred(*numbers: signal.Signals) -> Iterator[None]:
    """Hold back signals in this thread, and until `release` in the threads and processes that it starts meanwhile."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, numbers)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def release(number: signal.Signals) -> None:
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {number})
