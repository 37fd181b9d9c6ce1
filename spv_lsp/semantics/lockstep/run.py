"""Run a workgroup through a kernel's graph. Threads that take different ways wait for each other where those meet.

Where a branch hangs on an unknown value, each way is tried as a guess. The run then goes on where the ways meet, with
all that they may have changed unknown. A long loop runs its first rounds and its last.
"""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from heapq import heappop, heappush
from math import prod

from spv_lsp.ir.nodes import Statement
from spv_lsp.semantics.accesses import is_whole, memory_of
from spv_lsp.semantics.context import Context
from spv_lsp.semantics.effects import Effect
from spv_lsp.semantics.flow import Edge, Node
from spv_lsp.semantics.kernels import Launch, launches_of
from spv_lsp.semantics.lockstep.faults import Doubt, Fault, Workgroup
from spv_lsp.semantics.lockstep.frames import Frame
from spv_lsp.semantics.lockstep.guesses import stretch_of, tests_a_bound, uniformity_among
from spv_lsp.semantics.lockstep.lanes import UNKNOWN, Threads, threads_where
from spv_lsp.semantics.lockstep.loops import Loop, Rank, schedule_of
from spv_lsp.semantics.lockstep.plan import Plan, Step, plan_of
from spv_lsp.semantics.lockstep.suspects import DEEPEST_CALL
from spv_lsp.semantics.lockstep.watching import Parting, Setting, Watcher, telling_terms
from spv_lsp.semantics.uniformity import Uniformity
from spv_lsp.semantics.view import Value

_MOST_THREADS = 1024
_MOST_LAUNCHES = 4
_FIRST_ROUNDS = 2  # of a loop, before a jump to its last
_MOST_ROUNDS = 40  # of a loop that allows no jump
_MOST_GUESSED_ROUNDS = 2
_DEEPEST_GUESS = 12
# A run stops after this much work, and this much more for each step and term of the functions that it enters.
_WORK, _WORK_FOR_EACH = 3000, 24


def faults_in(kernel: Statement, context: Context) -> tuple[Fault, ...]:
    """In its first workgroup, and in its last if a launch tells which that is."""
    plan, watcher = plan_of(kernel, context), Watcher()
    for launch in launches_of(kernel, context)[:_MOST_LAUNCHES] if plan and plan.steps else ():
        for workgroup in _workgroups(launch):
            with suppress(_Exhausted):
                _Run(launch, workgroup, watcher).start(plan)
    return tuple(watcher.faults.values())


def _workgroups(launch: Launch) -> list[Workgroup]:
    x, y, z = sizes = [size or 1 for size in launch.workgroup]
    if prod(sizes) > _MOST_THREADS:  # no device runs it, and that has its own message
        return []
    pairs = zip(launch.workgroup, launch.grid, strict=True)
    i, j, k = (groups - 1 if groups and size else 0 for size, groups in pairs)
    return [Workgroup((x, y, z), position) for position in dict.fromkeys([(0, 0, 0), (i, j, k)])]


class _Exhausted(Exception):
    pass


