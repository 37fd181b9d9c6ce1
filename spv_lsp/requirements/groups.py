"""Statements grouped by their requirements, so that a change of target checks each group and not each op."""

from __future__ import annotations

from bisect import insort
from collections.abc import Iterable, Iterator
from heapq import nsmallest

from spv_lsp.ir.nodes import Statement, order
from spv_lsp.model.parsed_op import ParsedOp, Role
from spv_lsp.requirements.of_ops import ENTRY_POINT
from spv_lsp.targets.target import target_scope_of
from spv_lsp.text.spelling import counted

_REMEMBERED = 32
_USES_SHOWN = 3


class RequirementGroup:
    """The statements with one set of requirements, under one target scope."""

    __slots__ = ("_earliest", "is_blamed", "members", "requirements", "target_scope", "was_asked")

    def __init__(self, target_scope: Statement | None, requirements: frozenset[object]) -> None:
        self.target_scope, self.requirements = target_scope, requirements
        self.members: dict[Statement, None] = {}
        self.was_asked = False  # for its members, by a rule or by a report
        self.is_blamed = False  # a rule has asked; the engine tells that from `was_asked`
        self._earliest: list[Statement] = []

    def earliest(self, count: int) -> list[Statement]:
        """The first members in the text. Edits keep the answer up to date, so asking again is cheap."""
        self.was_asked = True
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


class RequirementGroups:
    """An op that joins or leaves a group matters only if it is its only one, or if the group is blamed."""

    def __init__(self) -> None:
        self.groups: dict[Statement | None, dict[frozenset[object], RequirementGroup]] = {}
        self._changed: set[Statement | None] = set()
        self._emptied: set[RequirementGroup] = set()  # an edited op mostly comes back to its group

    def add(self, statements: Iterable[Statement]) -> None:
        """Those that have needs and no group yet. Each has its plan."""
        block = None
        for statement in statements:
            requirements = statement.parsed.plan.requirements
            if not requirements or statement.group is not None:
                continue
            if statement.block is not block or type(statement) is not Statement:
                if _is_label_of_host(statement):
                    continue
                block, target_scope = None if statement.regions else statement.block, target_scope_of(statement)
                groups = self.groups.setdefault(target_scope, {})
            group = groups.get(requirements)
            if group is None or group.is_blamed:
                self._changed.add(target_scope)
            if group is None:
                group = groups[requirements] = RequirementGroup(target_scope, requirements)
            group.add(statement)
            statement.group = group

    def remove(self, statement: Statement) -> None:
        group: RequirementGroup | None = statement.group
        if group:
            statement.group = None
            group.remove(statement)
            if group.is_blamed:
                self._changed.add(group.target_scope)
            if not group.members:
                self._emptied.add(group)

    def take_changed(self) -> set[Statement | None]:
        """Finish an update. The result has the target scopes on which a rule may now find something else."""
        changed, emptied = self._changed, [group for group in self._emptied if not group.members]
        self._changed, self._emptied = set(), set()
        for group in emptied:
            changed.add(group.target_scope)
            del self.groups[group.target_scope][group.requirements]
            if not self.groups[group.target_scope]:
                del self.groups[group.target_scope]
        return changed


def _is_label_of_host(statement: Statement) -> bool:
    """A label has no dialect. Its arguments matter only in the region of a SPIR-V op, or on their way to one."""
    parsed, owner = statement.parsed, statement.block.region.owner
    return parsed.role is Role.LABEL and not parsed.bound_for_spirv and not (owner and owner.parsed.is_spirv)


def sample(group: RequirementGroup) -> ParsedOp:
    return next(iter(group.members)).parsed


def has_entry_point(groups: Iterable[RequirementGroup]) -> bool:
    return any(ENTRY_POINT in group.requirements for group in groups)


def first_uses(groups: list[RequirementGroup], count: int) -> tuple[list[Statement], int]:
    """The earliest statements of some groups, and how many more there are."""
    shown = sorted((op for group in groups for op in group.earliest(count)), key=order)[:count]
    return shown, sum(len(group.members) for group in groups) - len(shown)


def blamed(groups: list[RequirementGroup]) -> Iterator[tuple[Statement, str]]:
    """The statements to show a problem on, each with the ending of its message."""
    shown, more = first_uses(groups, _USES_SHOWN)
    for op in shown:
        yield op, f" (and {counted(more, 'more use')})" if more and op is shown[-1] else ""
