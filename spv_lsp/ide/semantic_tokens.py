"""Classify words by what the analysis knows: a keyword from a type, an argument from a result."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.ide.outline import Category, symbol_category
from spv_lsp.ide.support.mentions import Mention, Sort, mentions, resolve
from spv_lsp.ide.support.placing import Placer, statements_on
from spv_lsp.ide.token_classes import Class, Modifier
from spv_lsp.ir.nodes import Region, Statement
from spv_lsp.model.parsed_op import ParsedOp, Role
from spv_lsp.syntax.split import Kind
from spv_lsp.syntax.templates import MASK
from spv_lsp.text.span import Span

_LONGEST_TEMPLATE = 20_000  # editors do not colour such lines either


Style = tuple[int, int]  # a Class and Modifiers, as plain numbers
Row = tuple[tuple[int, int, int, int], ...]  # for each token: its column within the row, length, class and modifiers


class Run(NamedTuple):
    """Tokens on one line. Statements that look alike share a `row`, so what is derived from it can be shared too."""

    line: int
    column: int
    row: Row


_words = re.compile(
    r'//.*|(?P<string>"(?:[^"\\\n]|\\.)*"?)|(?<=[0-9?*\]])x|%#[0-9]+|@"(?:[^"\\\n]|\\.)*"|[@^][\w$.-]+'
    rf"|(?P<type>![\w$.-]+)|(?P<attribute>#[\w$.{MASK}-]+)|(?P<word>[A-Za-z_][\w$.]*)"
    rf"|(?P<number>-?(?:0x[0-9a-fA-F]+|[0-9{MASK}]+(?:\.[0-9{MASK}]*(?:[eE][-+]?[0-9{MASK}]+)?)?))",
    re.ASCII,
).finditer
_BY_SPELLING = {"string": Class.STRING, "type": Class.TYPE, "attribute": Class.MACRO, "number": Class.NUMBER}
_BY_MARK = {"attribute": Class.KEYWORD, "type": Class.TYPE, "literal": Class.KEYWORD, "key": Class.PROPERTY}
_BY_SORT = {
    Sort.VALUE: Class.VARIABLE,
    Sort.BLOCK: Class.LABEL,
    Sort.SYMBOL: Class.VARIABLE,
    Sort.TYPE_ALIAS: Class.TYPE,
    Sort.ATTRIBUTE_ALIAS: Class.MACRO,
}
_BY_CATEGORY: dict[Category, Style] = {
    Category.MODULE: (Class.NAMESPACE, 0),
    Category.FUNCTION: (Class.FUNCTION, 0),
    Category.VARIABLE: (Class.VARIABLE, Modifier.STATIC),
    Category.CONSTANT: (Class.VARIABLE, Modifier.STATIC | Modifier.READONLY),
}


class _OpTokens(NamedTuple):
    tokens: tuple[tuple[Span, Style, Mention | None], ...]
    symbols: tuple[Mention, ...]


def semantic_tokens(analysis: Analysis, first: int, last: int) -> Iterator[Run]:
    """For the lines from `first` to `last`, in order. Columns count code points."""
    arguments: dict[Region, frozenset[str]] = {}
    rows: dict[object, Row] = {}
    for segment in statements_on(analysis.document, first, last):
        op = segment.whole
        parsed = op.parsed
        tokens_of_op = parsed.memo.get(_OpTokens) or parsed.memo.setdefault(_OpTokens, _op_tokens(parsed))
        scope = op.regions[0].scope if op.regions else op.block.region.scope
        if scope not in arguments:
            arguments[scope] = _arguments(scope)
        named, line = arguments[scope], segment.line
        if segment.kind is not Kind.PLAIN or tokens_of_op.symbols or "\n" in segment.text:
            yield from (run for run in _runs(op, segment, tokens_of_op, named) if first <= run.line <= last)
        elif line >= first:  # nearly every line of a dump, where only the lengths of the names differ
            key = (parsed, *[-len(name) if name in named else len(name) for name in op.names])
            if key not in rows:
                runs = _runs(op, segment, tokens_of_op, named)
                rows[key] = tuple((run.column - segment.column, *run.row[0][1:]) for run in runs)
            if rows[key]:
                yield Run(line, segment.column, rows[key])


def _arguments(scope: Region) -> frozenset[str]:
    owner = scope.owner
    return frozenset(owner.name(each) for each in owner.parsed.bindings if each.region == 0) if owner else frozenset()


def _runs(op: Statement, segment: Statement, tokens_of_op: _OpTokens, arguments: frozenset[str]) -> Iterator[Run]:
    placer, own_start, own_end = Placer(op), segment.start, segment.position(len(segment.text))
    for span, (kind, modifiers), mention in tokens_of_op.tokens:
        start, end = placer.range(span)
        if not own_start <= start < own_end or end.line != start.line:
            continue
        if mention and mention.site and op.name(mention.site) in arguments:
            kind = Class.PARAMETER
        elif mention and mention.sort is Sort.SYMBOL and (definition := resolve(op, mention).definition):
            kind, more = _BY_CATEGORY[symbol_category(definition.parsed.name)]
            modifiers |= more
        yield Run(start.line, start.column, ((0, end.column - start.column, int(kind), int(modifiers)),))


def _op_tokens(parsed: ParsedOp) -> _OpTokens:
    if not parsed.is_code or len(parsed.template) > _LONGEST_TEMPLATE:
        return _OpTokens((), ())
    # Where two tokens overlap, the one that is listed first wins.
    found: list[tuple[Span, Style, Mention | None]] = [
        (each.span, (_BY_SORT[each.sort], Modifier.DECLARATION * each.defines), each) for each in mentions(parsed)
    ]
    for op in (parsed, parsed.wrapped):
        if op and op.role is Role.OP and op.name:
            found.append((op.span, (Class.FUNCTION, Modifier.DEFAULT_LIBRARY * bool(op.spec)), None))
    found += [(mark.span, (Class.ENUM_MEMBER, 0), None) for mark in parsed.marked("keyword") if mark.subject.case]
    marked = {mark.span.start: kind for name, kind in _BY_MARK.items() for mark in parsed.marks if mark.kind == name}
    for word in _words(parsed.template):
        kind = _BY_SPELLING.get(word.lastgroup or "")
        if word.lastgroup == "word":
            kind = Class.KEYWORD if word[0] in ("loc", "attributes") else marked.get(word.start())
        if kind is not None:
            found.append((Span(*word.span()), (kind, 0), None))
    taken, tokens = bytearray(len(parsed.template)), []
    for token in found:
        start, end = token[0]
        if start < end and taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            tokens.append(token)
    symbols = tuple(each for each in mentions(parsed) if each.sort is Sort.SYMBOL)
    return _OpTokens(tuple(sorted(tokens, key=lambda token: token[0])), symbols)
