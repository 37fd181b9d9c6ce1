"""Choose which kinds of item belong at a cursor, and put them in order."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.dialect.source_dialects import is_source_name
from spv_lsp.ide.completion.extents import fitted, has_tail
from spv_lsp.ide.completion.item import Item
from spv_lsp.ide.completion.keywords import keyword_items
from spv_lsp.ide.completion.names import block_items, symbol_items, value_items
from spv_lsp.ide.completion.source_ops import awaits_dialect, source_keyword_items
from spv_lsp.ide.completion.vocabulary import attribute_items, decided_type_items, key_items, op_items, type_items
from spv_lsp.ide.support.cursor import Site, site_at
from spv_lsp.syntax.reader import Expectation
from spv_lsp.text.source import Position, Range

_BY_SIGIL: dict[str, Literal["value", "symbol", "block", "type", "attribute"]] = {
    "%": "value",
    "@": "symbol",
    "^": "block",
    "!": "type",
    "#": "attribute",
}
_NAMES = {"value": value_items, "symbol": symbol_items, "block": block_items}
_in_built_in = re.compile(r'\bbuilt_in\s*=\s*"$').search
_in_visibility = re.compile(r'\bsym_visibility\s*=\s*"$').search
_before_equals = re.compile(r"(?::\d+)?(?:\s*,\s*%[\w$.:-]+)*\s*=").match
_in_string = re.compile(r'(?>(?:[^"]*+"(?>(?:[^"\\]++|\\.)*)")*)[^"]*+"').match


class Menu(NamedTuple):
    items: list[Item]  # the best first
    word: Range  # what an item replaces
    is_incomplete: bool = False  # typing on can bring up items that are not in it


def complete(analysis: Analysis, position: Position) -> Menu:
    site = site_at(analysis, position)
    if site is None or site.prefix[:1].isdigit() or _names_result(site):
        return Menu([], Range(position, position))
    items = {item.label: item for item in decided_type_items(site)}
    is_incomplete = False
    for expectation in _wanted(site):
        if expectation.kind in _NAMES:
            found, is_cut = _NAMES[expectation.kind](site)
            is_incomplete |= is_cut
        else:
            found = list(_vocabulary(site, expectation))
            is_incomplete |= expectation.kind == "op" and awaits_dialect(site)
        for item in found:
            items.setdefault(item.label, item)
    sigil = site.prefix[:1] if site.prefix[:1] in _BY_SIGIL else ""
    offered = [item for item in items.values() if item.label.startswith(sigil)]
    if has_tail(site):
        offered = [fit for item in offered if (fit := fitted(item, site))]
    return Menu(sorted(offered, key=lambda item: item.rank), site.word, is_incomplete)


def _names_result(site: Site) -> bool:
    """A new name is the user's own choice, even below an op that could take another operand."""
    starts_line = not site.before.strip(" \t%") and site.analysis.source.slice(*site.word).startswith("%")
    return starts_line and bool(_before_equals(site.after))


def _wanted(site: Site) -> list[Expectation]:
    found = [expectation for expectation in site.expectations if expectation.kind not in ("element", "other")]
    if _in_built_in(site.before):
        return [Expectation("keyword", site.analysis.dialect.enums["BuiltIn"])]
    if _in_visibility(site.before):
        return [Expectation("literal", word) for word in ("private", "public", "nested")]
    if site.before.rstrip('"').rstrip().endswith("wraps") and site.before.endswith('"'):
        return [Expectation("op")]
    if _in_string(site.before) and not site.expected("op"):
        return [expectation for expectation in found if expectation.kind == "keyword" and not expectation.wrap]
    kind = _BY_SIGIL.get(site.prefix[:1])
    enums = [
        expectation.subject
        for expectation in found
        if expectation.wrap == "<>" and not is_source_name(expectation.subject.name)
    ]
    long_form = [Expectation("attribute", f"#{site.analysis.dialect.prefix}.{enum.mnemonic}") for enum in enums[:1]]
    if kind is None:
        is_before_hash = site.analysis.source.slice(*site.word).startswith("#")
        return [one for one in found if one != Expectation("op", "generic")] + (long_form if is_before_hash else [])
    matching = [expectation for expectation in found if expectation.kind == kind]
    # Where the syntax is unknown or hidden by an error, the sigil alone says what is meant.
    is_guess = site.statement is not None and (not site.is_reached or _is_foreign(site))
    is_type = kind == "type" and any(expectation == Expectation("attribute") for expectation in found)
    if kind == "attribute" and long_form:
        return long_form
    return matching or ([Expectation(kind)] if is_guess or is_type else [])


def _is_foreign(site: Site) -> bool:
    return site.parsed is not None and site.parsed.spec is None and site.parsed.name[:1] not in ("^", "!", "#")


def _vocabulary(site: Site, expectation: Expectation) -> Iterator[Item]:
    if expectation.kind == "keyword" and is_source_name(expectation.subject.name):
        yield from source_keyword_items(expectation)
    elif expectation.kind == "keyword":
        yield from keyword_items(site, expectation)
    elif expectation.kind == "op":
        yield from op_items(site)
    elif expectation.kind == "type":
        yield from type_items(site)
    elif expectation.kind == "attribute":
        yield from attribute_items(site, expectation.subject)
    elif expectation.kind == "key":
        yield from key_items(site, expectation)
    elif expectation.subject.isidentifier() and expectation.subject != "x":
        yield Item(expectation.subject, "literal")
