"""A rule's view of the statements around an op. Whatever it reads here, a change to that runs the rule again.

    callee = context.symbol(call, "blur")

gives the function `@blur`, and checks the call again when that is edited, renamed or removed.

A rule must not reach other statements in any other way. Of a statement that it gets here it may read the parsed op,
the names and the text; to go on from there, it asks again.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Set
from functools import partial, wraps
from itertools import filterfalse
from typing import TypeVar

from spv_lsp.ir.nodes import Among, Block, Region, Statement, Table, order
from spv_lsp.ir.values import Value, find_symbol, find_value, names_a_location, symbol_tables
from spv_lsp.model.parsed_op import Binding, ParsedOp, Use
from spv_lsp.requirements.devices import DeviceSet, devices_under
from spv_lsp.semantics.dependencies import NOTHING, Dependencies
from spv_lsp.targets.environment import Environment
from spv_lsp.targets.target import Target, requires_of, stated_limits, target_of, target_scope_of, targets_of

T = TypeVar("T")


class Context:
    def __init__(
        self,
        default_target: Target | None,
        devices: DeviceSet,
        is_valid: Callable[[ParsedOp], bool],
        test_environment: Environment | None,
    ) -> None:
        self.default_target = default_target
        self.test_environment = test_environment  # that a lit test gives to spirv-val
        self.devices = devices  # all that are configured; `devices_for` gives those that an op is held against
        # Whether another op is right in itself. If not, it has its own error, and nothing should repeat that.
        self.is_valid = is_valid
        self.dependencies = Dependencies()
        self.reads = self.dependencies.reads
        self.subject: Statement | None = None
        self._limits_read: dict[Statement, object] = {}
        self._skeletons_read: dict[Statement, object] = {}
        self._choices: set[Among] = set()  # that `ops_among` has been given
        # Called now and then during long work. It raises if the work must give way; see `engine/postponed.py`.
        self.checkpoint: Callable[[], None] | None = None

    def parent(self, op: Statement) -> Statement | None:
        """The op around another; None at the top level."""
        owner = op.block.region.owner
        if owner:
            self.reads.append(owner)
        return owner

    def ancestors(self, op: Statement) -> Iterator[Statement]:
        for owner in op.ancestors():
            self.reads.append(owner)
            yield owner

    @staticmethod
    def surroundings(op: Statement) -> Iterator[tuple[str, frozenset[str]]]:
        """The key and the traits of each op around another, nearest first. An unknown op has the trait "opaque".

        These cannot change while the op stays linked, so this is free, unlike `ancestors`.
        """
        region = op.block.region
        while region.owner and region.parent:
            yield region.owner.parsed.key, region.traits
            region = region.parent

    def function(self, op: Statement) -> Statement | None:
        """The nearest function around an op."""
        owner = next((owner for owner in op.ancestors() if "function" in owner.regions[0].traits), None)
        if owner:
            self.reads.append(owner)
        return owner

    def definition(self, op: Statement, use: Use) -> Value | None:
        """Where an operand of an op comes from."""
        if self.checkpoint:
            self.checkpoint()
        region, name = op.block.region, op.names[use.name_index]
        if op is not self.subject:  # the subject's own operands are always followed
            self.watch_value(region.scope, name)
        return find_value(region, name)

    def watch_value(self, scope: Region, name: str) -> None:
        scope.watched_values.add(name)
        self.reads.append((scope, f"%{name}"))

    def producer(self, op: Statement, use: Use) -> Statement | None:
        """The op whose result an operand is; None for an argument, and for an undefined name."""
        value = self.definition(op, use)
        return value.statement if value and value.is_result else None

    def is_used(self, op: Statement) -> bool:
        """Whether any op names a result of this one. Unlike `users`, this takes no longer when there are many."""
        scope, names = op.block.region.scope, [op.name(binding) for binding in op.parsed.bindings]
        self._watch_users(scope, names)
        return any(name in scope.value_users for name in names)

    def users(self, op: Statement, binding: Binding | None = None, among: Among = None) -> list[tuple[Statement, Use]]:
        """The uses of an op's result, or of another name that it defines, in order.

        Any edit of one runs the check again, so ask only for rare ops, or narrow the users down with `among`.
        """
        if not op.parsed.bindings:
            return []
        binding = binding or op.parsed.bindings[0]
        is_inside = binding.region is not None and binding.region < len(op.regions)
        scope, name = (op.regions[0] if is_inside else op.block.region).scope, op.name(binding)
        self._watch_users(scope, [name], among)
        named = sorted({one for one in scope.value_users.get(name, ()) if not among or among(one.parsed)}, key=order)
        uses = ((user, use) for user in named for use in user.parsed.uses if user.name(use) == name)
        defined = ((user, use, self.definition(user, use)) for user, use in uses)
        return [(user, use) for user, use, value in defined if value and value.statement is op]

    def _watch_users(self, scope: Region, names: list[str], among: Among = None) -> None:
        for name in names:
            scope.watched_users.setdefault(name, set()).add(among)
            self.reads.append((scope, name, among))

    def constant(self, op: Statement, use: Use) -> int | None:
        """The integer of the constant op that gives an operand. Verifiers look no further; `constant_of` computes."""
        producer = self.producer(op, use)
        if producer is None or not producer.parsed.has("constant"):
            return None
        return producer.integer(producer.parsed.attributes.get("value"))

    def symbol(self, op: Statement, name: str) -> Statement | None:
        """The definition of a symbol, as seen from an op."""
        region = op.block.region
        self.reads.append((region.chunk, "@" + name))
        return find_symbol(region, name)

    def symbols_are_known(self, op: Statement) -> bool:
        """False inside an unknown op, and in a pass's dump of one function: some definitions cannot be seen there."""
        *inner, table = symbol_tables(op.block.region)
        return not inner and not table.is_dump

    def symbol_uses(self, function: Statement) -> dict[str, list[Statement]]:
        """The symbols that a function's body names, each with the ops that do."""
        if not function.regions:
            return {}
        scope = function.regions[0].scope
        self.reads.append((scope, "symbol users"))
        uses = sorted(scope.symbol_users.items())
        return {name: sorted(users, key=order) if len(users) > 1 else [*users] for name, users in uses}

    def members(self, region: Region, key: str) -> list[Statement]:
        """The SPIR-V ops with a key that lie directly in a module's region, in order."""
        self.reads.append((region, "members", key))
        members = region.members.get(key, ())
        return sorted(members, key=order) if len(members) > 1 else [*members]

    def blocks(self, region: Region) -> list[Block]:
        """A region's blocks. The check may then read each one's `label`, `first`, `last` and `arguments()`."""
        self.reads.append(region)
        return region.blocks

    def skeleton(self, region: Region) -> list[Block]:
        """Like `blocks`, for a check that reads only their arguments and terminators. It has at least one."""
        if owner := region.owner:
            if owner not in self._skeletons_read:
                self._skeletons_read[owner] = _skeleton_of(owner)
            self.reads += [owner, (owner, "skeleton")]
        blocks = region.blocks or region.all_blocks
        self.reads += [end for block in blocks for end in _ends_of(block) if end]
        return blocks

    def ops(self, block: Block) -> Iterator[Statement]:
        """A block's ops. Any edit in the block runs the check again, so it should stop after a few."""
        self.reads.append(block)
        return block.ops()

    def ops_among(self, block: Block, among: Among = None) -> list[Statement]:
        """Those of a block's ops that have regions, and those that `among` takes. Edits of others do not count."""
        ops: Iterable[Statement] = block.ops() if among or block.region.children else ()
        if checkpoint := self.checkpoint:
            ops = filterfalse(lambda _: checkpoint(), ops)
        chosen = [op for op in ops if op.regions or (among and among(op.parsed))]
        self._choices.add(among)
        self.reads += [(block, among), *chosen]
        return chosen

    def is_last(self, op: Statement) -> bool:
        self.reads.append(op.block)
        return op.block.last is op

    def label(self, op: Statement, name: str) -> Statement | None:
        """The label (`^name`) that an op branches to."""
        self.reads.append((op.block.region, name))
        return op.block.region.labels.first.get(name)

    def alias(self, op: Statement, name: str) -> Statement | None:
        self.reads.append((op.block.region.chunk, name))
        return op.block.region.chunk.aliases.first.get(name)

    # For an alias in the op's own `loc(...)`. A yes is free. After a no, ask `alias`.
    is_location = staticmethod(names_a_location)

    @staticmethod
    def earlier_definition(op: Statement, table: Table, name: str) -> Statement | None:
        """Of the label, symbol or alias that an op defines. This is free: all of one name are checked together."""
        return table.first[name] if name in table.later and table.first[name] is not op else None

    def target(self, op: Statement) -> Target | None:
        return target_of(self._target_scope(op), self.default_target)

    def targets(self, op: Statement) -> tuple[Target, ...]:
        """With a gpu.module's further ones, whose `is_advisory` says that what they lack is only a warning."""
        return targets_of(self._target_scope(op), self.default_target)

    def devices_for(self, op: Statement) -> DeviceSet:
        """The configured devices of the client API that an op is for."""
        if not self.devices:
            return self.devices
        return devices_under(target_scope_of(op), self.targets_for_limits(op), self.devices)

    def targets_for_limits(self, op: Statement) -> tuple[Target, ...]:
        """The targets, for a check that reads only their limits, and so need not run when a triple is edited."""
        nearest = target_scope = target_scope_of(op)
        while target_scope:
            self.reads.append((target_scope, "limits"))
            if target_scope not in self._limits_read:
                self._limits_read[target_scope] = stated_limits(target_scope)
            target_scope = target_scope.block.region.target_scope
        return targets_of(nearest, self.default_target)

    def further_keys(self, touched: Set[Hashable]) -> list[Hashable]:
        """What else an update has touched, among the keys that only the context knows."""
        return [
            *(self._changed_flow(touched) if self._skeletons_read or self._choices else ()),
            *self._changed_limits(touched),
        ]

    def _changed_flow(self, touched: Set[Hashable]) -> Iterator[Hashable]:
        for key in touched:
            if isinstance(key, Statement) and key.is_op:
                yield from (
                    (key.block, among) for among in self._choices if key.regions or (among and among(key.parsed))
                )
            owner = key.owner if isinstance(key, Region) else key
            if not isinstance(owner, Statement) or owner not in self._skeletons_read:
                continue
            if not owner.live or _skeleton_of(owner) != self._skeletons_read[owner]:
                del self._skeletons_read[owner]
                yield owner, "skeleton"

    def _changed_limits(self, touched: Set[Hashable]) -> list[Hashable]:
        edited = self._limits_read.keys() & touched
        changed = [op for op in edited if not op.live or stated_limits(op) != self._limits_read[op]]
        for target_scope in changed:
            del self._limits_read[target_scope]
        return [(target_scope, "limits") for target_scope in changed]

    def requires(self, op: Statement) -> Target | None:
        return requires_of(self._target_scope(op))

    def _target_scope(self, op: Statement) -> Statement | None:
        nearest = target_scope = target_scope_of(op)
        while target_scope:
            self.reads.append(target_scope)
            target_scope = target_scope.block.region.target_scope
        return nearest


def _ends_of(block: Block) -> tuple[Statement | None, Statement | None]:
    """Its label, and its last op if that may branch."""
    last = block.last
    return block.label, last if last and (last.parsed.has("terminator") or last.parsed.successors) else None


def _skeleton_of(owner: Statement) -> object:
    return [[(block, *_ends_of(block)) for block in region.blocks] for region in owner.regions]


def query(compute: Callable[[Statement, Context], T]) -> Callable[[Statement, Context], T]:
    """Cache a fact about a statement, such as the calls in a function, which is found through the context alone.

    It is found again when something that it read changes. Those who asked for it run again only if the new value is
    not equal to the old, so keep it small, and make it of tuples, dicts, sets and frozen dataclasses.
    """

    @wraps(compute)
    def ask(subject: Statement, context: Context) -> T:
        found: T = context.dependencies.known(key := (compute, subject))
        if found is not NOTHING:
            return found
        checked, context.subject = context.subject, None
        try:
            found = context.dependencies.ask(key, subject, partial(compute, subject, context))
            return found
        finally:
            context.subject = checked

    return ask
