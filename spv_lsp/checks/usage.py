"""Statements grouped by what they need, so that a change of target re-checks needs and not ops."""

from __future__ import annotations

from bisect import insort
from heapq import nsmallest

from spv_lsp.ir.nodes import Statement, order

_REMEMBERED = 32


class Group:
    """The statements with one set of needs, under one holder of targets."""

    __slots__ = ("_earliest", "holder", "members", "needs")

    def __init__(self, holder: Statement | None, needs: frozenset[object]) -> None:
        self.holder, self.needs = holder, needs
        self.members: dict[Statement, None] = {}
        self._earliest: list[Statement] = []

    def earliest(self, count: int) -> list[Statement]:
        """The first members in the text. Edits keep the answer up to date, so asking again is cheap."""
        if len(self._earliest) < min(count, len(self.members)):
            self._earliest = nsmallest(max(count, _REMEMBERED), self.members, key=order)
        return self._earliest[:count]

    def add(self, statement: Statement) -> None:
        self.members[statement] = None
        if self._earliest and order(statement) < order(self._earliest[-1]):
            insort(self._earliest, statement, key=order)
            del self._earliest[_REMEMBERED:]

    def remove(self, statement: Statement) -> None:
        del self.members[statement]
        if statement in self._earliest:
            self._earliest.remove(statement)


class Usage:
    def __init__(self) -> None:
        self.groups: dict[Statement | None, dict[frozenset[object], Group]] = {}
        self.changed: set[Statement | None] = set()  # holders whose groups changed since this was last emptied

    def add(self, statement: Statement, holder: Statement | None, needs: frozenset[object]) -> None:
        groups = self.groups.get(holder)
        if groups is None:
            groups = self.groups[holder] = {}
        group = groups.get(needs)
        if group is None:
            group = groups[needs] = Group(holder, needs)
        group.add(statement)
        statement.group = group
        self.changed.add(holder)

    def remove(self, statement: Statement) -> None:
        group: Group | None = statement.group
        if group:
            statement.group = None
            group.remove(statement)
            self.changed.add(group.holder)
            if not group.members:
                del self.groups[group.holder][group.needs]
                if not self.groups[group.holder]:
                    del self.groups[group.holder]
