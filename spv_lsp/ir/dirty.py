"""The lines that edits have changed since the last update."""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.text.source import LineChange

_MOST_STRETCHES = 64


class Stretch(NamedTuple):
    """Lines `first` to `stop` of the present text, which are `growth` more than those that they replace."""

    first: int
    stop: int
    growth: int


def with_change(stretches: list[Stretch], change: LineChange) -> list[Stretch]:
    """Add a change to stretches that are in order and apart."""
    first, stop, growth = change.first, change.first + change.removed, change.added - change.removed
    before = [stretch for stretch in stretches if stretch.stop < first]
    met = [stretch for stretch in stretches[len(before) :] if stretch.first <= stop]
    later = [Stretch(s.first + growth, s.stop + growth, s.growth) for s in stretches[len(before) + len(met) :]]
    merged = Stretch(
        min([first, *(stretch.first for stretch in met)]),
        max([stop, *(stretch.stop for stretch in met)]) + growth,
        growth + sum(stretch.growth for stretch in met),
    )
    result = [*before, merged, *later]
    if len(result) > _MOST_STRETCHES:
        return [Stretch(result[0].first, result[-1].stop, sum(stretch.growth for stretch in result))]
    return result