class _Run:
    def __init__(self, launch: Launch, workgroup: Workgroup, watcher: Watcher) -> None:
        self._launch, self._workgroup, self._watcher = launch, workgroup, watcher
        self._work_left = _WORK
        self._entered: set[Plan] = set()
        watcher.visits.clear()
        watcher.partings.clear()

    def start(self, plan: Plan | None) -> None:
        if frame := self._frame(plan):
            self._run(frame, frame.plan.graph.entry, None, frame.everyone, Setting(frame.everyone))

    def _frame(self, plan: Plan | None) -> Frame | None:
        schedule = schedule_of(plan) if plan else None
        if plan is None or schedule is None:
            return None
        if plan not in self._entered:
            self._entered.add(plan)
            size = len(plan.terms) + len(plan.graph.nodes) + sum(map(len, plan.steps.values()))
            self._work_left += _WORK_FOR_EACH * size
        return Frame(plan, schedule, self._launch, self._workgroup)

    def _run(
        self,
        frame: Frame,
        start: Node,
        stop: Node | None,
        threads: Threads,
        setting: Setting,
        source: Node | None = None,
    ) -> None:
        schedule, rounds = frame.schedule, dict[Node, int]()
        first = schedule.rank_of(source, start) if source else schedule.ranks[start]
        waiting: dict[Rank, tuple[Node, Threads]] = {first: (start, threads)}
        queue = [first]
        while queue:
            rank = heappop(queue)
            node, threads = waiting.pop(rank)
            if node is stop:
                continue
            here = setting
            if node in frame.unsure:
                here = setting._replace(expected=setting.expected & ~frame.unsure[node])
            if node in schedule.loops:
                rounds[node] = 0 if rank == schedule.ranks[node] else rounds.get(node, 0) + 1
            for target, taking in self._visit(frame, node, rounds.get(node, 0), threads, here):
                rank = schedule.rank_of(node, target)
                if rank not in waiting:
                    heappush(queue, rank)
                waiting[rank] = target, taking | waiting.get(rank, (target, 0))[1]

    def _visit(
        self, frame: Frame, node: Node, round_number: int, threads: Threads, setting: Setting
    ) -> list[tuple[Node, Threads]]:
        """Run a node, and return where its threads go."""
        plan, watcher = frame.plan, self._watcher
        steps = plan.steps.get(node, ())
        self._work_left -= 1 + len(steps) + frame.work
        frame.work = 0
        if self._work_left < 0:
            raise _Exhausted
        if round_number >= _FIRST_ROUNDS:
            loop = frame.schedule.loops[node]
            if round_number > _MOST_ROUNDS:
                return self._pass_over(frame, node, _after(loop), threads)
            may_synchronize = stretch_of(plan, node, _after(loop)).may_synchronize
            if frame.jump_to_last_rounds(loop, threads, may_synchronize) and may_synchronize:
                watcher.visits.clear()
        for step in steps:
            self._step(step, frame, threads, setting)
        if node.branch and node.branch.statement.regions and not node.is_loop_header:
            watcher.starts(node.branch)
        ways = self._ways(frame, node, threads)
        if ways is None:
            return self._guess(frame, node, threads, setting)
        for edge, taking in ways:
            frame.take(edge, taking)
        return [(edge.target, taking) for edge, taking in ways]

    def _step(self, step: Step, frame: Frame, threads: Threads, setting: Setting) -> None:
        watcher = self._watcher
        watcher.starts(step.op)
        if checkpoint := step.op.context.checkpoint:
            checkpoint()
        if step.access:
            watcher.access(step, step.access, frame, threads, setting)
        elif step.effect is Effect.CALL:
            self._call(step, frame, threads, setting)
        elif step.scope:
            watcher.meeting_point(step, frame, threads, setting)
        if step.effect in (Effect.BARRIER, Effect.UNKNOWN) or step.scope == "Workgroup":
            watcher.synchronizes(step.op)

    def _call(self, step: Step, caller: Frame, threads: Threads, setting: Setting) -> None:
        call, callee = step.op, step.op.symbol()
        is_followed = len(caller.calls) < DEEPEST_CALL and call not in caller.calls
        is_function = callee is not None and callee.parsed.has("function")
        plan = plan_of(callee.statement, call.context) if callee and is_function and is_followed else None
        frame = self._frame(plan) if plan and len(plan.arguments) == len(step.terms) else None
        returned = UNKNOWN
        if frame is None:
            self._watcher.visits.clear()
        elif frame.plan.steps or frame.plan.returned:
            frame.calls = (*caller.calls, call)
            for argument, term, operand in zip(frame.plan.arguments, step.terms, call.operands(), strict=True):
                frame.memories[argument] = _whole_memory(operand, caller)
                if argument in frame.plan.terms:
                    frame.values[frame.plan.terms[argument]] = caller.value(term)
            self._run(frame, frame.plan.graph.entry, None, threads, setting)
            returned = frame.value(frame.plan.returned) if frame.plan.returned else UNKNOWN
        if (result := call.result) and result in caller.plan.terms:
            caller.set(caller.plan.terms[result], returned, threads)

    def _ways(self, frame: Frame, node: Node, threads: Threads) -> list[tuple[Edge, Threads]] | None:
        """The edges that some threads take. None if we cannot tell, or need not."""
        if len(node.edges) < 2:
            return [(edge, threads) for edge in node.edges]
        selector = frame.plan.selectors.get(node)
        lanes = frame.value(selector) if selector else UNKNOWN
        if selector is None or lanes.unknown & threads:
            return None
        ways, left = [], threads
        for edge in sorted(node.edges, key=lambda edge: edge.case is None):
            if edge.case is None or lanes.base is None:
                taking = left if edge.case in (None, lanes.offset) else 0
            else:
                taking = left & threads_where(map(edge.case.__eq__, lanes.numbers(frame.count)))
            if taking:
                ways.append((edge, taking))
                left &= ~taking
        if len(ways) > 1:
            shown = [(term, frame.value(term)) for term in telling_terms(selector)]
            self._watcher.partings.append(Parting(node, _ends_a_loop(frame, node), [one for _, one in ways], shown))
        return None if left else ways

    def _guess(self, frame: Frame, node: Node, threads: Threads, setting: Setting) -> list[tuple[Node, Threads]]:
        meeting, selector = frame.plan.graph.post_dominators.get(node), frame.plan.selectors.get(node)
        repeated = sum(doubt.branch == node.branch for doubt in setting.doubts)
        if selector and node.branch and repeated < _MOST_GUESSED_ROUNDS and len(setting.doubts) < _DEEPEST_GUESS:
            doubt = Doubt(node.branch, node.selector, _ends_a_loop(frame, node))
            uniformity = uniformity_among(selector, frame, threads)
            guessing = Setting(
                setting.expected if stretch_of(frame.plan, node, meeting).is_closed else threads,
                (*setting.doubts, doubt),
                setting.parting or (doubt if uniformity is Uniformity.BY_THREAD else None),
                setting.is_hazy or uniformity is not Uniformity.UNIFORM,
                setting.may_be_all and (uniformity is Uniformity.UNIFORM or tests_a_bound(selector, frame, threads)),
            )
            edges = [edge for edge in node.edges if edge.target is not meeting]
            for edge in edges:
                values, unsure = frame.values.copy(), frame.unsure.copy()
                self._work_left -= len(values) // 64
                frame.take(edge, threads)
                visits = self._watcher.visits
                if len(edges) > 1:  # only one of the ways is taken, so none must see what another has touched
                    self._watcher.visits = {memory: earlier.copy() for memory, earlier in visits.items()}
                self._run(frame, edge.target, meeting, threads, guessing, node)
                frame.values, frame.unsure, self._watcher.visits = values, unsure, visits
        return self._pass_over(frame, node, meeting, threads)

    def _pass_over(
        self, frame: Frame, node: Node, meeting: Node | None, threads: Threads
    ) -> list[tuple[Node, Threads]]:
        plan, stretch = frame.plan, stretch_of(frame.plan, node, meeting)
        self._work_left -= len(stretch.nodes)
        for passed in (*stretch.nodes, *([meeting] if meeting else [])):
            for merge in plan.merges.get(passed, ()):
                frame.set(merge, UNKNOWN, threads)
        for passed in stretch.nodes:
            if not stretch.is_closed:
                frame.unsure[passed] = frame.unsure.get(passed, 0) | threads
            calls = (step.op.result for step in plan.steps.get(passed, ()) if step.effect is Effect.CALL)
            for result in calls:
                if result and result in plan.terms:
                    frame.set(plan.terms[result], UNKNOWN, threads)
        if stretch.may_synchronize:
            self._watcher.visits.clear()
        return [(meeting, threads)] if meeting else []


def _after(loop: Loop) -> Node | None:
    """Where all ways out of a loop meet."""
    node: Node | None = loop.header
    while node and node in loop.nodes:
        node = loop.plan.graph.post_dominators.get(node)
    return node


def _ends_a_loop(frame: Frame, node: Node) -> bool:
    headers = frame.schedule.ranks[node][:-1]
    return any(frame.schedule.ranks[edge.target][:-1][: len(headers)] != headers for edge in node.edges)


def _whole_memory(operand: Value | None, caller: Frame) -> Hashable:
    """The buffer that is passed to a function. None for a view or an element of one."""
    if operand is None or not is_whole(operand):
        return None
    memory, _ = memory_of(operand)
    return caller.memories.get(memory, memory)
