"""Grow a selection: from a token through types and brackets to the op, its block, its region and the ops around."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from spv_lsp.analysis import Analysis
from spv_lsp.ide.outline import block_end, op_end
from spv_lsp.ide.support.placing import Placer
from spv_lsp.ir.nodes import Block, Statement
from spv_lsp.ir.sequence import Page
from spv_lsp.syntax.tokens import TokenTree, TooDeep, parse
from spv_lsp.text.source import Position, Range
from spv_lsp.text.span import Span

_MOST_STEPS = 100  # LSP nests them, and JSON readers limit nesting


def selection_ranges(analysis: Analysis, position: Position) -> list[Range]:
    """The smallest first. Each holds the position and the one before it, and the last is the whole text."""
    document, end = analysis.document, analysis.source.end
    candidates: list[Range] = []
    block = document.block_at(position)
    if located := document.locate(position):
        statement, offset = located
        spans = sorted(_spans(statement, offset), key=lambda span: span.end - span.start)
        candidates += map(Placer(statement).range, spans)
        candidates.append(Range(statement.start, op_end(statement)))
        block = statement.block
    candidates += _around(block)
    chain: list[Range] = []
    for where in candidates:
        inner = chain[-1] if chain else Range(position, position)
        if where != inner and where.start <= inner.start and inner.end <= where.end:
            chain.append(where)
    whole = Range(Position(0, 0), end)
    return [*(where for where in chain[: _MOST_STEPS - 1] if where != whole), whole]


def _spans(statement: Statement, offset: int) -> Iterator[Span]:
    yield from (mark.span for mark in statement.parsed.marks if mark.span.start <= offset < mark.span.end)
    try:
        items: Sequence[TokenTree] = parse(statement.parsed.template)
    except TooDeep:
        return
    nested = False
    while near := [index for index, item in enumerate(items) if item.start <= offset <= item.end]:
        item = items[near[-1]]
        if item.kind == "REGION":
            return
        yield item.span
        if nested:
            yield _element(items, near[-1])
            yield Span(items[0].start, items[-1].end)
        if item.kind in ("TYPE", "ATTRIBUTE") and offset < item.head.end:
            yield item.head
        items, nested = item.children or (), True


def _element(items: Sequence[TokenTree], index: int) -> Span:
    """From comma to comma: an argument with its type, or a key with its value."""
    first = last = index
    while first and items[first - 1].text != ",":
        first -= 1
    while last + 1 < len(items) and items[last + 1].text != ",":
        last += 1
    return Span(items[first].start, items[last].end)


def _around(block: Block) -> Iterator[Range]:
    while True:
        region = block.region
        entry = region.all_blocks[0]
        first = Page.following(entry.start) or entry.start
        yield Range((block.label or first).start, block_end(block))
        yield Range(first.start, block_end(region.all_blocks[-1]))
        if region.owner is None:
            return
        yield Range(region.owner.start, op_end(region.owner))
        block = region.owner.block
