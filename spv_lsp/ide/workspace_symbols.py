"""Find the symbols of a text without analysing it, and rank names against a query."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from spv_lsp.ide.outline import Category, symbol_category
from spv_lsp.text.source import Position, Range

_LONGEST_HEAD = 2000  # characters between the start of an op and its symbol
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_symbols = re.compile(rf"@(?:[A-Za-z_][\w$.]*|{_STRING})", re.ASCII).finditer
_generic_symbols = re.compile(rf"sym_name *= *({_STRING})").finditer
_defining_op = re.compile(
    r"\s*+((?>(?:\w++\.)*)(?:module|func|global|Graph|GlobalVariable|SpecConstant(?:Composite\w*)?))"
    r'(?>(?: ++"?[a-z_]++"?)*) ++'
).fullmatch
_generic_op = re.compile(r'\s*+"([\w.]++)"\(').match
_generic_tail = re.compile(r"\s*+\}\)").match


class Symbol(NamedTuple):
    name: str  # with its sigil
    category: Category
    range: Range  # of the name; its columns count UTF-16 units, as the text is not kept to convert them later


def scan_symbols(text: str) -> list[Symbol]:
    """The definitions whose symbol is on the op's first line, or on its last in the generic form."""
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    spans = [*(match.span() for match in _symbols(text)), *(match.span(1) for match in _generic_symbols(text))]
    found, line, counted_to, line_start = [], 0, 0, 0
    for start, end in sorted(spans):
        if breaks := text.count("\n", counted_to, start):
            line, line_start = line + breaks, text.rindex("\n", counted_to, start) + 1
        counted_to = start
        if start - line_start > _LONGEST_HEAD:
            continue
        head, word = text[line_start:start], text[start:end]
        op = _defining_op(head) if word[0] == "@" else _generic_op(head)
        if op or (word[0] != "@" and _generic_tail(head)):
            category = symbol_category(op[1] if op else "func" if "function_type" in head else "module")
            where = Range(Position(line, _units(head)), Position(line, _units(head + word)))
            found.append(Symbol("@" + word.removeprefix("@").strip('"'), category, where))
    return found


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def matcher(query: str) -> Callable[[str], int | None]:
    """A function from a name to its rank, the best being 0; None unless the name has the query's letters in order."""
    query = query.strip().lower().lstrip("@!#")
    has_letters = re.compile("".join(f"[^{letter}]*+{letter}" for letter in map(re.escape, query))).match

    def rank(name: str) -> int | None:
        name = name[1:].lower()
        if not has_letters(name):
            return None
        return (name != query) + (not name.startswith(query)) + (query not in name)

    return rank
