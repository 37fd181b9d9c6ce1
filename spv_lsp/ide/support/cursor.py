"""What the statement at a cursor expects there, however half-typed it is."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from spv_lsp.analysis import Analysis
from spv_lsp.ir.nodes import Block, Statement
from spv_lsp.ir.parse_cache import visible_aliases
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.syntax.reader import Expectation
from spv_lsp.syntax.split import Kind
from spv_lsp.syntax.statements import read_with_expectations
from spv_lsp.syntax.templates import CURSOR, before_comment, joined, without_names
from spv_lsp.text.source import Position, Range

_NEAR = 400  # characters of a line that can matter to a word
_LONGEST_STATEMENT = 20_000  # of a longer one, only the type or attribute around the cursor is read
_MOST_BLANK_LINES = 20
_word_backwards = re.compile(r"\d*+#[\w$.-]++%|[\w$.-]*+[%^!#]|[\w$.]*+@?").match
_rest_of_word = re.compile(r"%[\w$.-]++#\d*+|[%^@!#]?[\w$.]*+(?>(?:-[\w$.]++)*)").match
_dimensions = re.compile(r"(?:[0-9]+x)+|x").match
_after_results = re.compile(r'\s*(?:%[\w$.-]++(?::\d+)?\s*(?:,\s*|=\s*))+(?<=[=\s])"?').fullmatch
_dialect_body = re.compile(r"[!#]spi?r?v\.[\w.]+<").finditer
_alias_names = re.compile(r"[!#][\w$-]++(?![.<])").findall


@dataclass(frozen=True)
class Site:
    """The word at a cursor, and what may stand in its place."""

    analysis: Analysis
    position: Position
    word: Range
    prefix: str  # the word up to the cursor
    before: str  # the line up to the word, and after it
    after: str
    block: Block
    expectations: Sequence[Expectation] = ()
    statement: Statement | None = None  # None where a new one starts
    text: str = ""  # of the statement, with CURSOR for the word
    parsed: ParsedOp | None = None  # as far as that text can be read
    names: Sequence[str] = ()

    def expected(self, kind: str) -> list[Expectation]:
        return [expectation for expectation in self.expectations if expectation.kind == kind]

    @property
    def is_reached(self) -> bool:
        """Whether the reader got as far as the cursor, so that the expectations are all that there is."""
        return any(expectation.kind != "element" for expectation in self.expectations)

    def read(self, text: str) -> Site:
        """The site as it would be in another text of the same statement."""
        template, names = without_names(text)
        aliases = visible_aliases(self.statement, tuple(_alias_names(template))) if self.statement else {}
        is_bound = self.block.region.bound_for_spirv
        parsed, expectations = read_with_expectations(template, self.analysis.dialect, aliases, is_bound)
        return replace(self, text=text, parsed=parsed, names=names, expectations=expectations)


def site_at(analysis: Analysis, position: Position) -> Site | None:
    """None inside a comment."""
    document = analysis.document
    line, column = analysis.source.lines[position.line].rstrip("\r\n"), position.column
    if line.find("//", 0, column) >= 0 and _end(before_comment(line, 0, column)) < column:
        return None
    start = column - _end(_word_backwards(line[max(0, column - _NEAR) : column][::-1]))
    if line[start : start + 1].isdigit() or line[start - 1 : start] in ("?", "*", "]"):
        start = max(start, _end(_dimensions(line, start, column)))  # the 4x of 4xf32
    end = max(column, _end(_rest_of_word(line, start)))
    word = Range(Position(position.line, start), Position(position.line, end))
    before, after = line[max(0, start - _NEAR) : start], line[end : end + _NEAR]
    site = Site(analysis, position, word, line[start:column], before, after, document.block_at(word.start))
    fresh = replace(site, expectations=[Expectation("op")])
    segment = document.sequence.at((position.line, start - 1))
    if _is_over(segment, word.start) or (_after_results(before) and "=" in before and site.prefix[:1] != "%"):
        return fresh
    site = _read(site, segment)
    if before.strip() in ("", '"') and _starts_statement(site):
        return fresh
    if site.is_reached:
        return site
    alone = _read_enclosing_body(site)
    return replace(site, expectations=[*site.expectations, *alone])


def _end(match: re.Match[str] | None) -> int:
    return match.end() if match else 0


def _is_over(segment: Statement, start: Position) -> bool:
    """Whether nothing at a position can belong to the segment before it."""
    if segment.kind is Kind.SPLIT:
        return True
    end = segment.position(len(segment.text))
    is_closed = segment.kind in (Kind.OPEN, Kind.REOPEN) or (segment.kind is Kind.LABEL and segment.text.endswith(":"))
    return start >= end and (is_closed or start.line > end.line + _MOST_BLANK_LINES)


def _read(site: Site, segment: Statement) -> Site:
    statement = segment.whole
    start, end = site.word
    if start > segment.position(len(segment.text)):
        is_below = start.line > segment.position(len(segment.text)).line
        marked = segment.text + ("\n" if is_below else " ") + CURSOR
    else:
        rows = segment.text.split("\n", start.line - segment.line)
        offset = len(segment.text) - len(rows[-1]) + start.column - (segment.column if len(rows) == 1 else 0)
        marked = segment.text[:offset] + CURSOR + segment.text[offset + end.column - start.column :]
    texts = [marked if other is segment else other.text for other in statement.segments]
    text = joined(texts) if statement.kind is Kind.OPEN else marked
    site = replace(site, statement=statement, text=text, block=statement.block)
    return site.read(text) if len(text) <= _LONGEST_STATEMENT else site


def _starts_statement(site: Site) -> bool:
    """Whether the first word of a line starts a statement, and does not go on with the one above."""
    if site.expected("keyword") or site.expected("key"):
        return False
    head = site.text.partition(CURSOR)[0].rstrip('"').rstrip()
    if site.expected("op") or not site.statement:
        return True
    is_open = head.endswith((",", ":", "=", "->", "(", "[", "<", "{", "wraps"))
    is_indented = site.word.start.column > site.statement.column
    return not is_open and not (is_indented and site.is_reached and site.parsed is not None and bool(site.parsed.spec))


def _read_enclosing_body(site: Site) -> Sequence[Expectation]:
    """An error earlier in the statement need not hide the SPIR-V type or attribute that the cursor is in."""
    head, _, tail = site.text.partition(CURSOR)
    head = head[-_LONGEST_STATEMENT // 4 :]
    for opening in reversed(list(_dialect_body(head))):
        body = head[opening.start() :]
        if body.count("<") > body.count(">") - body.count("->"):
            return site.read(f"{body[0]}alone = {body}{CURSOR}{tail[: _LONGEST_STATEMENT // 4]}").expectations
    return ()
