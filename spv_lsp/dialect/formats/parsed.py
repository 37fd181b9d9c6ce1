"""The elements of a format, without the wait for lark's parser.

The generator parses every format that ships, and stores the trees in `formats.jsonl`. Only a format that is not
there, such as that of a fork's own op, is parsed while the user waits.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from spv_lsp.dialect import jsonlines
from spv_lsp.dialect.formats.elements import Bracketed, Directive, Element, Literal, Optional, Variable

FILE = "formats.jsonl"


@lru_cache(maxsize=2048)
def parse_format(text: str) -> tuple[Element, ...]:
    """Raises DialectError for a text that is no format."""
    table, key = _table(), f'{{"format":{json.dumps(text)},'
    start = table.find(key)
    if start >= 0:
        return _decoded(json.loads(table[start : table.index("\n", start)])["elements"])
    from spv_lsp.dialect.formats.parser import parse  # it builds lark's tables

    return parse(text)


@cache
def _table() -> str:
    return jsonlines.shipped(FILE)


def row_of(text: str, elements: tuple[Element, ...]) -> jsonlines.Row:
    return {"format": text, "elements": _encoded(elements)}


def _encoded(elements: Iterable[Element]) -> list[Any]:
    """A literal is its text, a variable is "$name". The rest are lists, led by a bracket, "?", "|" or a name."""
    return [_encoded_one(element) for element in elements]


def _encoded_one(element: Element) -> str | list[Any]:
    if isinstance(element, Literal):
        return element.text
    if isinstance(element, Variable):
        return f"${element.name}"
    if isinstance(element, Directive):
        return [element.name, *element.arguments]
    if isinstance(element, Bracketed):
        return [element.bracket, _encoded(element.elements)]
    if element.is_unordered:
        return ["|", _encoded(element.elements)]
    return ["?", _encoded(element.elements), _encoded(element.otherwise)]


def _decoded(rows: list[Any]) -> tuple[Element, ...]:
    return tuple(map(_decoded_one, rows))


def _decoded_one(row: str | list[Any]) -> Element:
    if isinstance(row, str):
        return Variable(row[1:]) if row.startswith("$") else Literal(row)
    head, *rest = row
    if head == "|":
        return Optional(_decoded(rest[0]), is_unordered=True)
    if head == "?":
        return Optional(_decoded(rest[0]), _decoded(rest[1]))
    return Directive(head, tuple(rest)) if head[0].isalpha() else Bracketed(head, _decoded(rest[0]))
