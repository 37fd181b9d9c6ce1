"""Who has read what, so that an edit runs only those checks and queries again that it can affect.

Say that 500 derivative ops have asked the query "which stages reach this function?", which has read the module's call
graph. A new call anywhere changes that graph, and the query is asked again. If its answer is the same, the 500 ops
are left alone.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import fields, is_dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from spv_lsp.ir.nodes import Statement


class _State(Enum):
    FRESH = auto()
    DOUBTFUL = auto()  # an answer that it has read may have changed
    STALE = auto()  # something that it has read has changed


_FRESH, _DOUBTFUL, _STALE = _State  # looking up a member costs as much as a call


class _Answer:
    """What one query said about one statement. One that was handed to `keep` has no `compute`."""

    __slots__ = ("compute", "depth", "key", "solve", "state", "subject", "value")

    def __init__(self, key: Hashable, subject: Statement | None, compute: Callable[[], Any] | None) -> None:
        self.key, self.subject, self.compute = key, subject, compute
        self.state = _STALE
        self.value: Any = NOTHING
        self.depth = 0  # of a kept one: above that of each that it has read, or equal where they may form a circle
        self.solve: Callable[[Any], None] | None = None  # keeps a new answer for the key; None on such a circle


NOTHING = object()
_Reader = Statement | _Answer
_MOST_SOLVED_AGAIN = 32


class Solution(NamedTuple):
    key: Hashable
    subject: Statement
    value: Any
    reads: list[Hashable]
    used: list[Hashable]  # the keys of others that were found with it


class Dependencies:
    def __init__(self) -> None:
        self.reads: list[Hashable] = []  # of the running check: keys of `Changes.touched`, and answers
        self.read_by: dict[_Reader, list[Hashable]] = {}
        self.unfiled: list[_Reader] = []  # those in `read_by` that its inverse still lacks
        self._inverse: dict[Hashable, dict[_Reader, None]] = {}
        self._answers: dict[Hashable, _Answer] = {}
        self._unread: list[_Answer] = []
        self._dropped: list[_Answer] = []
        self._touched: Set[Hashable] = frozenset()
        self._stale: dict[Statement, None] = {}

    def record(self, reader: _Reader, start: int = 0) -> None:
        """Note who has made the reads from a position on."""
        self.read_by[reader] = self.reads[start:]
        del self.reads[start:]
        self.unfiled.append(reader)

    def file(self, must_stop: Callable[[], object] | None = None) -> None:
        """File each reader under its keys. Only edits need that, so opening a text does not wait for it."""
        readers_of = self._inverse
        while self.unfiled and not (must_stop and must_stop()):
            reader = self.unfiled.pop()
            for key in self.read_by[reader]:
                readers = readers_of.get(key)
                if readers is None:
                    readers_of[key] = {reader: None}
                else:
                    readers[reader] = None

    @property
    def _readers(self) -> dict[Hashable, dict[_Reader, None]]:
        if self.unfiled:
            self.file()
        return self._inverse

    def close(self) -> None:
        """Break the reference cycles: each answer knows the context that holds it."""
        for table in (self.read_by, self._inverse, self._answers, self.unfiled, self._unread, self._dropped):
            table.clear()

    def discard_reads(self) -> None:
        """For a check whose result nobody keeps."""
        self._unread += [key for key in self.reads if type(key) is _Answer]
        self.reads.clear()

    def forget(self, reader: _Reader) -> None:
        readers_of = self._readers
        for key in self.read_by.pop(reader, ()):
            readers = readers_of.get(key, {})
            readers.pop(reader, None)
            if not readers:
                readers_of.pop(key, None)
                if type(key) is _Answer:
                    self._unread.append(key)

    def known(self, key: Hashable) -> Any:
        """The answer if it is up to date, which then counts as read. Else NOTHING."""
        answer = self._answers.get(key)
        if answer is None or answer.state is not _FRESH or answer.value is NOTHING:
            return NOTHING
        self.reads.append(answer)
        return answer.value

    def __contains__(self, key: Hashable) -> bool:
        return key in self._answers

    def keep(self, solutions: Sequence[Solution], solve: Callable[[Any], None]) -> None:
        """File answers that were found together, if possible each after those that it used.

        They can depend on each other in circles, so one that is in doubt is dropped, with all that have read it.
        """
        answers = [_Answer(key, subject, None) for key, subject, *_ in solutions]
        self._answers.update({answer.key: answer for answer in answers})
        is_in_order = True
        for answer, (_, subject, value, reads, used) in zip(answers, solutions, strict=True):
            start, inputs = len(self.reads), [self._answers[key] for key in used]
            is_in_order = is_in_order and all(earlier.depth for earlier in inputs)
            self.reads += (keys := [subject, *dict.fromkeys(reads), *inputs])
            self.record(answer, start)
            answer.depth = 1 + max([key.depth for key in keys if type(key) is _Answer], default=0)
            answer.state, answer.value, answer.solve = _FRESH, value, solve
        if not is_in_order:
            depth = max(answer.depth for answer in answers)
            for answer in answers:
                answer.depth, answer.solve = depth, None

    def ask(self, key: Hashable, subject: Statement, compute: Callable[[], Any]) -> Any:
        answer = self._answers.get(key)
        if answer is None:
            answer = self._answers[key] = _Answer(key, subject, compute)
        self.reads.append(answer)
        if answer.state is not _FRESH or answer.value is NOTHING:
            self._refresh(answer)
        return answer.value

    def affected_by(self, touched: Set[Hashable]) -> dict[Statement, None]:
        """Bring the answers up to date, and return the statements that must be checked again."""
        self._touched, self._stale = touched, {}
        keys = self._readers.keys() & touched
        shields = self._shields(keys)
        for answer in shields:  # so that no doubt spreads through it yet
            self.forget(answer)
        self._doubt([answer for key in keys for answer in self._mark_readers(key)])
        self._doubt([answer for shield in shields for answer in self._solve_again(shield)])
        stale, self._touched, self._stale = self._stale, frozenset(), {}
        return stale

    def _shields(self, keys: Iterable[Hashable]) -> list[_Answer]:
        """The kept answers next to an edit. If they stay the same, a long chain of values after them is spared."""
        nearest = {reader: None for key in keys for reader in self._readers[key] if type(reader) is _Answer}
        unedited = (answer for answer in nearest if answer.solve and answer.subject not in self._touched)
        shields = [answer for answer in unedited if answer.subject and answer.subject.live]
        return shields if len(shields) <= _MOST_SOLVED_AGAIN else []

    def _solve_again(self, old: _Answer) -> list[_Answer]:
        """The answers to drop: none if it still holds. One that got deeper may now rest on itself, so it does not."""
        del self._answers[old.key]
        start = len(self.reads)
        if old.solve and old in self._readers:
            with suppress(Exception):  # its readers will ask again, and the crash is reported as theirs
                old.solve(old.key)
        del self.reads[start:]
        new = self._answers.get(old.key)
        if new is None:
            return [old]
        if not new.solve or new.depth > old.depth or new.value != old.value or _holds_any(old.value, self._touched):
            return [old, new]
        self.reads += self.read_by[new]
        self.record(old, start)
        self.forget(new)
        self._answers[old.key] = old
        return []

    def _doubt(self, suspects: list[_Answer]) -> None:
        for answer in suspects:  # which grows meanwhile
            if answer.compute is None:
                suspects += self._mark_readers(answer)
            for reader in self._readers.get(answer, ()):
                if type(reader) is _Answer and reader.state is _FRESH:
                    reader.state = _DOUBTFUL
                    suspects.append(reader)
        for answer in suspects:
            if answer.compute is None:
                if self._answers.get(answer.key) is answer:
                    del self._answers[answer.key]
                self.forget(answer)
                answer.state = _FRESH
        for answer in suspects:
            self._refresh_quietly(answer)

    def drop_affected(self, touched: Set[Hashable]) -> list[Statement]:
        """Like `affected_by`, but it computes nothing: each answer that may have changed is dropped.

        What those have read can be long, so clearing that away waits for `drop_unread`.
        """
        keys, readers = list(self._readers.keys() & touched), dict[_Reader, None]()
        for key in keys:  # which grows meanwhile
            fresh = [reader for reader in self._readers.get(key, ()) if reader not in readers]
            readers.update(dict.fromkeys(fresh))
            keys += [reader for reader in fresh if type(reader) is _Answer]
        for reader in readers:
            if type(reader) is _Answer and self._answers.get(reader.key) is reader:
                del self._answers[reader.key]
                self._dropped.append(reader)
        return [reader for reader in readers if isinstance(reader, Statement)]

    def drop_unread(self) -> None:
        """Forget the answers that nobody asks for any more."""
        while self._dropped:
            self.forget(self._dropped.pop())
        while self._unread:
            answer = self._unread.pop()
            if answer not in self._readers and self._answers.get(answer.key) is answer:
                del self._answers[answer.key]
                self.forget(answer)

    def _mark_readers(self, key: Hashable) -> list[_Answer]:
        answers = []
        for reader in self._readers.get(key, ()):
            if isinstance(reader, Statement):
                self._stale[reader] = None
            elif reader.state is not _STALE:
                reader.state = _STALE
                answers.append(reader)
        return answers

    def _refresh_quietly(self, answer: _Answer) -> None:
        """A query that crashes has no value, so its readers ask it again, and the crash is reported as theirs."""
        if answer.state is not _FRESH:
            try:
                self._refresh(answer)
            except Exception:
                self._mark_readers(answer)

    def _refresh(self, answer: _Answer) -> None:
        if answer in self.read_by:
            for key in self.read_by[answer]:
                if type(key) is _Answer and answer.state is _DOUBTFUL:
                    self._refresh_quietly(key)
            if answer.state is _DOUBTFUL and answer.value is not NOTHING:
                answer.state = _FRESH
                return
            self.forget(answer)
        old, answer.value, start = answer.value, NOTHING, len(self.reads)
        self.reads.append(answer.subject)
        try:
            answer.value = answer.compute() if answer.compute and answer.subject and answer.subject.live else NOTHING
        finally:
            answer.state = _FRESH
            self.record(answer, start)
        if self._touched and (old is NOTHING or old != answer.value or _holds_any(old, self._touched)):
            self._mark_readers(answer)


def _holds_any(value: object, touched: Set[Hashable]) -> bool:
    """Whether a value holds a statement that now reads differently, though it is the same object."""
    if isinstance(value, Statement):
        return value in touched
    parts: Iterable[object] = ()
    if isinstance(value, Mapping):
        parts = (*value, *value.values())
    elif isinstance(value, tuple | list | Set):
        parts = value
    elif is_dataclass(value) and type(value).__eq__ is not object.__eq__:  # not so types and attributes
        parts = [getattr(value, field.name) for field in fields(value)]
    return any(_holds_any(part, touched) for part in parts if not isinstance(part, str | int))
