"""A document's outline. It is read from the regions' tables, so it costs nothing for the ops in a function.

The entries of each op are kept until an edit touches it, in whatever form the caller wants them: the server keeps JSON.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from enum import Enum
from itertools import groupby
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar

from spv_lsp.analysis import Analysis
from spv_lsp.ir.memos import Memos
from spv_lsp.ir.nodes import Block, Region, Statement, Table, in_order
from spv_lsp.ir.sequence import Page
from spv_lsp.logs.dumps import Dump
from spv_lsp.logs.log import Log
from spv_lsp.model.attributes import SymbolAttr
from spv_lsp.model.parsed_op import ParsedOp, Role
from spv_lsp.model.types import UNKNOWN
from spv_lsp.text.source import Position, Range
from spv_lsp.text.spelling import shortened

MOST_BOUNDARIES = 2000  # with more braces and labels than this, the outline leaves out the insides of functions
MOST_ENTRIES = 5000
_DEEPEST = 40  # JSON readers limit nesting
_ENTRY_POINTS = ("EntryPoint", "ARM.GraphEntryPoint")
_is_location = re.compile(r"[^=]*=\s*loc\b").match


class Category(Enum):
    DUMP = "the IR that a pass printed"
    IDLE_DUMP = "that of a pass that changed nothing"
    ERROR = "an error in a compiler's log"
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
    children: list[Any]  # in the form that was asked for


_Made = TypeVar("_Made")


class Form(NamedTuple, Generic[_Made]):
    name: str
    make: Callable[[Entry, str], _Made]  # from an entry, and the name of the one around it
    move: Callable[[_Made, int], _Made]  # down by some lines


def symbol_category(op_name: str) -> Category:
    """From the op's name alone, which is all that is known of another dialect's op or of a file that is not open."""
    name = op_name.lower()
    if name.endswith("module"):
        return Category.MODULE
    if name.endswith(("func", "graph")):
        return Category.FUNCTION
    return Category.CONSTANT if "constant" in name else Category.VARIABLE


def outline(analysis: Analysis, control_flow: bool = True) -> list[Entry]:
    return outline_in(Form("entries", lambda entry, _: entry, _moved), analysis, control_flow)


def outline_in(form: Form[_Made], analysis: Analysis, control_flow: bool = True) -> list[_Made]:
    document = analysis.document
    builder = _Builder(form, analysis.memos, analysis.log, control_flow and len(document.skeleton) <= MOST_BOUNDARIES)
    return [entry for chunk in document.chunks for entry in builder.chunk(chunk)]


def _moved(entry: Entry, lines: int) -> Entry:
    whole, name = (Range(*(Position(line + lines, column) for line, column in each)) for each in entry[3:5])
    return entry._replace(range=whole, selection=name, children=[_moved(child, lines) for child in entry.children])


def flattened(entries: list[Entry], container: str = "") -> Iterator[tuple[Entry, str]]:
    """Each entry with the name of the one around it."""
    for entry in entries:
        yield entry, container
        yield from flattened(entry.children, entry.name)


def block_end(block: Block) -> Position:
    """The end of the last statement before the next label or the closing brace."""
    last = (block.end and Page.preceding(block.end)) or block.start.page.book[-1].statements[-1]
    return last.position(len(last.text))


def op_end(op: Statement) -> Position:
    """Also right for an op whose last brace is missing."""
    return max(op.end, block_end(op.regions[-1].all_blocks[-1])) if op.regions else op.end


class _Kept(NamedTuple, Generic[_Made]):
    entries: list[_Made]
    line: int  # of the statement, when they were made
    size: int  # with the entries inside them
    container: str


class _Builder(Generic[_Made]):
    def __init__(self, form: Form[_Made], memos: Memos, log: Log | None, control_flow: bool) -> None:
        self._form, self._memos, self._log, self._control_flow = form, memos, log, control_flow
        self._key = _Builder, form.name, control_flow
        self._left = MOST_ENTRIES

    def chunk(self, chunk: Region) -> list[_Made]:
        """In a compiler's log, one entry for the dump, and one for each error after it.

        These stay when there is no room left for what is in them.
        """
        dump = self._log.dumps.get(chunk) if self._log else None
        name = shortened(dump.banner.title, 100) + " (failed)" * dump.banner.failed if dump else ""
        entries = self._region(chunk, 0, name) if self._left > 0 else []
        if self._log is None or self._left <= -MOST_ENTRIES:
            return entries
        if dump:
            self._left -= 1
            entries = [self._form.make(_of_dump(dump, name, self._log, entries), "")]
        for error in self._log.errors_in(chunk):
            self._left -= 1
            title = "crash" if error.message.is_crash else f"error: {shortened(error.message.text, 100)}"
            entries.append(self._form.make(Entry(title, Category.ERROR, "", error.range, error.range, []), ""))
        return entries

    def _region(self, region: Region, depth: int, container: str) -> list[_Made]:
        if depth > _DEEPEST or not (self._control_flow or region.has_symbols):
            return []
        members = {*_all(region.symbols), *[child.owner for child in region.children if child.owner]}
        if region is region.chunk:
            members.update(alias for alias in _all(region.aliases) if not _is_location(alias.text))
        for key in _ENTRY_POINTS:
            members.update(region.members.get(key, ()))
        by_block = {block: list(ops) for block, ops in groupby(in_order(list(members)), attrgetter("block"))}
        entries = []
        for block in region.all_blocks:
            label = block.label if self._control_flow else None
            name = (label.parsed.name or "^") if label else container
            inside = [entry for op in by_block.get(block, ()) for entry in self._kept(op, depth, name)]
            if label:
                where = Range(label.start, block_end(block))
                inside = [self._form.make(Entry(name, Category.BLOCK, "", where, label.range(), inside), container)]
            entries += inside
        return entries

    def _kept(self, statement: Statement, depth: int, container: str) -> list[_Made]:
        if self._left <= 0:
            return []
        memo, line = self._memos[statement], statement.line
        kept: _Kept[_Made] | None = memo.get(self._key)
        if kept is None or kept.size >= self._left or kept.container != container:
            left, entries = self._left, self._statement(statement, depth, container)
            if self._left > 0:  # or else some were left out
                memo[self._key] = _Kept(entries, line, left - self._left, container)
            return entries
        if kept.line != line:
            entries = [self._form.move(entry, line - kept.line) for entry in kept.entries]
            kept = memo[self._key] = _Kept(entries, line, kept.size, container)
        self._left -= kept.size
        return kept.entries

    def _statement(self, statement: Statement, depth: int, container: str) -> list[_Made]:
        """One entry, or what lies inside an op that is not worth one."""
        parsed = statement.parsed
        category = _category(parsed)
        if category is None or (category is Category.CONSTRUCT and not self._control_flow):
            return [entry for region in statement.regions for entry in self._region(region, depth + 1, container)]
        named = parsed.attributes.get("fn") if parsed.key in _ENTRY_POINTS else parsed.symbol
        if isinstance(named, SymbolAttr):
            name, span = f"@{named.name}", named.span
        else:
            name, span = statement.word(parsed.span), parsed.span
        self._left -= 1
        children = [entry for region in statement.regions for entry in self._region(region, depth + 1, name)]
        where = Range(statement.start, op_end(statement))
        return [
            self._form.make(Entry(name, category, _detail(parsed), where, statement.range(span), children), container)
        ]


def _of_dump(dump: Dump, name: str, log: Log, children: list[Any]) -> Entry:
    step, banner = log.steps.get(dump.chunk), dump.start
    is_idle = step is not None and step.changed_nothing and not dump.banner.failed
    detail = "no change" if is_idle else shortened(dump.banner.detail, 100)
    selection = Range(banner.start, banner.position(len(banner.text)))
    return Entry(name, Category.IDLE_DUMP if is_idle else Category.DUMP, detail, dump.range, selection, children)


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
