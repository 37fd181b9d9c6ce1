"""What each pass changed.

A pass on functions dumps one function, and the next pass on the module dumps all of it. Comparing that with the last
dump of the module would blame the second pass for the work of the first. So we keep the program as the dumps so far
have shown it, as a tree of containers, and each dump is compared with its part of that tree and then replaces it.

After an edit the tree is built again, but no line is read or compared unless it lies in a dump that was edited.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from spv_lsp.ir.nodes import Region
from spv_lsp.logs.comparison import Comparison, compare
from spv_lsp.logs.dumps import Dump
from spv_lsp.logs.printed import Key, Printed, printed_in

_without_values = re.compile(r"%[\w$.-]+").sub


@dataclass
class Step:
    """One dump, with the same op as it was before."""

    dump: Dump
    after: Printed
    # The op and each container in it, in the order of the text, as their last dumps show them. None if there are none.
    before: list[Printed] | None

    @cached_property
    def comparison(self) -> Comparison | None:
        if self.before is None:
            return None
        before, after = (list(_lines(iter(parts))) for parts in (self.before, _Container(self.after).parts()))
        return compare(before, after)

    @cached_property
    def summary(self) -> str:
        if self.comparison is None:
            return "first dump of this op"
        added, removed = self.comparison.added, self.comparison.removed
        change = "no change" if self.changed_nothing else f"+{added:,} -{removed:,} lines"
        return change if self.dump.banner.title.startswith("After") else f"{change} since the dump before"

    @cached_property
    def changed_nothing(self) -> bool:
        return self.comparison is not None and not self.comparison.added and not self.comparison.removed


def history_of(dumps: Iterable[Dump], lines: Sequence[str], earlier: Mapping[Region, Step]) -> dict[Region, Step]:
    """By chunk. `earlier` are the steps of an earlier version of the text."""
    program, steps = _Program(), dict[Region, Step]()
    for dump in dumps:
        step = earlier.get(dump.chunk)
        after = step.after if step and step.dump is dump else printed_in(dump.chunk, lines)
        if after:
            before = program.take(after)
            is_kept = step and step.after is after and step.before == before
            steps[dump.chunk] = step if step and is_kept else Step(dump, after, before)
    return steps


def _lines(parts: Iterator[Printed], indent: int = 0) -> Iterator[str]:
    """Of the next op among `parts`, which is followed by those inside it."""
    printed, margin = next(parts), " " * indent
    for text, inner in zip(printed.texts, [*printed.inner, None], strict=True):
        yield from (margin + line for line in text) if margin else text
        if inner:
            yield from _lines(parts, indent + inner.indent)


class _Container:
    """A module or a function of the program."""

    __slots__ = ("inner", "outer", "printed")

    def __init__(self, printed: Printed, outer: _Container | None = None) -> None:
        self.printed, self.outer = printed, outer
        self.inner = [_Container(inner, self) for inner in printed.inner]

    def parts(self) -> list[Printed]:
        """Its own and those of all inside it, in the order of the text."""
        parts, pending = [], [self]
        while pending:
            parts.append((container := pending.pop()).printed)
            pending += reversed(container.inner)
        return parts

    def descendants(self) -> Iterator[_Container]:
        pending = [self]
        while pending:
            yield from (inner := pending.pop().inner)
            pending += inner

    def ancestors(self) -> Iterator[_Container]:
        container = self
        while container.outer:
            yield (container := container.outer)


class _Program:
    def __init__(self) -> None:
        self._by_key: defaultdict[Key, dict[_Container, int]] = defaultdict(dict)  # each with when it was last shown
        self._by_symbol: defaultdict[str, set[_Container]] = defaultdict(set)
        self._clock = count()

    def take(self, printed: Printed) -> list[Printed] | None:
        """Put an op in the place of its earlier self, and return the parts of that."""
        shown = _Container(printed)
        known = self._same_op(shown)
        before = known.parts() if known else None
        if known:  # the containers around it hold this object
            for container in (known, *known.descendants()):
                del self._by_key[container.printed.key][container]
                self._by_symbol[container.printed.key[1]].remove(container)
            known.printed, known.inner, shown = printed, shown.inner, known
            for container in known.inner:
                container.outer = known
        for container in (*shown.descendants(), shown):
            self._by_key[container.printed.key][container] = next(self._clock)
            self._by_symbol[container.printed.key[1]].add(container)
        return before

    def _same_op(self, shown: _Container) -> _Container | None:
        """Modules seldom have names, so they are told apart by the symbols in them, and failing that by their text."""
        candidates = self._by_key[shown.printed.key]
        best = (len(candidates) > 1 and self._with_same_symbols(shown)) or list(candidates)
        for features_of in (_symbols_in, _shapes_in):
            if len(best) > 1:
                own = features_of(shown)
                likeness = [len(own & theirs) / (len(own | theirs) or 1) for theirs in map(features_of, best)]
                most = max(likeness)
                best = [candidate for candidate, score in zip(best, likeness, strict=True) if score == most]
        return max(best, key=candidates.__getitem__, default=None)

    def _with_same_symbols(self, shown: _Container) -> list[_Container]:
        """They are found from its rarest symbol, since a log can have thousands of executables with one name."""
        own = _symbols_in(shown)
        holders = min(map(self._by_symbol.__getitem__, own), key=len, default=set())
        around = {outer for holder in holders for outer in holder.ancestors() if outer.printed.key == shown.printed.key}
        return [candidate for candidate in around if _symbols_in(candidate) == own]


def _symbols_in(container: _Container) -> set[str]:
    return {inner.printed.key[1] for inner in container.descendants()}


def _shapes_in(container: _Container) -> set[str]:
    return {_without_values("", line) for line in _lines(iter(container.parts()))}
