"""Definition, references, highlights and selection ranges."""

from __future__ import annotations

from lsprotocol import types as lsp

from spv_lsp.ide.check_lines.navigation import check_definitions, check_occurrences
from spv_lsp.ide.check_lines.site import check_site
from spv_lsp.ide.locations import Origin, find_file, find_origins
from spv_lsp.ide.references import entity_at, find_definition, find_references, occurrences
from spv_lsp.ide.selection import selection_ranges
from spv_lsp.server.client import Json
from spv_lsp.server.document import Document
from spv_lsp.server.language_server import on_document, server
from spv_lsp.text.source import Range

# Highlights are asked for at every move of the cursor, and an argument of an unrolled kernel has thousands of uses.
_HIGHLIGHTED_LINES = 500  # on each side of the cursor
_READ, _WRITE = lsp.DocumentHighlightKind.Read.value, lsp.DocumentHighlightKind.Write.value


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
@on_document
def definition(document: Document, params: lsp.DefinitionParams) -> list[Json]:
    position = document.position(params.position)
    if (site := check_site(document.analysis, position)) and (places := check_definitions(site)):
        return [document.lsp_location(where) for where in places]
    if found := find_definition(document.analysis, position):
        return [document.lsp_location(found)]
    origins = find_origins(document.analysis, position)
    return [location for origin in origins if (location := _source_location(document, origin))]


def _source_location(document: Document, origin: Origin) -> Json | None:
    path = find_file(origin.file, document.path)
    start = {"line": origin.position.line, "character": origin.position.column}
    return {"uri": path.as_uri(), "range": {"start": start, "end": start}} if path else None


@server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
@on_document
def references(document: Document, params: lsp.ReferenceParams) -> list[Json]:
    position = document.position(params.position)
    found = check_occurrences(document.analysis, position) or find_references(document.analysis, position)
    return [
        document.lsp_location(each.range) for each in found if params.context.include_declaration or not each.defines
    ]


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
@on_document
def highlights(document: Document, params: lsp.DocumentHighlightParams) -> list[Json]:
    position = document.position(params.position)
    entity = entity_at(document.analysis.document, position)
    near = range(position.line - _HIGHLIGHTED_LINES, position.line + _HIGHLIGHTED_LINES + 1)
    found = occurrences(document.analysis, entity, near) if entity else check_occurrences(document.analysis, position)
    return [{"range": document.lsp_range(each.range), "kind": _WRITE if each.defines else _READ} for each in found]


@server.feature(lsp.TEXT_DOCUMENT_SELECTION_RANGE)
@on_document
def selections(document: Document, params: lsp.SelectionRangeParams) -> list[Json]:
    return [_nested(document, selection_ranges(document.analysis, document.position(at))) for at in params.positions]


def _nested(document: Document, ranges: list[Range]) -> Json:
    result: Json = {"range": document.lsp_range(ranges[-1])}
    for where in reversed(ranges[:-1]):
        result = {"range": document.lsp_range(where), "parent": result}
    return result
