"""A document's outline. It is read from the regions' tables, so it costs nothing for the ops in a function."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.ir.nodes import Block, Region, Statement, Table, order
from spv_lsp.ir.sequence import Page
from spv_lsp.model.attributes import SymbolAttr
from spv_lsp.model.parsed_op import ParsedOp, Role
from spv_lsp.model.types import UNKNOWN
from spv_lsp.syntax.logs import dump_of, is_messages
from spv_lsp.text.source import Position, Range
from spv_lsp.text.spelling import shortened

MOST_BOUNDARIES = 2000  # with more braces and labels than this, the outline leaves out the insides of functions
MOST_ENTRIES = 5000
_DEEPEST = 40  # JSON readers limit nesting
_ENTRY_POINTS = ("EntryPoint", "ARM.GraphEntryPoint")
_is_location = re.compile(r"[^=]*=\s*loc\b").match


class Category(Enum):
    DUMP = "the IR that a pass printed"
    MODULE = "module"
    FUNCTION = "function"
    VARIABLE = "variable"
    CONSTANT = "constant"
    ENTRY_POINT = "entry point"
    TYPE_ALIAS = "type alias"
    ATTRIBUTE_ALIAS = "attribute alias"
    CONSTRUCT = "loop or selection"
    BLOCK = "block"


class Entry(NamedTuple):
    name: str  # with its sigil
    category: Category
    detail: str
    range: Range
    selection: Range  # of the name
    children: list[Entry]


def symbol_category(op_name: str) -> Category:
    """From the op's name alone, which is all that is known of another dialect's op or of a file that is not open."""
    name = op_name.lower()
    if name.endswith("module"):
        return Category.MODULE
    if name.endswith(("func", "graph")):
        return Category.FUNCTION
    return Category.CONSTANT if "constant" in name else Category.VARIABLE


def outline(analysis: Analysis, control_flow: bool = True) -> list[Entry]:
    document = analysis.document
    builder = _Builder(control_flow and len(document.skeleton) <= MOST_BOUNDARIES)
    return [entry for chunk in document.chunks for entry in builder.chunk(chunk)]


def flattened(entries: list[Entry], container: str = "") -> Iterator[tuple[Entry, str]]:
    """Each entry with the name of the one around it."""
    for entry in entries:
        yield entry, container
        yield from flattened(entry.children, entry.name)


def block_end(block: Block) -> Position:
    """The end of the last statement before the next label or the closing brace."""
    last = (block.end and Page.preceding(block.end)) or block.start.page.book[-1].statements[-1]
    return last.position(len(last.text))


def dump_range(chunk: Region) -> Range:
    """From a banner to the end of the IR under it. The messages after that are those of the next pass."""
    banner, end = chunk.all_blocks[0].start, chunk.all_blocks[-1].end
    last = (end and Page.preceding(end)) or banner.page.book[-1].statements[-1]
    while last is not banner and is_messages(last.parsed):
        last = Page.preceding(last) or banner
    return Range(banner.start, last.position(len(last.text)))


def op_end(op: Statement) -> Position:
    """Also right for an op whose last brace is missing."""
    return max(op.end, block_end(op.regions[-1].all_blocks[-1])) if op.regions else op.end


class _Builder:
    def __init__(self, control_flow: bool) -> None:
        self._control_flow = control_flow
        self._left = MOST_ENTRIES

    def chunk(self, chunk: Region) -> list[Entry]:
        """In a compiler's log, one entry for the dump. It stays when there is no room left for what is in it."""
        banner = chunk.all_blocks[0].start
        entries = self.region(chunk, 0) if self._left > 0 else []
        dump = dump_of(banner.text)
        if dump is None or self._left <= -MOST_ENTRIES:
            return entries
        self._left -= 1
        name = shortened(dump.title, 100) + " (failed)" * dump.failed
        selection = Range(banner.start, banner.position(len(banner.text)))
        return [Entry(name, Category.DUMP, shortened(dump.detail, 100), dump_range(chunk), selection, entries)]

    def region(self, region: Region, depth: int) -> list[Entry]:
        if depth > _DEEPEST or not (self._control_flow or region.has_symbols):
            return []
        members = {*_all(region.symbols), *(child.owner for child in region.children if child.owner)}
        members.update(alias for alias in _all(region.aliases) if not _is_location(alias.text))
        for key in _ENTRY_POINTS:
            members.update(region.members.get(key, ()))
        by_block: dict[Block, list[Entry]] = {}
        for statement in sorted(members, key=order):
            if self._left > 0:
                by_block.setdefault(statement.block, []).extend(self._statement(statement, depth))
        entries = []
        for block in region.all_blocks:
            inside = by_block.get(block, [])
            if self._control_flow and (label := block.label):
                where = Range(label.start, block_end(block))
                inside = [Entry(label.parsed.name or "^", Category.BLOCK, "", where, label.range(), inside)]
            entries += inside
        return entries

    def _statement(self, statement: Statement, depth: int) -> list[Entry]:
        """One entry, or what lies inside an op that is not worth one."""
        parsed = statement.parsed
        named = parsed.attributes.get("fn") if parsed.key in _ENTRY_POINTS else parsed.symbol
        category = _category(parsed)
        if category is Category.CONSTRUCT and not self._control_flow:
            category = None
        self._left -= category is not None
        children = [entry for region in statement.regions for entry in self.region(region, depth + 1)]
        if category is None:
            return children
        if isinstance(named, SymbolAttr):
            name, span = f"@{named.name}", named.span
        else:
            name, span = statement.word(parsed.span), parsed.span
        where = Range(statement.start, op_end(statement))
        return [Entry(name, category, _detail(parsed), where, statement.range(span), children)]


def _all(table: Table) -> list[Statement]:
    return [*table.first.values(), *(statement for later in table.later.values() for statement in later)]


def _category(parsed: ParsedOp) -> Category | None:
    if parsed.role is Role.ALIAS:
        return Category.TYPE_ALIAS if parsed.name.startswith("!") else Category.ATTRIBUTE_ALIAS
    if parsed.key in _ENTRY_POINTS:
        return Category.ENTRY_POINT
    if parsed.symbol or parsed.name.endswith("module") or parsed.has("function"):
        return symbol_category(parsed.name)
    return Category.CONSTRUCT if parsed.name else None


def _detail(parsed: ParsedOp) -> str:
    if _detail not in parsed.memo:
        parsed.memo[_detail] = shortened(_describe(parsed), 100)
    return str(parsed.memo[_detail])


def _describe(parsed: ParsedOp) -> str:
    if parsed.role is Role.ALIAS:
        return str(parsed.value) if parsed.name.startswith("!") and parsed.value is not UNKNOWN else ""
    if parsed.key in _ENTRY_POINTS:
        return f"{parsed.keyword('execution_model') or ''} entry point".lstrip()
    types = (parsed.type_attribute(name) for name in ("function_type", "type", "default_value"))
    return next((str(found) for found in types if found is not UNKNOWN), parsed.name if parsed.symbol else "")
