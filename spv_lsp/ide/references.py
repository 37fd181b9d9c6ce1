"""Go to a name's definition, and find everything that mentions it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.ide.support.mentions import Entity, Mention, Sort, mentions, name_of, resolve
from spv_lsp.ide.support.placing import Placer
from spv_lsp.ir.document import Document
from spv_lsp.ir.nodes import Statement
from spv_lsp.text.source import Position, Range

_FEW_USERS = 200
_LINES_AT_ONCE = 256  # most such stretches lack the name, and one search tells


class Occurrence(NamedTuple):
    range: Range
    statement: Statement
    mention: Mention
    defines: bool


def mention_at(document: Document, position: Position) -> tuple[Statement, Mention] | None:
    """The name that the cursor is in, or else right behind."""
    located = document.locate(position)
    if located is None:
        return None
    statement, offset = located
    near = [mention for mention in mentions(statement.parsed) if mention.span.start <= offset <= _reach(mention)]
    return (statement, near[-1]) if near and name_of(statement, near[-1]) else None


def _reach(mention: Mention) -> int:
    number = getattr(mention.site, "number", 0)  # of `%r#1`
    return mention.span.end + (len(f"#{number}") if number else 0)


def entity_at(document: Document, position: Position) -> Entity | None:
    found = mention_at(document, position)
    return resolve(*found) if found else None


def find_definition(analysis: Analysis, position: Position) -> Range | None:
    entity = entity_at(analysis.document, position)
    return definition_of(entity) if entity else None


def definition_of(entity: Entity) -> Range | None:
    found = _occurrences_in([entity.definition] if entity.definition else [], entity)
    return next((occurrence.range for occurrence in found if occurrence.defines), None)


def find_references(analysis: Analysis, position: Position) -> list[Occurrence]:
    """Of the name at a position, or, on an op's own name, of the symbol or the results that the op defines."""
    if entity := entity_at(analysis.document, position):
        return occurrences(analysis, entity)
    located = analysis.document.locate(position)
    if located is None or not located[0].parsed.span.start <= located[1] <= located[0].parsed.span.end:
        return []
    op = located[0]
    own = [each for each in mentions(op.parsed) if each.defines and getattr(each.site, "region", None) is None]
    found = [occurrence for mention in own for occurrence in occurrences(analysis, resolve(op, mention))]
    return sorted(found, key=lambda occurrence: occurrence.range)


def occurrences(analysis: Analysis, entity: Entity, near: range | None = None) -> list[Occurrence]:
    """The definition and the uses, in the order of the text. With `near`, uses on other lines may be left out."""
    candidates: Iterable[Statement]
    users = entity.region.value_users.get(entity.name, ())
    if entity.sort is Sort.VALUE and (near is None or len(users) < _FEW_USERS):
        candidates = users
    else:
        candidates = _holding(analysis, entity, near or range(len(analysis.source.lines)))
    statements = dict.fromkeys([*([entity.definition] if entity.definition else []), *candidates])
    return sorted(_occurrences_in(statements, entity), key=lambda occurrence: occurrence.range)


def _holding(analysis: Analysis, entity: Entity, near: range) -> Iterator[Statement]:
    """The statements that spell a name. The IR does not index nested symbols, locations or successors."""
    sequence, lines = analysis.document.sequence, analysis.source.lines
    region = entity.region if entity.sort is Sort.BLOCK else entity.region.chunk
    first, end = max(region.all_blocks[0].start.line, near.start, 0), region.all_blocks[-1].end
    stop = min(end.line + 1 if end else len(lines), near.stop)
    spellings = [entity.sort.value + entity.name, *([f'"{entity.name}"'] if entity.sort is Sort.SYMBOL else [])]
    # ^bb1 is not ^bb12.
    searches = [(word, re.compile(re.escape(word) + "(?![0-9])" * (word[-1] != '"')).finditer) for word in spellings]
    if entity.sort is Sort.SYMBOL:  # @"\61b" is @ab too, and a byte that is not UTF-8 is named by an escape
        searches.append(('"' if "\\" in entity.name else "\\", re.compile(r"[\\\udc80-\udcff]").finditer))
    for start in range(first, stop, _LINES_AT_ONCE):
        rows = lines[start : min(start + _LINES_AT_ONCE, stop)]
        text = "".join(rows)
        for word, spelt in searches:
            if word[0] in text and word in text:  # a single character is found many times as fast
                for number in [number for number, row in enumerate(rows, start) if word in row]:
                    for match in spelt(lines[number]):
                        segment = sequence.at((number, match.start()))
                        yield segment.whole


def _occurrences_in(statements: Iterable[Statement], entity: Entity) -> Iterator[Occurrence]:
    sort, name = entity.sort, entity.name
    for statement in statements:
        found = [
            mention
            for mention in mentions(statement.parsed)
            if mention.sort is sort and name_of(statement, mention) == name and resolve(statement, mention) == entity
        ]
        if found:
            placer = Placer(statement)
            defining = next((each for each in found if each.defines), found[0])
            for mention in found:
                defines = statement is entity.definition and mention is defining
                yield Occurrence(placer.range(mention.span), statement, mention, defines)
