"""Rename a value, a block, a symbol or an alias, unless that would change what the text means."""

from __future__ import annotations

import re

from spv_lsp.analysis import Analysis
from spv_lsp.ide.references import Occurrence, definition_of, mention_at, occurrences
from spv_lsp.ide.support.mentions import Entity, Sort, resolve, table_of, used_value
from spv_lsp.ir.nodes import Region, Statement
from spv_lsp.ir.values import find_symbol, visible_regions
from spv_lsp.syntax.values.literals import unescaped
from spv_lsp.text.source import Position, Range, TextEdit
from spv_lsp.text.spelling import shortened

_LOCAL = (
    r"[0-9]+|[A-Za-z_$.-][A-Za-z0-9_$.-]*",
    "either a number, or letters, digits and _ $ . - with no digit first",
)
_ALIAS = (r"[0-9]+|[A-Za-z_$-][A-Za-z0-9_$-]*", "letters, digits and _ $ - with no digit first, and has no '.'")
_SYMBOL = (
    r'[A-Za-z_][A-Za-z0-9_$.]*|"(?:[^"\\\x00-\x1f]|\\["\\nt]|\\[0-9A-Fa-f]{2})+"',
    'a letter or _, then letters, digits and _ $ . (for anything else, use quotes: @"my name")',
)
_SPELLINGS = {
    Sort.VALUE: _LOCAL,
    Sort.BLOCK: _LOCAL,
    Sort.SYMBOL: _SYMBOL,
    Sort.TYPE_ALIAS: _ALIAS,
    Sort.ATTRIBUTE_ALIAS: _ALIAS,
}


class CannotRename(Exception):
    """The message tells the user why."""


def prepare_rename(analysis: Analysis, position: Position) -> Range | None:
    """The name at a position, with its sigil."""
    found = mention_at(analysis.document, position)
    return found[0].range(found[1].span) if found else None


def rename(analysis: Analysis, position: Position, new_name: str) -> list[TextEdit]:
    """`new_name` may come with or without its sigil. Raises CannotRename."""
    at = mention_at(analysis.document, position)
    if at is None:
        raise CannotRename("there is no value, block, symbol or alias here to rename")
    entity = resolve(*at)
    sigil, spelling = entity.sort.value, _checked(entity.sort, new_name)
    name, bare = unescaped(spelling), spelling[1:-1] if spelling.startswith('"') else spelling
    found = occurrences(analysis, entity)
    if name != entity.name and (rival := _rival(entity, name, found)):
        where = definition_of(rival)
        line = f", on line {where.start.line + 1}" if where else ""
        raise CannotRename(f"{sigil}{shortened(spelling)} is already defined in this scope{line}")
    return [TextEdit(each.range, f'"{bare}"' if _is_string(each) else sigil + spelling) for each in found]


def _is_string(occurrence: Occurrence) -> bool:
    """The generic form defines a symbol as `sym_name = "name"`."""
    return occurrence.statement.parsed.template[occurrence.mention.span.start] == '"'


def _checked(sort: Sort, new_name: str) -> str:
    spelling = new_name.strip().removeprefix(sort.value)
    pattern, rule = _SPELLINGS[sort]
    if not spelling:
        raise CannotRename("the new name is empty")
    if spelling[0] != sort.value and spelling[0] in (other.value for other in Sort):
        raise CannotRename(f"the name of this {sort.noun} starts with '{sort.value}', not with '{spelling[0]}'")
    if not re.fullmatch(pattern, spelling):
        raise CannotRename(f"'{shortened(spelling)}' is not a legal {sort.noun} name: a name is {rule}")
    return spelling


def _rival(entity: Entity, name: str, found: list[Occurrence]) -> Entity | None:
    """Whatever has the new name already, and would clash with the entity, take its uses or lose uses to it."""
    if entity.sort is Sort.VALUE:
        return _rival_value(entity, name, found)
    table, sigil = table_of(entity.sort, entity.region)
    rival = None if entity.outer else table.first.get(sigil + name)
    if entity.sort is not Sort.SYMBOL:
        return Entity(entity.sort, name, entity.region, rival) if rival else None
    for each in found:  # the region of another dialect's op may or may not be a symbol table
        rival = rival or (None if each.mention.outer else find_symbol(each.statement.block.region, name))
    return Entity(entity.sort, name, rival.block.region, rival) if rival else None


def _rival_value(entity: Entity, name: str, found: list[Occurrence]) -> Entity | None:
    """MLIR's parser knows a name from its definition to the end of its region, even inside a nested function."""
    home = entity.region
    since = _known_from(entity.definition, home) if entity.definition else Position(0, 0)
    if other := _definer(home, name):
        return Entity(Sort.VALUE, name, home, other)
    outer = home.parent
    while outer:
        if (other := _definer(outer, name)) and _known_from(other, outer) < since:
            return Entity(Sort.VALUE, name, outer, other)
        outer = outer.parent
    for inner in home.descendants(into_isolated=True):
        if (other := _definer(inner, name)) and _known_from(other, inner) >= since:
            return Entity(Sort.VALUE, name, inner, other)
    for statement in dict.fromkeys(each.statement for each in found if not each.defines):
        taker = used_value(statement, name)
        if taker.definition and home in visible_regions(taker.region):
            return taker
    for user in home.value_users.get(name, ()):
        loser = used_value(user, name)
        is_outer = loser.definition is not None and home not in visible_regions(loser.region)
        if is_outer and home in visible_regions(user.block.region):
            return loser
    return None


def _definer(region: Region, name: str) -> Statement | None:
    op = region.owner  # another dialect's op may declare the name in its head
    if op and name in op.names and not op.parsed.spec and used_value(op, name).region is region:
        return op
    return region.values.first.get(name)


def _known_from(definition: Statement, region: Region) -> Position:
    """Results are named only once their op's regions have been read."""
    return definition.end if definition.block.region is region else definition.start
