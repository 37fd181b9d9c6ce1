"""The functions and other symbols that patterns name, as in `CHECK-LABEL: spirv.func @main`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spv_lsp.analysis import Analysis
from spv_lsp.ide.check_lines.site import CheckSite
from spv_lsp.ide.references import entity_at
from spv_lsp.ide.support.mentions import Sort
from spv_lsp.ir.nodes import Region, Statement
from spv_lsp.ir.values import find_symbol
from spv_lsp.text.source import Position, Range, TextEdit
from spv_lsp.text.span import Span

_symbols = re.compile(r"@([A-Za-z_][\w$.]*+)(?!\{\{[.\\\[]|\[\[)").finditer  # a regex may go on with the name
_bare_label = re.compile(r"(?:[\w.]*func )?([A-Za-z_][\w$.]*+)\(?").fullmatch  # `CHECK-LABEL: main`


def symbol_at(site: CheckSite) -> Statement | None:
    """The definition of the symbol that the pattern names at the cursor."""
    span = next((span for span in _names(site) if span.start - 1 <= site.column <= span.end), None)
    if span is None:
        return None
    name, start = site.line[span.start : span.end], site.range(span).start
    return _meant(site.analysis, start, _definitions(site.analysis.document.block_at(start).region.chunk, name), name)


def renamed_in_checks(analysis: Analysis, position: Position, new_name: str) -> list[TextEdit]:
    """The edits that go with renaming the symbol at a position, in the directives of its chunk."""
    entity = entity_at(analysis.document, position) if analysis.lit_check else None
    if not (analysis.lit_check and entity and entity.sort is Sort.SYMBOL and entity.definition):
        return []
    comments, chunk = analysis.lit_check.comments, entity.definition.region.chunk
    end, namesakes = chunk.all_blocks[-1].end, _definitions(chunk, entity.name)
    lines = range(chunk.all_blocks[0].start.line, end.line if end else len(analysis.source.lines))
    places: list[Range] = []
    for row in comments.rows_on(lines):
        if entity.name in comments.rows[row]:
            site = CheckSite(analysis, comments, row, 0)
            places += [site.range(span) for span in _names(site) if site.line[span.start : span.end] == entity.name]
    return [
        TextEdit(place, new_name.strip().removeprefix("@"))
        for place in places
        if _meant(analysis, place.start, namesakes, entity.name) is entity.definition
    ]


def symbol_tables(chunk: Region) -> Iterator[Region]:
    return (region for region in (chunk, *chunk.descendants(into_isolated=True)) if region.has_symbols)


def _names(site: CheckSite) -> list[Span]:
    directive = site.directive
    if directive is None:
        return []
    pattern = directive.pattern
    if directive.suffix == "-LABEL" and (label := _bare_label(site.line, *pattern.span)):
        return [Span(*label.span(1))]
    spans = (Span(*symbol.span(1)) for symbol in _symbols(site.line, *pattern.span))
    return [span for span in spans if not any(block.start <= span.start < block.end for block in pattern.blocks)]


def _definitions(chunk: Region, name: str) -> list[Statement]:
    return [table.symbols.first[name] for table in symbol_tables(chunk) if name in table.symbols.first]


def _meant(analysis: Analysis, position: Position, namesakes: list[Statement], name: str) -> Statement | None:
    """Of several modules with such a symbol, a check means the one around it, or else the next one below."""
    if len(namesakes) > 1 and (visible := find_symbol(analysis.document.block_at(position).region, name)):
        return visible
    return min(namesakes, key=lambda op: (op.line < position.line, abs(op.line - position.line)), default=None)
