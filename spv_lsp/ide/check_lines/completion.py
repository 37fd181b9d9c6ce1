"""Complete a directive's name, a variable, and the ops, types, keywords and symbols of a pattern."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from spv_lsp.analysis import Analysis
from spv_lsp.ide.check_lines.hover import MEANINGS
from spv_lsp.ide.check_lines.site import CheckSite
from spv_lsp.ide.check_lines.symbols import symbol_tables
from spv_lsp.ide.completion.item import Item
from spv_lsp.ide.completion.menu import Menu, complete
from spv_lsp.options import Options
from spv_lsp.text.source import Position
from spv_lsp.text.span import Span

_MOST_NAMES = 200
_NEAR = 200  # characters of a line that can matter to a word
_in_first_word = re.compile(r"//+[ \t]*([A-Z][\w-]*)\Z").search
_in_variable = re.compile(r"\[\[#?(\$?\w*)\Z").search
_in_word = re.compile(r"[%@^!#]?[\w.]*\Z").search
_rest_of_word = re.compile(r"[\w-]*").match
_OF_VOCABULARY = ("op", "keyword", "type", "attribute", "key", "literal")


def check_completion(site: CheckSite) -> Menu:
    near = max(0, site.column - _NEAR), site.column
    if first_word := _in_first_word(site.line, *near):
        return _menu(site, first_word.start(1), _directives(site, first_word[1]))
    if site.directive and (variable := _in_variable(site.line, *near)):
        return _menu(site, variable.start(1), _variables(site))
    word = _in_word(site.line, *near)
    if word is None or not site.is_in_plain_text or word[0].startswith(("%", "^")):
        return _menu(site, site.column, ())
    if word[0].startswith("@"):
        return _menu(site, word.start(), _symbols(site))
    # A pattern need not be a whole op, so only names are offered, and no snippets.
    in_code = complete(site.as_code(), Position(0, site.column))
    items = [item for item in in_code.items if item.kind in _OF_VOCABULARY]
    is_open = not items or items[0].kind == "op"
    if is_open and word[0][:1].isupper():
        return _menu(site, word.start(), _keywords(site))
    if is_open and word[0]:
        items = _of_word_alone(site, word[0]) or items
    names = (item._replace(snippet="", text="", tail=0) for item in items)
    return _menu(site, word.start(), names)._replace(is_incomplete=True)


def _menu(site: CheckSite, start: int, items: Iterable[Item]) -> Menu:
    rest = _rest_of_word(site.line, site.column)
    return Menu(list(items), site.range(Span(start, rest.end() if rest else site.column)))


def _directives(site: CheckSite, typed: str) -> Iterator[Item]:
    """Only once the word starts like a prefix, or else each sentence would bring up the list."""
    colon = "" if ":" in site.line[site.column :].partition(" ")[0] else ":"
    for prefix in site.comments.check_file.reader.prefixes:
        if prefix.startswith(typed) or typed.startswith(prefix):
            for suffix, meaning in MEANINGS.items():
                yield Item(prefix + suffix, "literal", text=prefix + suffix + colon, summary=meaning)


def _variables(site: CheckSite) -> Iterator[Item]:
    """Those above the cursor that a run with this line's prefix has, the nearest first."""
    assert site.directive
    check_file = site.comments.check_file
    prefixes = {prefix for run in check_file.runs if site.directive.prefix in run.prefixes for prefix in run.prefixes}
    rest = _rest_of_word(site.line, site.column)
    closer = "" if rest and site.line.startswith(("]", ":"), rest.end()) else "]]"
    offered: set[str] = set()
    for row in range(site.row, -1, -1):
        directive = check_file.directive_on(row)
        for name, span, defines in directive.pattern.variables if directive and directive.prefix in prefixes else ():
            if defines and name not in offered and (row, span.end) < (site.row, site.column):
                offered.add(name)
                yield Item(name, "variable", text=name + closer, usage=check_file.rows[row].strip())
        if len(offered) >= _MOST_NAMES:
            return


def _symbols(site: CheckSite) -> Iterator[Item]:
    """A label stands above its function, so those below come first."""
    position = site.range(Span(site.column, site.column)).start
    tables = symbol_tables(site.analysis.document.block_at(position).region.chunk)
    ops = {name: op for table in tables for name, op in table.symbols.first.items()}
    names = sorted(ops, key=lambda name: (ops[name].line < position.line, abs(ops[name].line - position.line)))
    for name in islice(names, _MOST_NAMES):
        yield Item(f"@{name}", "function" if ops[name].parsed.has("function") else "variable")


def _keywords(site: CheckSite) -> Iterator[Item]:
    nouns = {name: enum.noun for enum in site.analysis.dialect.enums.values() for name in enum.cases}
    return (Item(name, "keyword", detail=noun) for name, noun in nouns.items())


def _of_word_alone(site: CheckSite, word: str) -> list[Item]:
    """For a type, an attribute or an op in a piece of a statement, where the reader does not expect one."""
    text = f"{word[0]}alone = {word}" if word[0] in "!#" else word
    menu = complete(Analysis(text, Options(dialect=site.analysis.dialect)), Position(0, len(text)))
    return [item for item in menu.items if item.kind in _OF_VOCABULARY]
