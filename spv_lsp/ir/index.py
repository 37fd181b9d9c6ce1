"""File statements under the names that they define and use, and note what each change can affect."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, repeat
from operator import attrgetter

from spv_lsp.ir.destination import Destination, destination_inside
from spv_lsp.ir.nodes import Block, Region, Statement, Table, Users, order
from spv_lsp.ir.parse_cache import ParseCache
from spv_lsp.ir.values import names_a_location
from spv_lsp.model.parsed_op import ParsedOp, Role
from spv_lsp.pipeline.model import Pipeline
from spv_lsp.syntax.split import PLAIN

_LONG_LIST = 32
_OP, _LABEL, _ALIAS = Role.OP, Role.LABEL, Role.ALIAS


@dataclass
class Changes:
    """What an update did, for whoever derives something from the IR.

    A key in `touched` names one thing that may now read differently:
      a Statement                  its parsed op, or that it is gone
      a Block                      which ops it holds
      a Region                     its blocks, or the first or last op of one of them
      (region, "^name")            the block with that label
      (region, "members", key)     its ops with that key
      (chunk, "@name")             the definitions of a symbol, anywhere in the chunk
      (chunk, "#name" or "!name")  the definitions of an alias
      (scope, "%name")             the definitions of a value, if its name is among the scope's `watched_values`
      (scope, "name", among)       the ops that use a value, as far as the scope's `watched_users` ask for them
      (scope, "symbol users")      the symbols that a function uses, or where
    """

    removed: list[Statement] = field(default_factory=list)  # also those that were linked again since
    stale: dict[Statement, None] = field(default_factory=dict)  # new or moved, or a name in it has other definitions
    touched: set[Hashable] = field(default_factory=set)
    moved: list[Statement] = field(default_factory=list)  # to another block. They count as touched.
    is_first: bool = False  # then `stale` is the whole text, in order

    @cached_property
    def parsed_ops(self) -> list[ParsedOp]:
        """Those of the statements that the IR has found stale, each once. A dump has only a few."""
        live = self.stale if self.is_first else filter(attrgetter("live"), self.stale)
        return list(dict.fromkeys(map(attrgetter("parsed"), live)))


class Index:
    def __init__(
        self, parse_caches: tuple[ParseCache, ParseCache], has_default_target: bool, pipeline: Pipeline | None
    ) -> None:
        self.parse_caches = parse_caches  # by whether the code is bound for SPIR-V
        self._top_level = Destination(has_target=has_default_target or bool(pipeline and pipeline.reaches_spirv))
        self._pipeline = pipeline
        self.changes = Changes()
        self.is_fresh = True  # until the first update ends, everything is stale anyway
        self.to_rebind: dict[Statement, None] = {}  # users of an alias that changed, and code whose destination did
        self._values: dict[Region, set[str]] = {}
        self._contested: set[tuple[Table, str]] = set()  # labels, symbols and aliases with several definitions
        self._locations: set[tuple[Region, str]] = set()  # aliases that stood for a location, and were edited
        self._retired_arguments: dict[tuple[Region, str], object] = {}

    def add(self, statements: Iterable[Statement]) -> None:
        """The hot loop of opening a file, so the common case takes no call that it can avoid."""
        stale, is_fresh, block = self.changes.stale, self.is_fresh, None
        for statement in statements:
            if statement.block is not block:
                block = statement.block
                region = block.region
                parse_cache, value_users = self.parse_caches[region.bound_for_spirv], region.value_users
                texts, values, files_all = parse_cache.texts, region.values.first, region.has_symbols or not is_fresh
            statement.live, stale[statement] = True, None
            if statement.kind is PLAIN:
                parsed, names = statement.parsed, statement.names = texts[statement.text]
                if parsed.aliases:
                    parsed = parse_cache.bind_aliases(statement)
            else:
                parsed, names = parse_cache.bind(statement), statement.names
                if statement.regions:
                    self._set_destination(statement)
            for use in parsed.uses:
                users = value_users.get(names[use.name_index])
                if users is None:
                    value_users[names[use.name_index]] = [statement]
                elif isinstance(users, list):
                    users.append(statement)
                else:
                    users[statement] = None
            for binding in parsed.bindings:
                name = names[binding.name_index]
                if binding.region is not None:
                    self._add_argument(statement, binding.region, name, binding.types)
                    continue
                if values.setdefault(name, statement) is not statement:
                    region.values.add(name, statement)
                if not is_fresh:
                    self._values.setdefault(region, set()).add(name)
            if parsed.role is _ALIAS and is_fresh and not (parsed.references or parsed.aliases):
                self._define_alias(statement, True)
            elif files_all or parsed.role is not _OP or parsed.references or parsed.aliases or parsed.symbol:
                self._file_rest(statement, adding=True)

    def _add_argument(self, owner: Statement, index: int, name: str, types: object) -> None:
        if index < len(owner.regions):
            region = owner.regions[index]
            region.values.add(name, owner)
            # A function's header is often edited, and an argument can have thousands of uses.
            if self._retired_arguments.pop((region, name), None) != (owner, types):
                self._values.setdefault(region, set()).add(name)

    def move(self, statements: Sequence[Statement], block: Block) -> bool:
        """Put plain statements of one block into another of the same function, if they read the same there.

        They stay filed under what they use, which takes a tenth of the time of removing and adding them.
        """
        old, new = statements[0].block.region, block.region
        if old.scope is not new.scope or old.target_scope is not new.target_scope or old.has_symbols or new.has_symbols:
            return False
        if new.destination is None:  # for now; if its owner says otherwise, all inside is bound again
            new.destination, new.bound_for_spirv = old.destination, old.bound_for_spirv
        parsed_ops = {statement.parsed for statement in statements}
        if old.bound_for_spirv != new.bound_for_spirv or any(one.symbol or one.role is not _OP for one in parsed_ops):
            return False
        changes, scope = self.changes, new.scope
        changes.moved += statements
        changes.stale.update(dict.fromkeys(statements))
        changes.touched.update((statements[0].block, block, old, new, (scope, "symbol users")))
        changes.touched.update((scope, name, among) for name, asked in scope.watched_users.items() for among in asked)
        names: list[str] = []
        was_in, is_in = old.values.first, new.values.first
        for statement in statements:
            statement.block = block
            for binding in statement.parsed.bindings:
                if binding.region is None:
                    names.append(name := statement.names[binding.name_index])
                    if old is new:
                        continue
                    if name in old.values.later or name in is_in:
                        old.values.remove(name, statement)
                        new.values.add(name, statement)
                    else:
                        is_in[name] = was_in.pop(name)
        if old is new:  # no name has another definition now, but one may reach other uses
            self._note_uses(old, names)
        else:
            for region in old, new:
                self._values.setdefault(region, set()).update(names)
        return True

    def _note_uses(self, region: Region, names: Collection[str]) -> None:
        scope, changes = region.scope, self.changes
        if scope.watched_values:
            changes.touched.update((scope, f"%{name}") for name in scope.watched_values.intersection(names))
        changes.stale.update(dict.fromkeys(chain.from_iterable(map(region.value_users.get, names, repeat(())))))

    def _set_destination(self, owner: Statement) -> None:
        destination = destination_inside(owner.parsed, owner.block.region.destination or self._top_level)
        for region in owner.regions:
            before, region.destination = region.destination, destination
            region.bound_for_spirv, region.pipeline = destination.bound_for_spirv, self._pipeline
            if before and before.bound_for_spirv != destination.bound_for_spirv:
                self.to_rebind.update(dict.fromkeys(block.label for block in region.all_blocks if block.label))
                self.to_rebind.update(dict.fromkeys(op for block in region.all_blocks for op in block.ops()))
            elif before and before != destination:
                self.to_rebind.update(dict.fromkeys(inner.owner for inner in region.children if inner.owner))

    def remove(self, statement: Statement) -> None:
        if not statement.live:
            return
        statement.live = False
        self.changes.removed.append(statement)
        parsed, region, names = statement.parsed, statement.block.region, statement.names
        for use in parsed.uses:
            _file(region.value_users, names[use.name_index], statement, adding=False)
        for binding in parsed.bindings:
            name = names[binding.name_index]
            if binding.region is None:
                region.values.remove(name, statement)
                self._values.setdefault(region, set()).add(name)
            elif binding.region < len(statement.regions):
                inner = statement.regions[binding.region]
                inner.values.remove(name, statement)
                # Of two arguments with one name, the first counts.
                self._retired_arguments.setdefault((inner, name), (statement, binding.types))
        self._file_rest(statement, adding=False)

    def _file_rest(self, statement: Statement, adding: bool) -> None:
        parsed, region = statement.parsed, statement.block.region
        if parsed.role is _LABEL:
            self._define(region.labels, parsed.name, statement, adding, region)
        elif parsed.role is _ALIAS:
            self._define_alias(statement, adding)
        elif parsed.symbol:
            self._define(region.symbols, parsed.symbol.name, statement, adding, region.chunk, "@")
        for name in parsed.references:
            _file(region.symbol_users, name, statement, adding)
        for name in parsed.aliases:
            _file(region.alias_users, name, statement, adding)
        if parsed.is_spirv and region.has_symbols:
            members = region.members.setdefault(parsed.key, {})
            if adding:
                members[statement] = None
            else:
                del members[statement]
        if not self.is_fresh:  # or else nothing has been read yet
            self._touch(statement)

    def _define(self, table: Table, name: str, statement: Statement, adding: bool, at: Region, sigil: str = "") -> None:
        if adding:
            table.add(name, statement)
        if not self.is_fresh:
            self.changes.touched.add((at, sigil + name))
            if name in table.later:
                self._contested.add((table, name))
        if not adding:
            table.remove(name, statement)

    def _define_alias(self, statement: Statement, adding: bool) -> None:
        chunk, name = statement.block.region.chunk, statement.word(statement.parsed.span)
        if not self.is_fresh:
            if names_a_location(chunk, name):
                self._locations.add((chunk, name))
            self._define(chunk.aliases, name, statement, adding, chunk)
        elif not adding or chunk.aliases.first.setdefault(name, statement) is not statement:
            self._define(chunk.aliases, name, statement, adding, chunk)
        if name in chunk.alias_users:
            later = (user for user in chunk.alias_users[name] if order(user) > order(statement))
            self.to_rebind.update(dict.fromkeys(later))

    def _touch(self, statement: Statement) -> None:
        parsed, region, touched = statement.parsed, statement.block.region, self.changes.touched
        touched.update((statement, statement.block))
        watched = region.scope.watched_users
        for name in watched.keys() & statement.names if watched else ():
            touched.update((region.scope, name, among) for among in watched[name] if not among or among(parsed))
        if parsed.references:
            touched.add((region.scope, "symbol users"))
        if parsed.is_spirv and region.has_symbols:
            touched.add((region, "members", parsed.key))
        for inner in statement.regions:
            if inner.opaque:  # any name in its head may be an argument
                self._values.setdefault(inner, set()).update(statement.names)

    def take_changes(self, statements: Callable[[], Iterable[Statement]]) -> Changes:
        """Finish the update: whatever mentions a value whose definition changed is stale."""
        changes = self.changes
        changes.is_first = self.is_fresh
        for region, name in self._retired_arguments:
            self._values.setdefault(region, set()).add(name)
        for region, names in () if self.is_fresh else self._values.items():
            self._note_uses(region, names)
            for inner in region, *region.descendants(into_isolated=True):
                if inner.values.first:
                    changes.stale.update(dict.fromkeys(inner.values.of_all(names)))
        for table, name in self._contested:
            changes.stale.update(dict.fromkeys(table.all(name)))
        if lost := {name for chunk, name in self._locations if not names_a_location(chunk, name)}:
            # This is rare, and a dump has an alias for each line. So their users are not filed, but searched for.
            located = (one for one in statements() if one.parsed.locations)
            users = (one for one in located if not lost.isdisjoint(map(one.word, one.parsed.locations)))
            changes.stale.update(dict.fromkeys(users))
        self.changes, self._values, self._retired_arguments = Changes(), {}, {}
        self._contested, self._locations, self.is_fresh = set(), set(), False
        return changes


def _file(index: dict[str, Users], name: str, statement: Statement, adding: bool) -> None:
    users = index.setdefault(name, [])
    if isinstance(users, list) and len(users) > _LONG_LIST:  # lists are smaller, but slow to remove from
        users = index[name] = dict.fromkeys(users)
    if isinstance(users, list):
        if adding:
            users.append(statement)
        elif statement in users:  # not so for an op's second use of a name, once the list has been a dict
            users.remove(statement)
    elif adding:
        users[statement] = None
    else:
        users.pop(statement, None)
    if not users:
        del index[name]
