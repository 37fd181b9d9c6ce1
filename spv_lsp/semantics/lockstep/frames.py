"""The integers of one call of a function, for each thread.

Only merges are stored. All else is computed when it is asked for, and kept until a merge that it uses is set again.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import lru_cache

from spv_lsp.semantics.flow import Edge, Node
from spv_lsp.semantics.kernels import Launch
from spv_lsp.semantics.lockstep.faults import Workgroup
from spv_lsp.semantics.lockstep.lanes import (
    UNKNOWN,
    Lanes,
    Threads,
    each,
    members,
    overwritten,
    result_of,
    same,
    threads_where,
)
from spv_lsp.semantics.lockstep.loops import Loop, Schedule, rounds_left
from spv_lsp.semantics.lockstep.plan import Plan, Term
from spv_lsp.semantics.view import Op

_LAST_ROUNDS = 2  # of a loop, that are run after a jump
_FEW_ROUNDS = 12  # are run in full if a jump would lose a value, such as a stride that doubles


@dataclass(eq=False, repr=False)
class Frame:
    plan: Plan
    schedule: Schedule
    launch: Launch
    workgroup: Workgroup
    calls: tuple[Op, ...] = ()
    memories: dict[Hashable, Hashable] = field(default_factory=dict)  # what the caller has passed for an argument
    values: dict[Term, Lanes] = field(default_factory=dict)
    # The threads that may or may not run a node: they have been moved past it, since we could not tell their way.
    unsure: dict[Node, Threads] = field(default_factory=dict)
    work: int = 0  # since the run last asked, in units of a few microseconds

    def __post_init__(self) -> None:
        self.count = self.workgroup.threads
        self.everyone = threads_where([1] * self.count)

    def value(self, wanted: Term) -> Lanes:
        values = self.values
        if wanted in values:
            return values[wanted]
        pending, opened = [wanted], set()
        while pending:
            term = pending[-1]
            if term not in opened and term.name != "merge":
                opened.add(term)
                missing = [operand for operand in term.operands if operand not in values and operand not in opened]
                if missing:
                    pending += missing
                    continue
            if pending.pop() not in values:
                values[term] = lanes = self._computed(term)
                self.work += 1 + (self.count // 128 if lanes.base else 0)
        return values[wanted]

    def _computed(self, term: Term) -> Lanes:
        if term.name == "constant":
            return same(term.detail) if isinstance(term.detail, int) else UNKNOWN
        if term.name == "merge":  # which no edge has set yet
            return UNKNOWN
        if not term.operands:
            return _built_in(term.name, term.detail or 0, self.launch, self.workgroup)
        operands, first = [self.values.get(operand, UNKNOWN) for operand in term.operands], term.operands[0]
        if term.name == "copy":
            return operands[0]
        return result_of(term.name, operands, first.bits, term.bits, term.is_index or first.is_index, self.count)

    def set(self, term: Term, lanes: Lanes, threads: Threads) -> None:
        values = self.values
        if threads != self.everyone:
            lanes = overwritten(values.get(term, UNKNOWN), lanes, threads, self.count)
            self.work += self.count // 64
        values[term] = lanes
        outdated = list(term.users)
        while outdated:
            user = outdated.pop()
            if values.pop(user, None) is not None:
                outdated += user.users

    def take(self, edge: Edge, threads: Threads) -> None:
        """Set the merges at an edge's end, all at once: one may be given another's old value."""
        if merges := self.plan.merges.get(edge.target):
            position = edge.target.incoming.index(edge)
            given = [self.value(merge.operands[position]) for merge in merges]
            for merge, lanes in zip(merges, given, strict=True):
                self.set(merge, lanes, threads)

    def jump_to_last_rounds(self, loop: Loop, threads: Threads, in_step: bool) -> bool:
        """At a loop's header. With `in_step`, all threads jump equally far, as they must if they meet at a barrier."""
        test, merges = loop.test, self.plan.merges.get(loop.header, [])
        if test is None:
            return False
        counted, step, bound = map(self.value, (test.counted, test.counter.step, test.bound))
        if (counted.unknown | step.unknown | bound.unknown) & threads:
            return False
        is_same = not (counted.base or step.base or bound.base)
        jumps = [0] * (1 if is_same else self.count)
        asked = [0] if is_same else members(threads, self.count)
        self.work += len(asked) // 8
        for thread in asked:
            left = rounds_left(
                test.predicate, counted.at(thread), step.at(thread) * test.counter.sign, bound.at(thread)
            )
            jumps[thread] = max(left - _LAST_ROUNDS, 0)
        jump = same(min(jumps[thread] for thread in asked)) if in_step else each(jumps)
        if jump.high <= (0 if len(loop.counters) == len(merges) else _FEW_ROUNDS):
            return False
        moved = {merge: self._moved(merge, loop, jump) for merge in merges}
        for merge, lanes in moved.items():
            self.set(merge, lanes, threads)
        return True

    def _moved(self, merge: Term, loop: Loop, jump: Lanes) -> Lanes:
        if merge not in loop.counters:
            return UNKNOWN
        _, step, sign = loop.counters[merge]
        widths = merge.bits, merge.bits, merge.is_index, self.count
        distance = result_of("mul", [self.value(step), jump], *widths)
        return result_of("add" if sign > 0 else "sub", [self.value(merge), distance], *widths)


@lru_cache(maxsize=64)
def _built_in(name: str, axis: int, launch: Launch, workgroup: Workgroup) -> Lanes:
    """Unknown for any other name. How threads are dealt out to subgroups is the device's own affair."""
    if not 0 <= axis < 3:
        return UNKNOWN
    if name in ("block_dim", "grid_dim"):
        size = (launch.workgroup if name == "block_dim" else launch.grid)[axis]
        return same(size) if size else UNKNOWN
    if name == "block_id":
        return same(workgroup.position[axis])
    if name == "thread_index" and (None not in launch.workgroup or workgroup.threads == 1):
        return each(range(workgroup.threads))
    if name not in ("thread_id", "global_id"):
        return UNKNOWN
    start = workgroup.position[axis] * workgroup.size[axis] if name == "global_id" else 0
    return each([start + workgroup.id_of(thread)[axis] for thread in range(workgroup.threads)])
