"""Statements, blocks and regions.

Statements lie in one flat sequence. A block is the stretch between two boundaries, so it keeps no list of its ops,
and an edit inside it changes nothing around it.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence, Set
from enum import Enum
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from spv_lsp.ir.destination import Destination
from spv_lsp.model.attributes import Attribute, IntegerAttr
from spv_lsp.model.parsed_op import Binding, ParsedOp, Role, Use
from spv_lsp.syntax.logs import starts_dump
from spv_lsp.syntax.split import LABEL, PLAIN, Kind
from spv_lsp.syntax.tokens import MAX_NESTING
from spv_lsp.text.source import Position, Range
from spv_lsp.text.span import Span

if TYPE_CHECKING:
    from spv_lsp.ir.sequence import Page
    from spv_lsp.pipeline.model import Pipeline

_OP = Role.OP


class Statement:
    """An op, a block's label, an alias's definition, or the segment of an op that follows one of its regions."""

    __slots__ = ("block", "column", "group", "kind", "live", "names", "page", "parsed", "row", "slot", "text")

    page: Page
    slot: int  # its index in the page
    block: Block  # the one that it lies in; for a label, the one that it starts
    parsed: ParsedOp
    names: Sequence[str]  # its SSA names in order, without their %
    group: Any  # belongs to the checks
    regions: Sequence[Region] = ()  # only a boundary can have any

    def __init__(self, kind: Kind, line: int, column: int, text: str) -> None:
        self.kind, self.row, self.column, self.text = kind, line, column, text
        self.live = False  # whether it is linked into the IR, with a parsed op
        self.group = None

    @property
    def line(self) -> int:
        return self.page.line + self.row

    @property
    def start(self) -> Position:
        return Position(self.page.line + self.row, self.column)

    @property
    def end(self) -> Position:
        """The end of the whole op, with its regions."""
        last = self.segments[-1]
        return last.position(len(last.text))

    @property
    def segments(self) -> Sequence[Statement]:
        return (self,)

    @property
    def whole(self) -> Statement:
        """The statement that this is a segment of: itself, unless it follows one of an op's regions."""
        return self

    @property
    def region(self) -> Region:
        return self.block.region

    @property
    def is_op(self) -> bool:
        return self.live and self.parsed.role is _OP

    def ancestors(self) -> Iterator[Boundary]:
        """The ops around this one, the nearest first."""
        owner = self.block.region.owner
        while owner:
            yield owner
            owner = owner.block.region.owner

    def name(self, value: Use | Binding) -> str:
        return self.names[value.name_index]

    def position(self, offset: int) -> Position:
        """Where an offset into this segment's own text is."""
        breaks = self.text.count("\n", 0, offset)
        if not breaks:
            return Position(self.line, self.column + offset)
        return Position(self.line + breaks, offset - self.text.rindex("\n", 0, offset) - 1)

    def text_offset(self, offset: int) -> int:
        """From an offset into the template to one into the joined text of the segments."""
        return (
            offset + len("".join(self.names[: bisect_left(self.parsed.name_offsets, offset)])) if self.names else offset
        )

    def template_offset(self, offset: int) -> int:
        """The inverse of `text_offset`. An offset inside a name gives that of its %."""
        for name_index, name in zip(self.parsed.name_offsets, self.names, strict=False):
            if offset <= name_index + len(name):
                return min(offset, name_index)
            offset -= len(name)
        return offset

    def range(self, span: Span | None = None) -> Range:
        """Where a span of the template is; by default, the op's name."""
        start, end = map(self.text_offset, span or self.parsed.span)
        for segment in self.segments:
            if start < len(segment.text):
                break
            if segment is not self.segments[-1]:
                start, end = start - len(segment.text), end - len(segment.text)
        return Range(segment.position(start), segment.position(min(end, len(segment.text))))

    def word(self, span: Span) -> str:
        """The real text of a span of the template, with its names and digits."""
        (start, end), offsets = span, self.parsed.name_offsets
        if self.kind is PLAIN and (not self.names or (offsets and start > offsets[-1])):
            grown = len(self.text) - len(self.parsed.template)
            return self.text[start + grown : end + grown]
        return "".join([segment.text for segment in self.segments])[self.text_offset(start) : self.text_offset(end)]

    def integer(self, attribute: Attribute | None) -> int | None:
        """The value of one of this op's attributes if it is an integer, even one that the template masks."""
        if not isinstance(attribute, IntegerAttr):
            return None
        if attribute.value is not None:
            return attribute.value
        return _leading_integer(self.word(attribute.span))

    def __repr__(self) -> str:
        return f"<{self.kind.name} {self.text[:50]!r}>"


