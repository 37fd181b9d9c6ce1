"""The names that a statement mentions, and what each stands for by MLIR's scoping."""

from __future__ import annotations

import re
from enum import Enum
from typing import NamedTuple

from spv_lsp.ir.nodes import Region, Statement, Table, order
from spv_lsp.ir.values import find_symbol, find_value, symbol_tables
from spv_lsp.model.parsed_op import Binding, ParsedOp, Role, Use
from spv_lsp.syntax.templates import MASK
from spv_lsp.syntax.values.literals import unescaped
from spv_lsp.text.span import Span


class Sort(Enum):
    VALUE = "%"
    BLOCK = "^"
    SYMBOL = "@"
    TYPE_ALIAS = "!"
    ATTRIBUTE_ALIAS = "#"

    @property
    def noun(self) -> str:
        return self.name.lower().replace("_", " ")


class Mention(NamedTuple):
    """A name in a template. Its span includes the sigil, or the quotes of a `sym_name`."""

    sort: Sort
    span: Span
    defines: bool
    site: Binding | Use | None = None  # of a value
    outer: Mention | None = None  # the @a of `@a::@b`


class Entity(NamedTuple):
    """What a name stands for. Mentions of the same undefined name, in the same scope, share an entity too."""

    sort: Sort
    name: str  # without its sigil or quotes
    region: Region  # the one that the name belongs to
    definition: Statement | None
    outer: Entity | None = None  # for a nested symbol that is not found, where it was sought


# This reads the template, since the parser's marks stop at a syntax error and skip most of other dialects' types.
_STRING = r'"(?>(?:[^"\\\n]++|\\.)*)"'
_names = re.compile(
    rf"\bsym_name\s*=\s*(?P<string>{_STRING})|{_STRING}?|//.*"
    rf"|(?P<name>@(?:[A-Za-z_][\w$.]*+|{_STRING})|\^[\w$.-]++|(?<!%)[#!][\w${MASK}-]++(?![.<]))",
    re.ASCII,
).finditer
_is_nesting = re.compile(r"\s*:\s*:\s*").fullmatch


def mentions(parsed: ParsedOp) -> tuple[Mention, ...]:
    """In the order of the text."""
    found: tuple[Mention, ...] | None = parsed.memo.get(mentions)
    if found is None:
        found = parsed.memo[mentions] = _read_mentions(parsed) if parsed.is_code else ()
    return found


def _read_mentions(parsed: ParsedOp) -> tuple[Mention, ...]:
    found: list[Mention] = []
    defined = parsed.span.start if parsed.role is not Role.OP else parsed.symbol.span.start if parsed.symbol else None
    for match in _names(parsed.template):
        if match["name"]:
            sort, start = Sort(match[0][0]), match.start()
            nested = sort is Sort.SYMBOL and found and found[-1].sort is sort
            outer = found[-1] if nested and _is_nesting(parsed.template, found[-1].span.end, start) else None
            found.append(Mention(sort, Span(*match.span()), start == defined, outer=outer))
        elif match["string"] and (not parsed.symbol or match.start("string") == defined):
            # A broken op has no symbol. Its name then counts as undefined, and is still renamed with its uses.
            found.append(Mention(Sort.SYMBOL, Span(*match.span("string")), parsed.symbol is not None))
    values = {use.name_index: Mention(Sort.VALUE, use.span, False, use) for use in parsed.uses}
    values |= {binding.name_index: Mention(Sort.VALUE, binding.span, True, binding) for binding in parsed.bindings}
    return tuple(sorted([*found, *values.values()], key=lambda mention: mention.span))


def name_of(statement: Statement, mention: Mention) -> str:
    if mention.site:
        return statement.names[mention.site.name_index]
    word = statement.parsed.template[mention.span.start : mention.span.end]
    if MASK in word:
        word = statement.word(mention.span)
    return unescaped(word.removeprefix(mention.sort.value))


def table_of(sort: Sort, region: Region) -> tuple[Table, str]:
    """Where a region files the definitions of one sort, and what it puts before their names."""
    if sort is Sort.VALUE or sort is Sort.SYMBOL:
        return region.values if sort is Sort.VALUE else region.symbols, ""
    return region.labels if sort is Sort.BLOCK else region.aliases, sort.value


def resolve(statement: Statement, mention: Mention) -> Entity:
    """A second definition of a name is an entity of its own, so that renaming it mends the clash."""
    sort, name, region = mention.sort, name_of(statement, mention), statement.block.region
    if isinstance(mention.site, Binding):
        index = mention.site.region
        inside = index is not None and index < len(statement.regions)
        return Entity(sort, name, statement.regions[index or 0] if inside else region, statement)
    if sort is Sort.VALUE:
        return used_value(statement, name)
    if sort is Sort.SYMBOL:
        return _symbol(statement, mention, name)
    region = region if sort is Sort.BLOCK else region.chunk
    table, sigil = table_of(sort, region)
    return Entity(sort, name, region, statement if mention.defines else table.first.get(sigil + name))


def used_value(statement: Statement, name: str) -> Entity:
    region = statement.block.region
    found = find_value(region, name)
    if found and isinstance(found.site, Binding):
        may_follow_uses = len(found.region.all_blocks) > 1 or "graph" in found.region.traits or not found.region.parent
        if may_follow_uses or order(found.statement) < order(statement):
            return Entity(Sort.VALUE, name, found.region, found.statement)
    # Another dialect's op may declare a name in any way: `scf.parallel (%i, %j) = ...`. The outermost one does.
    for op in reversed([statement, *statement.ancestors()]):
        declares = (
            op.regions and not op.parsed.spec and not op.parsed.is_generic and op.block.region.scope is region.scope
        )
        if declares and any(op.name(use) == name for use in op.parsed.uses):
            return Entity(Sort.VALUE, name, op.regions[0], op)
    if found:
        return Entity(Sort.VALUE, name, found.region, found.statement)
    return Entity(Sort.VALUE, name, region.scope, None)


def _symbol(statement: Statement, mention: Mention, name: str) -> Entity:
    region = statement.block.region
    if mention.defines:
        # That another dialect's op defines its symbol is a guess, which an earlier definition refutes.
        first = statement if statement.parsed.spec else region.symbols.first.get(name, statement)
        return Entity(Sort.SYMBOL, name, region, first)
    if mention.outer:
        outer = resolve(statement, mention.outer)
        if outer.definition is None or not outer.definition.regions:
            return Entity(Sort.SYMBOL, name, outer.region, None, outer)
        inside = outer.definition.regions[0]
        return Entity(Sort.SYMBOL, name, inside, inside.symbols.first.get(name))
    found = find_symbol(region, name)
    for inside in statement.regions[:1]:  # a module's own attributes may name its members
        found = found or (inside.symbols.first.get(name) if inside.has_symbols else None)
    return Entity(Sort.SYMBOL, name, found.block.region if found else [*symbol_tables(region)][-1], found)
