"""What a run knows of a branch whose way it cannot tell: the code that hangs on it, and whether it may part threads."""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.semantics.effects import Effect
from spv_lsp.semantics.flow import Node
from spv_lsp.semantics.integers import COMPARISONS
from spv_lsp.semantics.lockstep.frames import Frame
from spv_lsp.semantics.lockstep.lanes import Threads, members
from spv_lsp.semantics.lockstep.plan import Plan, Term
from spv_lsp.semantics.uniformity import Uniformity, uniformity_of

_MOST_COMPARISONS = 16


class Stretch(NamedTuple):
    """The nodes that can run between a branch and the place where its ways meet."""

    nodes: set[Node]
    is_closed: bool  # no thread can come into it but through the branch
    may_synchronize: bool


def stretch_of(plan: Plan, branch: Node, meeting: Node | None) -> Stretch:
    if (branch, meeting) not in plan.memo:
        nodes, pending = set(), [edge.target for edge in branch.edges]
        for node in pending:  # which grows meanwhile
            if node not in nodes and node is not meeting:
                nodes.add(node)
                pending += [edge.target for edge in node.edges]
        effects = {step.effect for node in nodes for step in plan.steps.get(node, ())}
        is_closed = all(plan.graph.dominates(branch, node) for node in nodes)
        plan.memo[branch, meeting] = Stretch(nodes, is_closed, not effects <= {Effect.READ, Effect.WRITE})
    stretch: Stretch = plan.memo[branch, meeting]
    return stretch


def tests_a_bound(selector: Term, frame: Frame, threads: Threads) -> bool:
    """Whether it only orders what the run knows against what is uniform, in a few comparisons."""
    pending = [selector]
    for term in pending:  # which grows meanwhile
        if term.name in ("and", "or", "not", "copy") and len(pending) < _MOST_COMPARISONS:
            pending += [operand for operand in term.operands if frame.value(operand).unknown & threads]
        elif term.name not in COMPARISONS or term.name in ("eq", "ne"):
            return False
        else:
            unknown = [operand for operand in term.operands if frame.value(operand).unknown & threads]
            if any(uniformity_among(operand, frame, threads) is not Uniformity.UNIFORM for operand in unknown):
                return False
    return True


def uniformity_among(selector: Term, frame: Frame, threads: Threads) -> Uniformity:
    """For the parts that the run knows, it goes by their numbers: `id / 64` is the same for 64 threads in a row."""
    worst, pending, seen = Uniformity.UNIFORM, [selector], {selector}
    for term in pending:  # which grows meanwhile
        lanes = frame.value(term)
        if not lanes.unknown & threads:
            differs = lanes.base and len(set(map(lanes.at, members(threads, frame.count)))) > 1
            worst = max(worst, Uniformity.BY_THREAD if differs else Uniformity.UNIFORM)
        elif term.operands and term.name != "merge":
            pending += [operand for operand in term.operands if operand not in seen]
            seen.update(term.operands)
        else:
            worst = max(worst, uniformity_of(term.value) if term.value else Uniformity.UNKNOWN)
    return worst if threads.bit_count() > 1 else min(worst, Uniformity.UNKNOWN)
