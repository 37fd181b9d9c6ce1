"""The fixes of warnings that have one right mend, and so can be applied without asking."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence

from spv_lsp.checks.rules import all_codes
from spv_lsp.fixes.kept_comments import keeping_comments
from spv_lsp.text.diagnostic import Diagnostic, Fix, Severity
from spv_lsp.text.source import Range, Source, TextEdit


def _certain_fix(diagnostic: Diagnostic, fixes: Sequence[Fix]) -> Fix | None:
    """By the code's usual severity, as a setting may have made any warning an error."""
    code = all_codes().get(diagnostic.code)
    if code is None or code.severity is not Severity.WARNING:
        return None
    return next((fix for fix in fixes if fix.preferred and not fix.is_guess), None)


def _collide(first: Range, second: Range) -> bool:
    """Whole lines may be added side by side, or removed side by side. Other edits must not even touch."""
    are_lines = not any(place.column for place in (*first, *second))
    if are_lines and (first.start == first.end) == (second.start == second.end):
        return first.start < second.end and second.start < first.end
    return first.start <= second.end and second.start <= first.end


def _collides(new: Range, taken: Sequence[Range]) -> bool:
    index = bisect_left(taken, new)
    return any(_collide(old, new) for old in taken[max(index - 1, 0) : index + 1])


def with_rule_fixes(
    edits: Iterable[TextEdit], offers: Iterable[tuple[Diagnostic, Sequence[Fix]]], source: Source
) -> list[TextEdit]:
    """Add the edits of each certain fix. One that would collide with an earlier one is left for the next round."""
    chosen = dict.fromkeys(edits)
    taken = sorted(edit.range for edit in chosen)
    for fix in filter(None, (_certain_fix(*offer) for offer in offers)):
        fix = keeping_comments(fix, source)
        fresh = [edit for edit in fix.edits if edit not in chosen]
        if len(fresh) == len(fix.edits) and not any(_collides(edit.range, taken) for edit in fresh):
            for edit in fresh:
                chosen[edit] = None
                insort(taken, edit.range)
    return list(chosen)
