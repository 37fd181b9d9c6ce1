"""Apply fixes with nobody there to choose: `check --fix`, and the editor's fix-all.

One fix can reveal another fault, and two can collide, so they are applied in rounds until none is left.
"""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence
from contextlib import closing

from spv_lsp.analysis import Analysis
from spv_lsp.fixes.fixer import Fixer
from spv_lsp.ir.dirty import Stretch, with_change
from spv_lsp.text.diagnostic import Fix
from spv_lsp.text.source import Position, Range, Source, TextEdit

_MOST_ROUNDS = 100  # a file needs a few, and one more for each 1,000 diagnostics, as no more are shown at once


def fix_in_place(analysis: Analysis, unsafe_too: bool = False) -> list[Stretch]:
    """Returns the lines that have changed."""
    changed: list[Stretch] = []
    for _ in range(_MOST_ROUNDS):
        edits = _compatible_edits(Fixer(analysis).bulk_fixes(unsafe_too))
        if not edits:
            break
        for edit in reversed(edits):
            changed = with_change(changed, analysis.edit(edit.range, edit.text))
    return changed


def fix_all(analysis: Analysis) -> list[TextEdit]:
    """The edits that give the text that `check --fix` would. The analysis stays as it is."""
    if not Fixer(analysis).bulk_fixes(unsafe_too=False):  # most saves end here, without a second analysis
        return []
    with closing(Analysis(analysis.source.text, analysis.options)) as copy:
        return _edits_between(analysis.source, copy.source, fix_in_place(copy))


def _edits_between(old: Source, new: Source, changed: list[Stretch]) -> list[TextEdit]:
    edits, shift = [], 0
    for first, stop, growth in changed:
        start, end = Position(first - shift, 0), Position(stop - shift - growth, 0)
        edits.append(TextEdit(Range(old.clamp(start), old.clamp(end)), "".join(new.lines[first:stop])))
        shift += growth
    return edits


def _compatible_edits(fixes: Iterable[Fix]) -> list[TextEdit]:
    """In the order of the text. A fix that collides with an earlier one is left for the next round."""
    edits: list[TextEdit] = []
    taken: list[Range] = []
    for fix in {fix.edits: fix for fix in fixes}.values():
        if not any(_collides(edit.range, taken) for edit in fix.edits):
            edits += fix.edits
            for edit in fix.edits:
                insort(taken, edit.range)
    return sorted(edits, key=lambda edit: edit.range)


def _collides(new: Range, taken: Sequence[Range]) -> bool:
    index = bisect_left(taken, new)
    return any(_collide(old, new) for old in taken[max(index - 1, 0) : index + 1])


def _collide(first: Range, second: Range) -> bool:
    """Whole lines may be added side by side, or removed side by side. Other edits must not even touch."""
    are_lines = not any(place.column for place in (*first, *second))
    if are_lines and (first.start == first.end) == (second.start == second.end):
        return first.start < second.end and second.start < first.end
    return first.start <= second.end and second.start <= first.end
