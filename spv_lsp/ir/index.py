"""File statements under the names that they define and use, and note what each change can affect."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from spv_lsp.dialect.model import Dialect
from spv_lsp.ir.destination import Destination, destination_inside
from spv_lsp.ir.nodes import Region, Statement, Table, Users, order
from spv_lsp.ir.parse_cache import ParseCache
from spv_lsp.model.parsed_op import Role
from spv_lsp.syntax.split import PLAIN

_LONG_LIST = 32
_OP = Role.OP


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
      (scope, "%name")             the definitions of a value
      (scope, "users", "name")     the ops that use a value
      (scope, "symbol users")      the symbols that a function uses, or where
    """

    removed: list[Statement] = field(default_factory=list)  # also those that were linked again since
    stale: dict[Statement, None] = field(default_factory=dict)  # new, or an operand's definition changed
    touched: set[Hashable] = field(default_factory=set)


class Index:
    def __init__(self, dialect: Dialect, has_default_target: bool) -> None:
        # For host code and for code that is bound for SPIR-V, since one template means more in the second.
        self.parse_caches = ParseCache(dialect), ParseCache(dialect, bound_for_spirv=True)
        self._top_level = Destination(has_target=has_default_target)
        self.changes = Changes()
        self.is_fresh = True  # until the first update ends, everything is stale anyway
        self.to_rebind: dict[Statement, None] = {}  # users of an alias that changed, and code whose destination did
        self._values: dict[Region, set[str]] = {}
        self._retired_arguments: dict[tuple[Region, str], object] = {}

    def add(self, statement: Statement) -> None:
        region = statement.block.region
        parsed = self.parse_caches[region.bound_for_spirv].bind(statement)
        names = statement.names
        statement.live = True
        if statement.kind is not PLAIN and statement.regions:
            self._set_destination(statement)
        self.changes.stale[statement] = None
        value_users = region.value_users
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
            if binding.region is None:
                if region.values.first.setdefault(name, statement) is not statement:
                    region.values.add(name, statement)
                if not self.is_fresh:
                    self._values.setdefault(region, set()).add(name)
            elif binding.region < len(statement.regions):
                inner = statement.regions[binding.region]
                inner.values.add(name, statement)
                # A function's header is often edited, and an argument can have thousands of uses.
                if self._retired_arguments.pop((inner, name), None) != (statement, binding.types):
                    self._values.setdefault(inner, set()).add(name)
        named = parsed.references or parsed.aliases or parsed.symbol or parsed.role is not _OP
        if named or region.has_symbols or not self.is_fresh:
            self._file_rest(statement, adding=True)

    def _set_destination(self, owner: Statement) -> None:
        destination = destination_inside(owner.parsed, owner.block.region.destination or self._top_level)
        for region in owner.regions:
            before, region.destination = region.destination, destination
            region.bound_for_spirv = destination.bound_for_spirv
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
        parsed, region, touched = statement.parsed, statement.block.region, self.changes.touched
        if self.is_fresh:
            touched = set()  # nothing has been read yet
        touched.update((statement, statement.block))
        if region.scope.has_watched_users:
            touched.update((region.scope, "users", statement.name(use)) for use in parsed.uses)
        for table, name, key in _definitions(statement):
            (table.add if adding else table.remove)(name, statement)
            touched.add(key)
            if name in region.alias_users and parsed.role is Role.ALIAS:
                later = (user for user in region.alias_users[name] if order(user) > order(statement))
                self.to_rebind.update(dict.fromkeys(later))
        for name in parsed.references:
            _file(region.symbol_users, name, statement, adding)
            touched.add((region.scope, "symbol users"))
        for name in parsed.aliases:
            _file(region.alias_users, name, statement, adding)
        if region.has_symbols and parsed.is_spirv:
            members = region.members.setdefault(parsed.key, {})
            if adding:
                members[statement] = None
            else:
                del members[statement]
            touched.add((region, "members", parsed.key))
        for inner in statement.regions:
            if inner.opaque:  # any name in its head may be an argument
                self._values.setdefault(inner, set()).update(statement.names)

    def take_changes(self) -> Changes:
        """Finish the update: whatever mentions a value whose definition changed is stale."""
        changes = self.changes
        for region, name in self._retired_arguments:
            self._values.setdefault(region, set()).add(name)
        for region, names in () if self.is_fresh else self._values.items():
            for name in names:
                changes.touched.add((region.scope, f"%{name}"))
                for statement in (*region.values.all(name), *region.value_users.get(name, ())):
                    changes.stale[statement] = None
            for inner in region.descendants(into_isolated=True):
                for name in inner.values.first.keys() & names:
                    changes.stale.update(dict.fromkeys(inner.values.all(name)))
        self.changes, self._values, self._retired_arguments, self.is_fresh = Changes(), {}, {}, False
        return changes


def _definitions(statement: Statement) -> Iterator[tuple[Table, str, Hashable]]:
    parsed, region = statement.parsed, statement.block.region
    if parsed.role is Role.LABEL:
        yield region.labels, parsed.name, (region, parsed.name)
    elif parsed.role is Role.ALIAS:
        name = statement.word(parsed.span)
        yield region.chunk.aliases, name, (region.chunk, name)
    elif parsed.symbol:
        yield region.symbols, parsed.symbol.name, (region.chunk, f"@{parsed.symbol.name}")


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
