"""Pair the braces of regions. Where they do not balance, indentation says which one is at fault."""

from __future__ import annotations

from dataclasses import dataclass, field

from spv_lsp.ir.nodes import Boundary, Statement
from spv_lsp.ir.sequence import Page
from spv_lsp.syntax.items import MAX_NESTING
from spv_lsp.syntax.pieces import Kind

UNCLOSED = "this '{' has no matching '}'"
UNOPENED = "this '}' has no matching '{'"
NO_BRACE = "expected '{' to open the op's region"
TOO_DEEP = f"regions are nested more than {MAX_NESTING:,} deep, so this document is not checked"


@dataclass
class Nesting:
    tails: dict[Boundary, list[Boundary]] = field(default_factory=dict)  # for each op that has a region
    heads: dict[Boundary, Boundary] = field(default_factory=dict)  # for each closing piece that has an op
    abandoned: dict[Boundary, int] = field(default_factory=dict)  # how many unclosed regions end before a boundary
    empty: set[Boundary] = field(default_factory=set)  # ops whose unclosed region holds nothing
    faults: dict[Boundary, str] = field(default_factory=dict)
    balanced: bool = True


def pair_braces(skeleton: list[Boundary]) -> Nesting:
    surplus = lowest = 0
    for boundary in skeleton:
        if boundary.kind is Kind.OPEN:
            surplus += 1
        elif boundary.kind is Kind.CLOSE:
            surplus -= 1
            lowest = min(lowest, surplus)
    nesting = Nesting(balanced=not surplus and not lowest)
    _Pairing(nesting, unclosed=surplus - lowest, unopened=-lowest).run(skeleton)
    return nesting


def _indentation(statement: Statement) -> int:
    """The column of the first statement on its line."""
    while (before := Page.preceding(statement)) and before.line == statement.line:
        statement = before
    return statement.column


class _Pairing:
    """At most as many braces are doubted as must be wrong, so a balanced text is never judged by its layout."""

    def __init__(self, nesting: Nesting, unclosed: int, unopened: int) -> None:
        self.nesting, self.unclosed, self.unopened = nesting, unclosed, unopened
        self.open: list[tuple[Boundary, int]] = []  # with its indentation
        self.too_deep = 0

    def run(self, skeleton: list[Boundary]) -> None:
        nesting = self.nesting
        for boundary in skeleton:
            kind = boundary.kind
            depth = 0 if nesting.balanced else _indentation(boundary)
            if self.unclosed:
                self._abandon(boundary, depth)
            if kind is Kind.OPEN or (kind is Kind.HEADLESS and self.unopened):
                self._open(boundary, depth)
            elif kind is Kind.CLOSE or kind is Kind.REOPEN:
                self._close(boundary, depth)
        for head, _ in self.open:
            self._blame(head)

    def _blame(self, head: Boundary) -> None:
        self.nesting.faults.setdefault(head, UNCLOSED)

    def _abandon(self, boundary: Boundary, depth: int) -> None:
        """End the regions that this boundary's indentation leaves."""
        sibling = boundary.kind in (Kind.OPEN, Kind.HEADLESS, Kind.SPLIT)
        while self.unclosed and self.open:
            head, outer = self.open[-1]
            if head.line == boundary.line or depth > outer or (depth == outer and not sibling):
                break
            self._blame(self.open.pop()[0])
            self.unclosed -= 1
            self.nesting.abandoned[boundary] = self.nesting.abandoned.get(boundary, 0) + 1

    def _open(self, head: Boundary, depth: int) -> None:
        if len(self.open) >= MAX_NESTING:
            if not self.too_deep:
                self.nesting.faults[head] = TOO_DEEP
            self.too_deep += 1
            return
        self.nesting.tails[head] = []
        if head.kind is Kind.HEADLESS:
            self.nesting.faults[head] = NO_BRACE
            self.unopened -= 1
        elif self.unclosed and self._holds_nothing(head, depth):
            self._blame(head)
            self.nesting.empty.add(head)
            self.unclosed -= 1
            return
        self.open.append((head, depth))

    @staticmethod
    def _holds_nothing(head: Boundary, depth: int) -> bool:
        """A brace just typed, above lines that are indented like its own op."""
        following = Page.following(head)
        return bool(depth and following and following.kind is Kind.PLAIN and following.column == depth)

    def _close(self, tail: Boundary, depth: int) -> None:
        closes = tail.kind is Kind.CLOSE
        if self.too_deep:
            self.too_deep -= closes
            return
        indented = self.open and depth > self.open[-1][1] and self.open[-1][0].line != tail.line
        if not self.open or (self.unopened and closes and indented):
            self.nesting.faults[tail] = UNOPENED
            self.unopened -= closes and self.unopened > 0
            return
        head = self.open[-1][0]
        self.nesting.tails[head].append(tail)
        self.nesting.heads[tail] = head
        if closes:
            self.open.pop()