@lru_cache(maxsize=256)
def _leading_integer(text: str) -> int | None:
    digits = text.partition(" ")[0]
    return int(digits) if digits.lstrip("-").isdigit() and len(digits) < 20 else None


class BraceError(Enum):
    """What is wrong with a region's brace. The value is the message."""

    UNCLOSED = "this '{' has no matching '}'"
    UNOPENED = "this '}' has no matching '{'"
    NO_BRACE = "expected '{' to open the op's region"
    TOO_DEEP = f"regions are nested more than {MAX_NESTING:,} deep, so this document is not checked"


class Boundary(Statement):
    """A statement at which a region, a block or a chunk of a split file starts or ends; a dedented op may be one."""

    __slots__ = ("after", "brace_error", "character", "extent", "head", "regions", "tails")

    def __init__(self, kind: Kind, line: int, column: int, text: str) -> None:
        Statement.__init__(self, kind, line, column, text)
        self.after: Block | None = None  # the block of the statements that follow
        self.head: Boundary | None = None  # for a closing segment, the op that it belongs to
        self.tails: tuple[Boundary, ...] = ()
        self.regions = ()
        self.character: tuple[str, bool, int] | None = None  # what its regions' traits were derived from
        self.extent = 0  # for a sealed op (see nesting.py), how many boundaries follow up to its end
        self.brace_error: BraceError | None = None

    @property
    def segments(self) -> Sequence[Statement]:
        return (self, *self.tails)

    @property
    def whole(self) -> Statement:
        return self.head or self


def order(statement: Statement) -> tuple[int, int]:
    return statement.page.line + statement.row, statement.column


def in_order(statements: list[Statement]) -> list[Statement]:
    """Sort live statements, several times faster than by `order`."""
    statements.sort(key=attrgetter("slot"))
    statements.sort(key=attrgetter("page.index"))
    return statements


class Table:
    """The statements that define each name. The first in the text counts."""

    __slots__ = ("first", "later")

    def __init__(self) -> None:
        self.first: dict[str, Statement] = {}
        self.later: dict[str, dict[Statement, None]] = {}

    def add(self, name: str, statement: Statement) -> None:
        earlier = self.first.setdefault(name, statement)
        if earlier is not statement:
            self.first[name], other = sorted((earlier, statement), key=order)
            self.later.setdefault(name, {})[other] = None

    def remove(self, name: str, statement: Statement) -> None:
        others = self.later.get(name)
        if self.first.get(name) is statement:
            if not others:
                del self.first[name]
                return
            statement = self.first[name] = min(others, key=order)
        if others is not None:
            others.pop(statement, None)
            if not others:
                del self.later[name]

    def all(self, name: str) -> list[Statement]:
        return [self.first[name], *self.later.get(name, ())] if name in self.first else []

    def of_all(self, names: Set[str]) -> list[Statement]:
        found = list(map(self.first.__getitem__, self.first.keys() & names))
        return found + [statement for name in self.later.keys() & names for statement in self.later[name]]


