"""Find the statements that must change together when a type does.

MLIR spells a type out at each op that handles it. To give one buffer's array a stride, its `addressof`, its access
chains and its loads must follow, but not another buffer that only happens to spell the same type. So statements are
joined by what they share: a value, a symbol, a block, an alias, or the name of a struct.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Set
from functools import cache

from spv_lsp.ir.document import Document
from spv_lsp.ir.nodes import Statement
from spv_lsp.ir.values import find_symbol
from spv_lsp.model.parsed_op import ParsedOp, Role
from spv_lsp.model.types import StructType, Type, walk

_AGGREGATES = ("struct", "array", "rtarray")
_Link = tuple[Hashable, Iterable[Type]]  # something that statements share, and the types that pass through it


class TypeFlow:
    def __init__(self, document: Document) -> None:
        self._aggregates = cache(_aggregates_in)
        self._links: dict[Statement, list[tuple[Hashable, Set[Type]]]] = {}
        self._sharers: dict[Hashable, list[tuple[Statement, Set[Type]]]] = {}
        for statement in document.statements():
            if statement.live and statement.whole is statement:
                self._add(statement)

    def joined_to(self, starts: Iterable[Statement], changing: Set[Type]) -> list[Statement]:
        """The statements that some of the changing types can reach, with the starts."""
        statements = list(starts)
        reached: set[Hashable] = set(statements)
        for statement in statements:  # which grows meanwhile
            for key, passing in self._links.get(statement, ()):
                if key in reached or passing.isdisjoint(changing):
                    continue
                reached.add(key)
                sharers = (other for other, types in self._sharers[key] if not types.isdisjoint(changing))
                fresh = dict.fromkeys(other for other in sharers if other not in reached)
                reached.update(fresh)
                statements += fresh
        return statements

    def _add(self, statement: Statement) -> None:
        held = frozenset().union(*map(self._aggregates, types_of(statement.parsed)))
        for key, types in _links_of(statement, held) if held else ():
            if passing := frozenset().union(*map(self._aggregates, types)):
                self._links.setdefault(statement, []).append((key, passing))
                self._sharers.setdefault(key, []).append((statement, passing))


def types_of(op: ParsedOp) -> set[Type]:
    """Those that an op spells, takes or gives."""
    types = {mark.subject for mark in op.marked("type")}
    return types.union((use.type for use in op.uses), *(binding.types for binding in op.bindings))


def _aggregates_in(root: Type) -> frozenset[Type]:
    return frozenset(part for part in walk(root) if part.kind in _AGGREGATES)


def _links_of(statement: Statement, held: Set[Type]) -> Iterator[_Link]:
    op, region = statement.parsed, statement.region
    for use in op.uses:
        yield ("value", region.scope, statement.name(use)), [use.type]
    for binding in op.bindings:
        is_argument = binding.region is not None and binding.region < len(statement.regions)
        scope = statement.regions[binding.region or 0].scope if is_argument else region.scope
        yield ("value", scope, statement.name(binding)), binding.types

    # A function is joined to its calls and its returns, a variable to its addressof, a loop to its merge.
    yield ("op", statement), held
    yield from ((("op", definition), held) for name in op.references if (definition := find_symbol(region, name)))
    if op.key == "ReturnValue":
        yield ("op", region.scope.owner), held
    elif op.has("terminator") and not op.successors:
        yield ("op", region.owner), held
    yield from ((("block", region, successor.name), held) for successor in op.successors)
    if op.role is Role.LABEL:
        yield ("block", region, op.name), held

    if op.role is Role.ALIAS:
        yield ("alias", region.chunk, op.name), held
    for name in op.aliases:
        definition = region.chunk.aliases.first.get(name)
        yield ("alias", region.chunk, name), types_of(definition.parsed) if definition else ()
    yield from ((("struct", region.chunk, part), [part]) for part in held if isinstance(part, StructType) and part.name)
