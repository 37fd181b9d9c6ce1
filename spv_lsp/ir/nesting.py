"""Pair the braces of regions. Where they do not balance, indentation says which one is at fault.

An op is *sealed* once its regions are paired and so tidily indented that no doubt about braces could fall inside it.
Until an edit touches a boundary in it, pairing and building step over it.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from spv_lsp.ir.nodes import Boundary, BraceError, Statement, order
from spv_lsp.ir.sequence import Page
from spv_lsp.syntax.split import CLOSE, DEDENTED, HEADLESS, OPEN, REOPEN, SPLIT, op_name
from spv_lsp.syntax.tokens import MAX_NESTING

_SEALED_DEPTH = MAX_NESTING // 2  # a sealed op is at most this deep inside


@dataclass
class Nesting:
    skeleton: list[Boundary]
    visited: list[Boundary] = field(default_factory=list)  # all but those inside skipped ops
    skipped: dict[Boundary, int] = field(default_factory=dict)  # sealed ops, with their places in the skeleton
    tails: dict[Boundary, list[Boundary]] = field(default_factory=dict)  # for each op that has a region
    heads: dict[Boundary, Boundary] = field(default_factory=dict)  # for each closing segment that has an op
    abandoned: dict[Boundary, int] = field(default_factory=dict)  # how many unclosed regions end before a boundary
    errors: dict[Boundary, BraceError] = field(default_factory=dict)
    counted: dict[Boundary, Boundary] = field(default_factory=dict)  # each op's closing segment, by counting alone
    overrun: Boundary | None = None  # the first function that, by counting alone, holds the next
    balanced: bool = True

    def enter(self, head: Boundary) -> list[Boundary]:
        """Pair the inside of a skipped op after all, and return the boundaries to visit."""
        start, extent, head.extent = self.skipped.pop(head), head.extent, 0
        return _Pairing(self, 0, 0).run(start, start + extent + 1)


def pair_braces(skeleton: list[Boundary]) -> Nesting:
    nesting, unopened, index = Nesting(skeleton), 0, 0
    unclosed: list[Boundary] = []
    while index < len(skeleton):
        boundary = skeleton[index]
        if boundary.kind is OPEN and unclosed and not nesting.overrun and _overruns(unclosed[-1], boundary):
            nesting.overrun = unclosed[-1]
        if boundary.kind is OPEN and not boundary.extent:
            unclosed.append(boundary)
        elif boundary.kind is CLOSE and unclosed:
            nesting.counted[unclosed.pop()] = boundary
        elif boundary.kind is CLOSE:
            unopened += 1
        index += 1 + boundary.extent
    nesting.balanced = not unclosed and not unopened
    nesting.visited = _Pairing(nesting, len(unclosed), unopened).run(0, len(skeleton))
    return nesting


def unseal(before: Boundary, touched: list[Boundary]) -> None:
    """An edit touches some boundaries, or the place after one."""
    for boundary in touched:
        boundary.extent = 0
    region = before.after.region if before.after else None
    while region and region.owner:
        region.owner.extent, region = 0, region.parent


def _overruns(outer: Boundary, inner: Boundary) -> bool:
    """Whether both are functions, and the second is written as if it followed the first."""
    if ".func" not in inner.text or not all(op_name(head.text).endswith(".func") for head in (outer, inner)):
        return False
    return inner.line != outer.line and inner.column <= outer.column


def _indentation(statement: Statement) -> int:
    """The column of the first statement on its line."""
    while (before := Page.preceding(statement)) and before.line == statement.line:
        statement = before
    return statement.column


@dataclass(slots=True)
class _Open:
    head: Boundary
    index: int
    indentation: int
    tidy: bool


class _Pairing:
    """At most as many braces are doubted as must be wrong, so a balanced text is never judged by its layout."""

    def __init__(self, nesting: Nesting, unclosed: int, unopened: int) -> None:
        self.nesting, self.unclosed, self.unopened = nesting, unclosed, unopened
        self.open: list[_Open] = []
        self.too_deep = 0

    def run(self, index: int, stop: int) -> list[Boundary]:
        skeleton, visited = self.nesting.skeleton, []
        line, depth = -1, 0
        while index < stop:
            boundary = skeleton[index]
            visited.append(boundary)
            kind = boundary.kind
            if boundary.line != line:
                line, depth = boundary.line, _indentation(boundary)
            is_far_out = kind is OPEN and self.unclosed and self._is_far_out(boundary, depth)
            if is_far_out:
                self._untidy()
                depth = self._depth_inside(skeleton[index + 1 : index + 2])
            while self.open and self._leaves(self.open[-1], boundary, depth):
                if not self._may_be_unclosed(self.open[-1]):
                    self.open[-1].tidy = False
                    break
                self.unclosed -= 1
                self.nesting.abandoned[boundary] = self.nesting.abandoned.get(boundary, 0) + 1
                self._blame(self.open.pop().head, BraceError.UNCLOSED)
            if boundary.extent and len(self.open) < MAX_NESTING - _SEALED_DEPTH:
                self.nesting.skipped[boundary] = index
                index += boundary.extent
            elif kind is OPEN or (kind is HEADLESS and self.unopened):
                self._open(boundary, index, depth)
                if is_far_out:  # its depth is a guess, which another edit can change
                    self._untidy()
            elif kind is CLOSE or kind is REOPEN:
                self._close(boundary, index, depth)
            elif kind is HEADLESS:
                self._untidy()
            index += 1
        while self.open:
            self._blame(self.open.pop().head, BraceError.UNCLOSED)
        return visited

    def _is_far_out(self, head: Boundary, depth: int) -> bool:
        """Whether an op stands left of more regions than can be unclosed, as when it is typed at a line's start."""
        if len(self.open) <= self.unclosed or not self._leaves(self.open[-1 - self.unclosed], head, depth):
            return False
        closing = self.nesting.counted.get(head)
        return not head.extent and (closing is None or _indentation(closing) != depth)

    def _depth_inside(self, following: list[Boundary]) -> int:
        """Where such an op belongs: in line with the ops that go on after it."""
        depths = [_indentation(one) for one in following if one.kind is DEDENTED]
        return max([self.open[-1].indentation + 1, *depths])

    def _may_be_unclosed(self, op: _Open) -> bool:
        if not self.unclosed:
            return False
        head, overrun = op.head, self.nesting.overrun
        if overrun and self.unclosed == 1 and order(head) <= order(overrun):  # the fault lies within that function
            return head is overrun
        # An op whose closing brace stands right below it is merely indented badly inside.
        closing = self.nesting.counted.get(head)
        return closing is None or _indentation(closing) != op.indentation

    def _untidy(self) -> None:
        if self.open:
            self.open[-1].tidy = False

    def _blame(self, boundary: Boundary, error: BraceError) -> None:
        self.nesting.errors.setdefault(boundary, error)
        self._untidy()

    @staticmethod
    def _leaves(outer: _Open, boundary: Boundary, depth: int) -> bool:
        """Whether a boundary is indented as if a region had ended before it."""
        if depth > outer.indentation or outer.head.line == boundary.line:
            return False
        return depth < outer.indentation or boundary.kind in (OPEN, HEADLESS, DEDENTED, SPLIT)

    def _open(self, head: Boundary, index: int, depth: int) -> None:
        head.extent = 0
        if len(self.open) >= MAX_NESTING:
            if not self.too_deep:
                self._blame(head, BraceError.TOO_DEEP)
            self.too_deep += 1
            return
        self.nesting.tails[head] = []
        if head.kind is HEADLESS:
            self._blame(head, BraceError.NO_BRACE)
            self.unopened -= 1
        self.open.append(_Open(head, index, depth, tidy=head.kind is OPEN))

    def _close(self, tail: Boundary, index: int, depth: int) -> None:
        closes = tail.kind is CLOSE
        if self.too_deep:
            self.too_deep -= closes
            return
        top = self.open[-1] if self.open else None
        indented = top and closes and depth > top.indentation and top.head.line != tail.line
        if not top or (self.unopened and indented):
            self._blame(tail, BraceError.UNOPENED)
            self.unopened -= closes and self.unopened > 0
            return
        self.nesting.tails[top.head].append(tail)
        self.nesting.heads[tail] = top.head
        if closes:
            self.open.pop()
            if not top.tidy or indented:
                self._untidy()
            elif index - top.index < 2 * _SEALED_DEPTH:
                top.head.extent = index - top.index
