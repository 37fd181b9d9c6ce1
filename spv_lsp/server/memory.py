"""Run the cycle collector by hand, so that it never walks a large document during a keystroke.

An analysis is up to millions of long-lived objects, and Python's own schedule would walk them all, again and again.
Instead, what a large piece of work leaves is frozen (hidden from the collector) unseen, and the little that an edit
leaves is collected after its answer is out. Frozen objects still die by reference count; only frozen cycles wait for a
full collection, which is due when they could outnumber the live objects.
"""

from __future__ import annotations

import gc
import sys
from contextlib import suppress

_YOUNG = 2_000  # new objects that are worth a small collection
_AGING = 12_000  # survivors of those, such as cached forms, that are worth a second look
_LASTING = 50_000  # more than the bounded caches hold, whose contents must not be frozen and then dropped
_BULK = 20_000  # more new objects than this would take too long to walk between two keystrokes
_OVERDUE = 3  # with this many doubtful objects for each live one, collect even though the user is busy


class Collector:
    def __init__(self) -> None:
        gc.disable()
        self._live = 0  # an estimate
        self._doubtful = 0  # frozen since the last full collection, and perhaps garbage by now
        self._aging = 0
        self._all_closed = self._holds_free_memory = False
        self._sizes: dict[str, int] = {}  # the objects of each large document

    def started(self) -> None:
        """Take all that exists now to live for good."""
        self._live = max(gc.get_count()[0], _BULK)  # the collector is off from the start, and a true count is slow
        gc.freeze()

    def document_analysed(self, uri: str) -> None:
        """Take what was allocated lately to be this newly opened document."""
        self._all_closed = False
        if (new := gc.get_count()[0]) > _BULK:
            self._sizes[uri] = new
            self._live += new
            gc.freeze()

    def tidy(self) -> None:
        """For the moment after an answer: takes time in proportion to the work just done, or less."""
        new = gc.get_count()[0]
        if new > _BULK:
            self._freeze(new)
        elif new > _YOUNG:
            gc.collect(0)
            self._aging += new
        if self._aging > _AGING:
            gc.collect()
            self._aging = 0
            if (lasting := len(gc.get_objects())) > _LASTING:  # which leaves out the frozen ones
                self._freeze(lasting)

    def document_closed(self, uri: str) -> None:
        size = self._sizes.pop(uri, 0)
        self._live = max(self._live - size, _BULK)
        self._doubtful += size
        self._holds_free_memory |= size > 0

    def all_closed(self) -> None:
        """Now a full collection is quick, and no keystroke can be waiting for it."""
        self._all_closed = self._holds_free_memory = True

    def rest(self) -> None:
        """For a pause in the user's work."""
        if self._all_closed or self._doubtful > self._live:
            self._all_closed = False
            self._collect_all()
        if self._holds_free_memory:
            self._holds_free_memory = False
            _trim_heap()

    def _freeze(self, objects: int) -> None:
        gc.freeze()
        self._aging = 0
        self._doubtful += objects
        if self._doubtful > _OVERDUE * self._live:
            self._collect_all()

    def _collect_all(self) -> None:
        gc.unfreeze()
        gc.collect()
        gc.freeze()
        self._live, self._doubtful = gc.get_freeze_count(), 0


def _trim_heap() -> None:
    """Give freed memory back to the system."""
    # Python's cache of attribute lookups collects names from all over the heap, and each one pins a megabyte.
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()  # noqa: SLF001 (documented)
    # glibc keeps freed memory for later unless it is asked; other C libraries have no such function.
    with suppress(ImportError, OSError, AttributeError, TypeError):
        import ctypes

        ctypes.CDLL(None).malloc_trim(0)
