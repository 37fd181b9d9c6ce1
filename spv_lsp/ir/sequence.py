"""All statements in order, in pages, so that adding a line renumbers pages and not statements."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator

from spv_lsp.ir.nodes import Statement, order

_PAGE = 128


class Page:
    __slots__ = ("book", "index", "line", "statements")

    def __init__(self, book: list[Page], statements: list[Statement]) -> None:
        """The statements come with their lines as their rows."""
        self.book, self.statements, self.index = book, statements, 0
        self.line = line = statements[0].row
        for slot, statement in enumerate(statements):
            statement.page, statement.slot = self, slot
            statement.row -= line

    @staticmethod
    def following(statement: Statement) -> Statement | None:
        page, index = statement.page, statement.slot + 1
        if index < len(page.statements):
            return page.statements[index]
        return page.book[page.index + 1].statements[0] if page.index + 1 < len(page.book) else None

    @staticmethod
    def preceding(statement: Statement) -> Statement | None:
        page, index = statement.page, statement.slot
        if index:
            return page.statements[index - 1]
        return page.book[page.index - 1].statements[-1] if page.index else None


class Sequence:
    def __init__(self, origin: Statement) -> None:
        """`origin` stands before the text, for ever."""
        self.origin = origin
        self.pages: list[Page] = []
        self.pages.append(Page(self.pages, [origin]))

    def at(self, position: tuple[int, int]) -> Statement:
        """The last statement that starts at or before a position."""
        page = self.pages[bisect_right(self.pages, position, key=lambda page: order(page.statements[0])) - 1]
        return page.statements[bisect_right(page.statements, position, key=order) - 1]

    def after(self, statement: Statement) -> Iterator[Statement]:
        page = statement.page
        yield from page.statements[statement.slot + 1 :]
        for index in range(page.index + 1, len(self.pages)):
            yield from self.pages[index].statements

    def splice(self, anchor: Statement, count: int, new: list[Statement], shift: int) -> None:
        """Put `new`, whose rows are lines, in place of `count` statements after `anchor`; move the rest by `shift`."""
        pages, first = self.pages, anchor.page.index
        cut = anchor.slot + 1
        flat: list[Statement] = []
        stop = first
        while stop < len(pages) and len(flat) < cut + count + _PAGE // 4:  # small pages merge with the next
            flat += pages[stop].statements
            pages[stop].statements = []  # or it would form a cycle with those that go
            stop += 1
        before, behind = flat[:cut], flat[cut + count :]
        for statement in before:
            statement.row += statement.page.line
        for statement in behind:
            statement.row += statement.page.line + shift
        flat = before + new + behind
        size = -(-len(flat) // max(1, len(flat) // _PAGE))
        fresh = [Page(pages, flat[start : start + size]) for start in range(0, len(flat), size)]
        if shift:
            for page in pages[stop:]:
                page.line += shift
        pages[first:stop] = fresh
        for index in range(first, stop if len(fresh) == stop - first else len(pages)):
            pages[index].index = index
