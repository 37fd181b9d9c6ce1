"""Watch the accesses and the barriers of a run, and note the faults."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import reduce
from itertools import compress, repeat
from operator import add, mul
from typing import NamedTuple

from spv_lsp.ir.nodes import Statement
from spv_lsp.semantics.accesses import Access, Index
from spv_lsp.semantics.effects import Effect
from spv_lsp.semantics.flow import Node, flow_around, is_structured
from spv_lsp.semantics.integers import COMPARISONS
from spv_lsp.semantics.lockstep.faults import Divergence, Doubt, Exchange, Fault, OutOfBounds, Race, Split, Touch
from spv_lsp.semantics.lockstep.frames import Frame
from spv_lsp.semantics.lockstep.lanes import Lanes, Threads, first_of, flags_of, includes, members, threads_where
from spv_lsp.semantics.lockstep.plan import Step, Term
from spv_lsp.semantics.lockstep.races import Conflict, Kind, Visit, Visits, meeting
from spv_lsp.semantics.lockstep.stored_values import store_one_constant, stores_alike
from spv_lsp.semantics.view import Op

_KINDS = {Effect.READ: Kind.READ, Effect.WRITE: Kind.WRITE, Effect.ATOMIC: Kind.ATOMIC}
_MOST_SCALARS = 16  # of one access, that are watched for races
_MOST_RACES = 4  # on one buffer
_SMALLEST_SUBGROUP = 4  # on any GPU


class Setting(NamedTuple):
    """What is known of the threads that run a piece of code."""

    expected: Threads  # those that are sure to be elsewhere if they are not here
    doubts: tuple[Doubt, ...] = ()  # the branches on the way whose side we have guessed
    parting: Doubt | None = None  # the first of them that depends on the thread
    is_hazy: bool = False  # one of them is not uniform, so we do not know which threads are here
    may_be_all: bool = True  # each of those only tests an id against a size, as `id < n` does, which all may pass

    @property
    def doubt(self) -> Doubt | None:
        return self.doubts[-1] if self.doubts else None


class Parting(NamedTuple):
    node: Node
    is_loop: bool
    ways: list[Threads]
    shown: list[tuple[Term, Lanes]]  # the values that may tell a user why


class Watcher:
    def __init__(self) -> None:
        self.faults: dict[Hashable, Fault] = {}
        self.visits: dict[Hashable, Visits] = {}  # by buffer
        self.partings: list[Parting] = []
        self._started: dict[Statement, int] = {}
        self._time = 0
        self._races: dict[Hashable, int] = {}

    def starts(self, op: Op) -> None:
        self._time += 1
        self._started[op.statement] = self._time

    def synchronizes(self, op: Op) -> None:
        """What a gpu.barrier becomes orders only workgroup memory, so the writes to buffers stay in view."""
        kept = self.visits.items() if op.key == "gpu.barrier" else ()
        self.visits = {memory: visits for memory, visits in kept if visits.log and not visits.log[0].access.is_shared}
        for visits in self.visits.values():
            visits.barrier = op, self._time

    def access(self, step: Step, access: Access, frame: Frame, threads: Threads, setting: Setting) -> None:
        """A branch that we cannot follow for each thread is most likely what keeps the index within bounds."""
        is_watched = (access.is_shared or step.may_exchange) and frame.count > 1 and setting.may_be_all
        if setting.is_hazy and not is_watched:
            return
        indices = [frame.value(term) for term in step.terms]
        for index, lanes in zip(access.indices, indices, strict=True):
            if index.size and (lanes.low < 0 or lanes.high + index.length > index.size):
                threads = self._inside(access, index, lanes, frame, threads, setting)
        if is_watched:
            self._visit(step, access, indices, frame, threads, setting)

    def _inside(
        self, access: Access, index: Index, lanes: Lanes, frame: Frame, threads: Threads, setting: Setting
    ) -> Threads:
        """The threads whose index is within bounds.

        One fault is noted for each end of a dimension, since an unrolled loop would repeat it a hundred times.
        """
        last = (index.size or 0) - index.length
        start, end = ((access.memory, index.stride, side) for side in ("start", "end"))
        passed = [side for side, is_passed in ((start, lanes.low < 0), (end, lanes.high > last)) if is_passed]
        if not access.is_shared and all(self._is_settled(side, setting.doubt) for side in passed):
            return threads
        inside = threads_where([0 <= number <= last for number in lanes.numbers(frame.count)])
        if (outside := threads & ~inside & ~lanes.unknown) and not setting.is_hazy:
            thread = first_of(outside)
            number = int(lanes.at(thread))
            side = start if number < 0 else end
            if not self._is_settled(side, setting.doubt):
                where, counters = (frame.workgroup, frame.calls, setting.doubt), _counters(access.op, frame, thread)
                self.faults[side] = OutOfBounds(*where, Touch(access, thread), index, number, counters)
        return threads & inside

    def _is_settled(self, key: Hashable, doubt: Doubt | None) -> bool:
        """Whether a new fault, with this doubt, adds nothing. Only a certain one replaces a doubtful one."""
        return key in self.faults and (self.faults[key].doubt is None or doubt is not None)

    def _visit(
        self, step: Step, access: Access, indices: list[Lanes], frame: Frame, threads: Threads, setting: Setting
    ) -> None:
        memory = frame.memories.get(access.memory, access.memory)
        for lanes in indices:
            threads &= ~lanes.unknown
        if memory is None or not threads or self._races.get(memory, 0) >= _MOST_RACES:
            return
        addresses, present = _addresses(access, indices, threads, frame.count)
        frame.work += len(addresses) // 32
        visit = Visit(access, _KINDS[step.effect], addresses, present, self._time, setting.doubt)
        conflict = None
        if visit.kind is Kind.WRITE and len(set(addresses)) < len(addresses):
            conflict = meeting(visit, visit)
            if conflict and stores_alike(access.op, frame, conflict.earlier_thread, conflict.later_thread):
                visit, conflict = visit._replace(kind=Kind.AGREED_WRITE), None
        if not access.is_shared:
            self._visit_buffer(memory, visit, indices, frame)
            return
        visits = self.visits.setdefault(memory, Visits())
        conflict = conflict or visits.conflict_with(visit)
        if conflict and not _is_harmless(conflict.earlier, visit):
            self._note_race(memory, conflict, visit, indices, frame, setting)
            visits = self.visits[memory] = Visits()  # as the barrier that mends it would
        if conflict is None or conflict.earlier is not visit:
            visits.add(visit)

    def _visit_buffer(self, memory: Hashable, visit: Visit, indices: list[Lanes], frame: Frame) -> None:
        visits = self.visits.get(memory)
        if visits and visits.barrier and (conflict := visits.conflict_with(visit)):
            (barrier, time), earlier = visits.barrier, conflict.earlier
            doubt = visit.doubt or earlier.doubt
            if earlier.time < time and not self._is_settled((Exchange, barrier), doubt):
                touches = _touches_and_element(conflict, visit, indices)
                self.faults[Exchange, barrier] = Exchange(frame.workgroup, frame.calls, doubt, *touches, barrier)
        if visit.kind is not Kind.READ:
            self.visits.setdefault(memory, Visits()).add(visit)

    def _note_race(
        self, memory: Hashable, conflict: Conflict, later: Visit, indices: list[Lanes], frame: Frame, setting: Setting
    ) -> None:
        earlier, op = conflict.earlier, later.access.op
        doubt = setting.doubt or earlier.doubt
        if self._is_settled(op, doubt):
            return
        places = _places_before(frame.calls[0] if frame.calls else op)
        between = tuple(one for one in places if self._started.get(one.statement, 0) > earlier.time)
        touches = _touches_and_element(conflict, later, indices)
        self.faults[op] = Race(frame.workgroup, frame.calls, doubt, *touches, earlier is later, between)
        self._races[memory] = self._races.get(memory, 0) + 1

    def meeting_point(self, step: Step, frame: Frame, threads: Threads, setting: Setting) -> None:
        """A barrier or a group op."""
        if self._is_settled(step.op, setting.doubt) or frame.count == 1:
            return
        where, arrived = (frame.workgroup, frame.calls), threads.bit_count()
        absent = setting.expected & ~threads
        pair = _parted_pair(step, threads, absent, frame.count) if absent and not setting.is_hazy else None
        if pair:
            split = self._split(*pair)
            self.faults[step.op] = Divergence(*where, setting.doubt, step.op, step.scope, arrived, pair, split)
        elif setting.parting and step.scope == "Workgroup":
            self.faults[step.op] = Divergence(*where, setting.parting, step.op, step.scope, arrived, None, None)

    def _split(self, present: int, absent: int) -> Split | None:
        for node, is_loop, ways, shown in reversed(self.partings):
            taken = [[includes(way, thread) for way in ways] for thread in (present, absent)]
            if node.branch and all(map(any, taken)) and taken[0] != taken[1]:
                differing = ((term.value, (int(lanes.at(present)), int(lanes.at(absent)))) for term, lanes in shown)
                named = ((value, pair) for value, pair in differing if value and value.name and pair[0] != pair[1])
                return Split(node.branch, is_loop, *next(named, (None, None)))
        return None


def telling_terms(selector: Term) -> list[Term]:
    """A comparison's operands say more than its result."""
    return [*selector.operands, selector] if selector.name in COMPARISONS else [selector]


