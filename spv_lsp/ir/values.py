"""Resolve the names of values and symbols, by MLIR's scoping."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from spv_lsp.ir.nodes import Block, Region, Statement, order
from spv_lsp.model.attributes import Attribute, UnknownAttr
from spv_lsp.model.parsed_op import Binding, Role, Use
from spv_lsp.model.types import UNKNOWN, Type
from spv_lsp.text.span import Span, quick_constructor

_MANY_BINDINGS = 32


class Value(NamedTuple):
    """The definition of a name, which may stand for several results."""

    statement: Statement
    region: Region  # the one that the name belongs to
    site: Binding | Use  # a Use where another dialect's op may be declaring the name

    @property
    def span(self) -> Span:
        return self.site.span

    @property
    def types(self) -> tuple[Type, ...]:
        return self.site.types if isinstance(self.site, Binding) else (UNKNOWN,)

    @property
    def is_result(self) -> bool:
        return self.statement.parsed.role is Role.OP and self.statement.block.region is self.region

    @property
    def block(self) -> Block:
        return self.statement.block if self.statement.block.region is self.region else self.region.all_blocks[0]


_new_value = quick_constructor(Value)


def defined_in(region: Region, name: str) -> Value | None:
    statement = region.values.first.get(name)
    if statement is None:
        return None
    index = None if statement.block.region is region else region.index
    names, bindings = statement.names, statement.parsed.bindings
    for binding in bindings if len(bindings) < _MANY_BINDINGS else _bindings_by_name(statement).get(name, ()):
        if names[binding.name_index] == name and binding.region == index:
            return _new_value((statement, region, binding))
    return None


def _bindings_by_name(statement: Statement) -> dict[str, list[Binding]]:
    """For a function with thousands of arguments. Statements share a parsed op, which keeps the last one's table."""
    names, table = statement.parsed.memo.get(_bindings_by_name, (None, None))
    if names is not statement.names:
        table = {}
        for binding in statement.parsed.bindings:
            table.setdefault(statement.name(binding), []).append(binding)
        statement.parsed.memo[_bindings_by_name] = statement.names, table
    found: dict[str, list[Binding]] = table
    return found


def find_value(start: Region, name: str) -> Value | None:
    """What a name means to an op in a region. The definition may come later, or not dominate the op."""
    region: Region | None = start
    guess = None
    while region:
        if name in region.values.first:
            found = defined_in(region, name)
            return guess if guess and found and order(found.statement) >= order(guess.statement) else found
        if region.opaque and region.owner and name in region.owner.names:
            owner = region.owner
            sites: list[Binding | Use] = [
                *(b for b in owner.parsed.bindings if b.region is not None),
                *owner.parsed.uses,
            ]
            site = next((site for site in sites if owner.name(site) == name), None)
            guess = Value(owner, owner.regions[getattr(site, "region", region.index)], site) if site else guess
        region = None if region.isolated else region.parent
    return guess


def visible_regions(start: Region) -> Iterator[Region]:
    """The regions whose values an op in `start` can name."""
    region: Region | None = start
    while region:
        yield region
        region = None if region.isolated else region.parent


def symbol_tables(start: Region) -> Iterator[Region]:
    """The nearest symbol table, after the regions of unknown ops that may be one."""
    region: Region | None = start
    while region:
        if region.has_symbols:
            yield region
            if not region.opaque:
                return
        region = region.parent


def find_symbol(start: Region, name: str) -> Statement | None:
    """As in the first of the `symbol_tables` that has it."""
    region: Region | None = start
    while region:
        if region.has_symbols and ((found := region.symbols.first.get(name)) or not region.opaque):
            return found
        region = region.parent
    return None


def names_a_location(chunk: Region, alias: str) -> bool:
    """Whether an alias is defined, as a location or as something that may be one."""
    definition = chunk.aliases.first.get(alias)
    return definition is not None and type(definition.parsed.value) in (Attribute, UnknownAttr)
