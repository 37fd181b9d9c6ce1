"""The loops of a plan: in which order its nodes run, and how to jump over the middle of a long loop.

Threads that have parted meet again if the earliest node always runs first. For that, a loop's nodes must come before
all that follows the loop, and its next round after all of its nodes.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from spv_lsp.semantics.flow import Edge, Node
from spv_lsp.semantics.integers import COMPARISONS
from spv_lsp.semantics.lockstep.plan import Plan, Term

Rank = tuple[int, ...]  # the earlier runs first
_LAST = 1 << 60


class Counter(NamedTuple):
    """A value that changes by the same step in each round."""

    merge: Term
    step: Term
    sign: int


class Test(NamedTuple):
    """The loop goes on while `counted predicate bound`."""

    counter: Counter
    counted: Term  # the counter, or its next value
    predicate: str
    bound: Term


@dataclass(eq=False, repr=False)
class Loop:
    plan: Plan
    header: Node
    nodes: set[Node] = field(default_factory=set)

    @cached_property
    def counters(self) -> dict[Term, Counter]:
        counters = {}
        for merge in self.plan.merges.get(self.header, ()):
            following = self._following(merge)
            if following and following.name in ("add", "sub"):
                left, right = map(_original, following.operands)
                step = right if left is merge else left if right is merge and following.name == "add" else None
                if step and self._is_invariant(step):
                    counters[merge] = Counter(merge, step, 1 if following.name == "add" else -1)
        return counters

    @cached_property
    def test(self) -> Test | None:
        """If it alone ends the loop, and is made in every round."""
        exits = [edge for node in self.nodes for edge in node.edges if edge.target not in self.nodes]
        if len(exits) != 1 or exits[0].source not in self.plan.selectors:
            return None
        source, graph = exits[0].source, self.plan.graph
        comparison = _original(self.plan.selectors[source])
        is_in_every_round = all(graph.dominates(source, edge.source) for edge in self.back_edges)
        if comparison.name not in COMPARISONS or exits[0].case is None or not is_in_every_round:
            return None
        predicate = COMPARISONS[comparison.name][0] if exits[0].case else comparison.name
        left, right = map(_original, comparison.operands)
        for counted, bound, relation in (left, right, predicate), (right, left, COMPARISONS[predicate][1]):
            for merge, counter in self.counters.items():
                if counted in (merge, self._following(merge)) and self._is_invariant(bound):
                    return Test(counter, counted, relation, bound)
        return None

    @property
    def back_edges(self) -> list[Edge]:
        return [edge for edge in self.header.incoming if edge.source in self.nodes]

    def _following(self, merge: Term) -> Term | None:
        given = zip(self.header.incoming, merge.operands, strict=True)
        values = {_original(term) for edge, term in given if edge.source in self.nodes}
        return values.pop() if len(values) == 1 else None

    def _is_invariant(self, term: Term) -> bool:
        pending, seen = [term], {term}
        for term in pending:  # which grows meanwhile
            if term.name == "given" and term.value and term.value.producer:
                return False
            if term.name == "merge" and term.detail in self.nodes:
                return False
            fresh = [] if term.name == "merge" else [operand for operand in term.operands if operand not in seen]
            seen.update(fresh)
            pending += fresh
        return True


class Schedule(NamedTuple):
    ranks: dict[Node, Rank]
    loops: dict[Node, Loop]  # by header

    def rank_of(self, source: Node, target: Node) -> Rank:
        is_next_round = target in self.loops and source in self.loops[target].nodes
        return (*self.ranks[target][:-1], _LAST) if is_next_round else self.ranks[target]


def schedule_of(plan: Plan) -> Schedule | None:
    """None if a loop can be entered in its middle."""
    if Schedule not in plan.memo:
        plan.memo[Schedule] = _schedule(plan)
    schedule: Schedule | None = plan.memo[Schedule]
    return schedule


def _schedule(plan: Plan) -> Schedule | None:
    graph, loops = plan.graph, {}
    positions = {node: position for position, node in enumerate(graph.dominators)}
    around: dict[Node, Rank] = dict.fromkeys(positions, ())
    for header in [node for node in positions if node.is_loop_header]:  # the outer ones come first
        loop = loops[header] = Loop(plan, header, {header})
        pending = [edge.source for edge in header.incoming if positions.get(edge.source, -1) >= positions[header]]
        for node in pending:  # which grows meanwhile
            if node not in loop.nodes and node in positions:
                if not graph.dominates(header, node):
                    return None
                loop.nodes.add(node)
                pending += [edge.source for edge in node.incoming]
        for node in loop.nodes:
            around[node] += (positions[header],)
    return Schedule({node: (*around[node], position) for node, position in positions.items()}, loops)


def rounds_left(predicate: str, counted: int, step: int, bound: int) -> int:
    """How often a test is sure to hold yet, while the counter moves towards its bound. 0 if we cannot tell."""
    rises = predicate[1] == "l" or (predicate == "ne" and step > 0)
    if predicate == "eq" or not step or (step > 0) != rises or (predicate[0] == "u" and min(counted, bound) < 0):
        return 0
    return max((bound - counted) // step, 0)


def _original(term: Term) -> Term:
    seen = {term}
    while term.name == "copy" and term.operands[0] not in seen:
        seen.add(term := term.operands[0])
    return term