def _touches_and_element(
    conflict: Conflict, later: Visit, indices: list[Lanes]
) -> tuple[Touch, Touch, tuple[int, ...]]:
    element = tuple(int(lanes.at(conflict.later_thread)) for lanes in indices)
    return Touch(conflict.earlier.access, conflict.earlier_thread), Touch(later.access, conflict.later_thread), element


def _places_before(op: Op) -> list[Op]:
    """The ops around one, the outermost first; itself; and the branches that are on every way to it."""
    around = [op]
    while (parent := around[-1].parent) and is_structured(parent.statement):
        around.append(parent)
    graph = flow_around(op.statement, op.context)
    branches = [edge.source.branch for edge in graph.node_of(op.statement).guards()] if graph else []
    constructs = [branch if branch.statement.regions else branch.parent for branch in branches if branch]
    return [*reversed(around), *filter(None, constructs)]


def _parted_pair(step: Step, threads: Threads, absent: Threads, count: int) -> tuple[int, int] | None:
    """A thread that arrives and one that does not, of those that the op needs together."""
    if step.scope == "Workgroup":
        return first_of(threads), first_of(absent)
    stated = [target.limits for target in step.op.context.targets_for_limits(step.op.statement)]
    sizes = [limits.min_subgroup_size or limits.subgroup_size or _SMALLEST_SUBGROUP for limits in stated]
    size = max(min(sizes, default=_SMALLEST_SUBGROUP), 1)
    arrivals = {thread // size: thread for thread in reversed(members(threads, count))}
    return next(((arrivals[one // size], one) for one in members(absent, count) if one // size in arrivals), None)


def _addresses(access: Access, indices: list[Lanes], threads: Threads, count: int) -> tuple[list[int], list[int]]:
    """Of each scalar that is touched, and the thread that touches it."""
    flags, start, varying = flags_of(threads, count), access.offset, list[Iterable[int]]()
    for index, lanes in zip(access.indices, indices, strict=True):
        start += index.stride * lanes.offset
        if lanes.base:
            numbers, scale = compress(lanes.base, flags), index.stride * lanes.scale
            varying.append(numbers if scale == 1 else map(mul, numbers, repeat(scale)))
    present = list(compress(range(count), flags))
    parts = [*varying, repeat(start, len(present))] if start or not varying else varying
    addresses = list(reduce(lambda sums, part: map(add, sums, part), parts))
    scalars = min(access.scalars, _MOST_SCALARS)
    if scalars == 1:
        return addresses, present
    return [address + scalar for scalar in range(scalars) for address in addresses], present * scalars


def _is_harmless(earlier: Visit, later: Visit) -> bool:
    are_writes = {earlier.kind, later.kind} <= {Kind.WRITE, Kind.AGREED_WRITE}
    return are_writes and store_one_constant(earlier.access.op, later.access.op)


def _counters(op: Op, frame: Frame, thread: int) -> tuple[tuple[str, int], ...]:
    """Of the loops around an op, as far as the run has them and they have a name."""
    node, counters = frame.plan.graph.node_of(op.statement), []
    for loop in frame.schedule.loops.values():
        for term in loop.counters if node in loop.nodes else ():
            lanes, value = frame.value(term), term.value
            name = value and (value.name or (value.statement.names and f"%{value.statement.names[0]}"))
            if name and lanes.knows(thread):
                counters.append((str(name), int(lanes.at(thread))))
    return tuple(counters[-3:])
