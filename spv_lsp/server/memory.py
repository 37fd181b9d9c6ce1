"""Run the cycle collector by hand, so that it never walks a large document during a keystroke.

An analysis is up to millions of long-lived objects, and Python's own schedule would walk them all, again and again.
Instead, what a large piece of work leaves is frozen (hidden from the collector) unseen, and the little that an edit
leaves is collected after its answer is out. Frozen objects still die by reference count; only frozen cycles wait for a
full collection, which is due when they could outnumber the live objects.
"""

from __future__ import annotations

import gc

_YOUNG = 2_000  # new objects that are worth a small collection
_BULK = 20_000  # more new objects than this would take too long to walk between two keystrokes
_OVERDUE = 3  # with this many doubtful objects for each live one, collect even though the user is busy


class Collector:
    def __init__(self) -> None:
        gc.disable()
        self._live = len(gc.get_objects())  # an estimate
        self._doubtful = 0  # frozen since the last full collection, and perhaps garbage by now
        gc.freeze()

    def keep_new_objects(self) -> None:
        """What was allocated lately is a newly opened document."""
        if (new := gc.get_count()[0]) > _BULK:
            self._live += new
            gc.freeze()

    def tidy(self) -> None:
        """For the moment after an answer: takes time in proportion to the work just done, or less."""
        new = gc.get_count()[0]
        if new < _YOUNG:
            return
        if new < _BULK:
            new -= gc.collect()
        self._doubtful += max(new, 0)
        gc.freeze()
        if self._doubtful > _OVERDUE * self._live:
            self._collect_all()

    def document_closed(self, last: bool) -> None:
        if last:  # little is alive now, so a full collection is quick
            self._doubtful += self._live + 1

    def rest(self) -> None:
        """For a pause in the user's work."""
        if self._doubtful > self._live:
            self._collect_all()

    def _collect_all(self) -> None:
        gc.unfreeze()
        gc.collect()
        gc.freeze()
        self._live, self._doubtful = gc.get_freeze_count(), 0