class Block:
    __slots__ = ("_edges", "end", "region", "start")

    def __init__(self, region: Region, start: Boundary) -> None:
        self.region, self.start = region, start  # `start` is a label, or the segment that opens the region
        self.end: Boundary | None = None  # None at the end of the text
        self._edges: tuple[Statement | None, Statement | None] | None = None

    @property
    def label(self) -> Boundary | None:
        return self.start if self.start.kind is LABEL else None

    def ops(self) -> Iterator[Statement]:
        """The ops directly in this block. Stop early: a block can hold 100,000."""
        page, slot, end = self.start.page, self.start.slot + 1, self.end
        while True:
            for statement in page.statements[slot:]:
                if statement is end:
                    return
                if statement.live and statement.parsed.role is _OP:
                    yield statement
                if statement.regions and (final := statement.regions[-1].all_blocks[-1].end) is not statement:
                    if final is None or final is end:
                        return
                    page, slot = final.page, final.slot + (final.head is statement)
                    break
            else:
                if page is page.book[-1]:
                    return
                page, slot = page.book[page.index + 1], 0

    @property
    def first(self) -> Statement | None:
        return (self._edges or self._find_edges())[0]

    @property
    def last(self) -> Statement | None:
        return (self._edges or self._find_edges())[1]

    def forget_edges(self) -> None:
        self._edges = None

    def _find_edges(self) -> tuple[Statement | None, Statement | None]:
        first = self.start.page.following(self.start)
        last = self.start.page.preceding(self.end) if self.end else None
        if not (first and last and first.kind is last.kind is PLAIN and first.is_op and last.is_op) or (
            last.block is not self
        ):
            first, last = next(self.ops(), None), self._find_last()
        self._edges = first, last
        return self._edges

    def _find_last(self) -> Statement | None:
        page = self.start.page
        statement = page.preceding(self.end) if self.end else page.book[-1].statements[-1]
        while statement is not None and statement is not self.start:
            inner = statement.after if isinstance(statement, Boundary) else statement.block
            if inner is not None and inner.region is not self.region:  # in a region that was never closed
                statement = inner.region.owner
                while statement is not None and statement.block is not self:
                    statement = statement.block.region.owner
                return statement
            op = statement.whole
            if op.is_op:
                return op
            statement = page.preceding(statement)
        return None

    def arguments(self) -> list[tuple[Statement, Binding]]:
        """The named arguments, each with the statement that names it."""
        if self.label:
            return [(self.label, binding) for binding in self.label.parsed.bindings]
        owner, index = self.region.owner, self.region.index
        return [(owner, binding) for binding in owner.parsed.bindings if binding.region == index] if owner else []


# Narrows down the ops that a check reads. It serves as a key, so it must be a module's function, and not a lambda.
Among = Callable[[ParsedOp], object] | None
Users = list[Statement] | dict[Statement, None]


class Region:
    """A region of an op, or the top level of one chunk of the file."""

    def __init__(self, start: Boundary, owner: Boundary | None = None, index: int = 0, *traits: str) -> None:
        self.owner, self.index, self.traits = owner, index, frozenset(traits)
        self.parent: Region | None = owner.block.region if owner else None
        parent = self.parent
        self.isolated = parent is None or "isolated" in traits
        self.opaque = "opaque" in traits  # of an op that we know nothing about
        self.ordered = parent is not None and not self.opaque and "graph" not in traits  # uses follow definitions
        self.has_symbols = parent is None or self.opaque or "symbol-table" in traits
        self.chunk: Region = parent.chunk if parent else self
        self.scope: Region = self if self.isolated or parent is None else parent.scope
        # The nearest op that can declare a target or a triple.
        self.target_scope: Boundary | None = (
            owner if "target-scope" in traits else parent.target_scope if parent else None
        )
        # Set when the owner is read, which is before any statement inside. The top level has none.
        self.destination: Destination | None = None
        self.bound_for_spirv = False
        self.pipeline: Pipeline | None = None  # the document's, if it is known
        self.all_blocks = [Block(self, start)]  # the first has no label, and may be empty
        self.children: list[Region] = []
        self.values, self.labels, self.symbols = Table(), Table(), Table()
        self.aliases: Table = parent.aliases if parent else Table()  # of the whole chunk
        self.members: dict[str, dict[Statement, None]] = {}  # where `has_symbols`: its SPIR-V ops, by key
        # These three are shared by the whole scope, and hold the statements that mention a name.
        self.value_users: dict[str, Users] = {} if self.scope is self else self.scope.value_users
        self.symbol_users: dict[str, Users] = {} if self.scope is self else self.scope.symbol_users
        self.alias_users: dict[str, Users] = parent.alias_users if parent else {}  # for the whole chunk
        # Also shared: the values whose definitions, and those whose users, some check has asked for. Few do.
        self.watched_values: set[str] = set() if self.scope is self else self.scope.watched_values
        self.watched_users: dict[str, set[Among]] = {} if self.scope is self else self.scope.watched_users
        self.flow: Any = None  # belongs to dominance.py

    @property
    def is_dump(self) -> bool:
        """Whether it is the top level of a pass's dump. A chunk that becomes one, or ceases to, is linked anew."""
        return self.parent is None and starts_dump(self.all_blocks[0].start.text)

    @property
    def blocks(self) -> list[Block]:
        """The blocks as MLIR sees them: a region with no label and no op has none."""
        return self.all_blocks if self.all_blocks[0].first else self.all_blocks[1:]

    def descendants(self, into_isolated: bool = False) -> Iterator[Region]:
        pending = [self]
        while pending:
            children = [child for child in pending.pop().children if into_isolated or not child.isolated]
            yield from children
            pending += children
