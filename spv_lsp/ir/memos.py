"""What was derived from an op and its inside, kept until an edit touches them.

A file of 500 modules has 500 lenses, and an edit can change one. So a feature keeps its result for a statement in
`memos[statement]`, and finds that dict empty again after an edit of
- a line of the statement, or anything in its regions;
- a name that it uses, or anything that its checks have read;
- the target around it, if the statement has regions.

An edit above a statement moves it and leaves its memo, so whoever keeps a line there must also keep the statement's.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence, Set
from typing import Any

from spv_lsp.ir.dirty import Stretch
from spv_lsp.ir.document import Document
from spv_lsp.ir.index import Changes
from spv_lsp.ir.nodes import Region, Statement

_MOST_EDITED = 2000  # lines or statements. Past this, it is quicker to forget everything.


class Memos(defaultdict[Statement, dict[Hashable, Any]]):
    def __init__(self) -> None:
        super().__init__(dict)

    def forget(self, edited: Set[Statement] | None, changes: Changes) -> None:
        """Call it after the checks, which add what they have run on again to `changes.stale`."""
        if edited is None or len(changes.stale) > _MOST_EDITED:
            self.clear()
        if not self or edited is None:
            return
        touched = {*edited, *changes.stale}
        regions = {statement.block.region for statement in touched}
        regions.update(key for key in changes.touched if isinstance(key, Region))
        for region in regions:
            if region.owner:
                touched.update((region.owner, *region.owner.ancestors()))
        for statement in changes.removed:
            for region in statement.regions:
                if region.target_scope is statement:
                    touched.update(inner.owner for inner in region.descendants(into_isolated=True) if inner.owner)
        for statement in touched:
            self.pop(statement, None)


def edited_statements(document: Document, stretches: Sequence[Stretch], changes: Changes) -> set[Statement] | None:
    """Those on the edited lines, the one before each stretch, and those that were removed. None if they are many."""
    size = len(changes.removed) + sum(stretch.stop - stretch.first for stretch in stretches)
    if changes.is_first or size > _MOST_EDITED:
        return None
    edited = set(changes.removed)
    for stretch in stretches:
        before = document.sequence.at((stretch.first, -1))
        edited.add(before.whole)
        for segment in document.sequence.after(before):
            if segment.line >= stretch.stop:
                break
            edited.add(segment.whole)
    return edited
