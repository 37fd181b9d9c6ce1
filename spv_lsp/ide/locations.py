"""Follow an op's `loc(...)`, or the `file:line:column` of a compiler's message, to the source code that it names."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.ir.nodes import Statement
from spv_lsp.logs.dumps import message_runs
from spv_lsp.model.parsed_op import Role
from spv_lsp.syntax.logs import place_of
from spv_lsp.syntax.tokens import TokenTree, parse
from spv_lsp.syntax.values.literals import string_value
from spv_lsp.text.paths import is_network_path
from spv_lsp.text.source import Position, Range
from spv_lsp.text.span import Span

_parts = re.compile(
    r'"(?P<file>(?:[^"\\\n]|\\.)*)"(?:\s*:\s*(?P<line>\d{1,9})(?:\s*:\s*(?P<column>\d{1,9}))?)?|(?P<alias>#[\w$-]+)'
).finditer


class Origin(NamedTuple):
    file: str  # as the location spells it, so it may be relative
    position: Position


def find_origins(analysis: Analysis, position: Position) -> list[Origin]:
    """For the cursor on an op's name, in a `loc(...)` or on a message's place. A fused location has several."""
    located = analysis.document.locate(position)
    if located and located[0].parsed.role is Role.MESSAGES:
        return [origin for where, origin in _links_in(located[0]) if where.start <= position <= where.end]
    if located is None or not located[0].parsed.is_code or "loc" not in located[0].parsed.template:
        return []
    statement, offset = located
    on_name = statement.parsed.span.start <= offset <= statement.parsed.span.end
    spans = _locations(parse(statement.parsed.template) if statement.parsed.complete else [], nested=not on_name)
    texts = [statement.word(span) for span in spans if on_name or span.start <= offset < span.end]
    return list(dict.fromkeys(_origins(statement, texts)))


def find_links(analysis: Analysis) -> Iterator[tuple[Range, Origin]]:
    """Each `file:line:column` that starts a compiler's message, in the order of the text."""
    for chunk in analysis.document.chunks:
        for messages in message_runs(chunk):
            yield from _links_in(messages)


def _links_in(messages: Statement) -> Iterator[tuple[Range, Origin]]:
    for number, row in enumerate(messages.text.split("\n")):
        if place := place_of(row):
            line, indent = messages.line + number, 0 if number else messages.column
            where = Range(Position(line, indent + place.start), Position(line, indent + place.end))
            yield where, Origin(place.file, Position(max(place.line - 1, 0), max(place.column - 1, 0)))


def find_file(name: str, document: Path | None) -> Path | None:
    """A relative name is from wherever the compiler ran: try the document's folder and those above it.

    A log or a dump often has the name of its source, but it never is that source.
    """
    if is_network_path(name):
        return None
    folders = [Path()] if os.path.isabs(name) else document.parents if document else []
    paths = (os.path.normpath(folder / name) for folder in folders)
    files = (Path(os.path.abspath(path)) for path in paths if os.path.isfile(path))
    return next((file for file in files if not (document and document.exists() and file.samefile(document))), None)


def _locations(items: list[TokenTree], nested: bool) -> Iterator[Span]:
    for word, group in zip([None, *items], items, strict=False):
        if word and word.text == "loc" and group.kind == "(":
            yield Span(word.start, group.end)
        elif nested and group.children:
            yield from _locations(list(group.children), nested)


def _origins(statement: Statement, texts: list[str]) -> Iterator[Origin]:
    aliases, seen = statement.block.region.chunk.aliases.first, set()
    pending = [_parts(text) for text in texts]
    while pending:
        part = next(pending[-1], None)
        if part is None:
            pending.pop()
        elif part["line"]:
            position = Position(max(int(part["line"]) - 1, 0), max(int(part["column"] or 1) - 1, 0))
            yield Origin(string_value(part["file"], "surrogateescape"), position)
        elif part["alias"] in aliases and part["alias"] not in seen:
            seen.add(part["alias"])
            pending.append(_parts(aliases[part["alias"]].text))
