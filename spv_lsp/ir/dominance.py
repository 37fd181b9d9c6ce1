"""Dominance between the blocks of a region, worked out on demand."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeVar

from spv_lsp.ir.nodes import Block, Region

Node = TypeVar("Node")  # a block, or a node of any other graph


class Flow:
    """The dominator tree of a region, and the answers that it has given."""

    def __init__(self, region: Region) -> None:
        self.answers: dict[tuple[Block, Block], bool] = {}
        edges = _edges(region)
        self._intervals = dominator_intervals(region.blocks[0], edges) if edges else {}

    def allows(self, definition: Block, use: Block) -> bool:
        """Whether a value from one block may be used in another; for one block twice, before its definition.

        MLIR checks nothing in a block that cannot be reached. Nor do we where a branch has an error.
        """
        inner, outer = self._intervals.get(use), self._intervals.get(definition)
        allowed = inner is None or (definition is not use and outer is not None and outer[0] <= inner[0] < outer[1])
        self.answers[definition, use] = allowed
        return allowed


def flow_of(region: Region) -> Flow:
    if region.flow is None:
        region.flow = Flow(region)
    flow: Flow = region.flow
    return flow


def refresh(region: Region) -> set[Block]:
    """Follow a change in a region's branches. Returns the blocks for whose uses an answer changed."""
    old: Flow | None = region.flow
    if old is None:
        return set()
    region.flow = flow = Flow(region)
    alive = set(region.all_blocks)
    asked = ((pair, answer) for pair, answer in old.answers.items() if alive.issuperset(pair))
    return {pair[1] for pair, answer in asked if flow.allows(*pair) != answer}


def successors_of(block: Block) -> list[Block | None]:
    """Where a block's last op branches to, in its own order. None stands for a label that the region lacks."""
    labels, successors = block.region.labels.first, block.last.parsed.successors if block.last else ()
    return [labels[target.name].block if target.name in labels else None for target in successors]


def _edges(region: Region) -> dict[Block, list[Block]]:
    """Each block's successors; nothing at all if some cannot be known."""
    edges: dict[Block, list[Block]] = {}
    for block in region.blocks:
        targets = successors_of(block)
        if None in targets or (block.last and not block.last.parsed.complete):
            return {}
        edges[block] = list(filter(None, targets))
    return {} if region.labels.later else edges


def dominator_intervals(entry: Node, edges: Mapping[Node, Sequence[Node]]) -> dict[Node, tuple[int, int]]:
    """Number the nodes that are reached, so that a node dominates exactly those whose number is in its interval."""
    parents = immediate_dominators(entry, edges)
    _, *others = parents
    sizes = dict.fromkeys(parents, 1)
    for node in reversed(others):
        sizes[parents[node]] += sizes[node]
    intervals, free = {entry: (0, sizes[entry])}, {entry: 1}
    for node in others:
        start = free[parents[node]]
        intervals[node] = start, start + sizes[node]
        free[parents[node]], free[node] = start + sizes[node], start + 1
    return intervals


def immediate_dominators(entry: Node, edges: Mapping[Node, Sequence[Node]]) -> dict[Node, Node]:
    """For the nodes that are reached, in reverse postorder. The entry has itself.

    This is the iterative algorithm of Cooper, Harvey and Kennedy.
    """
    postorder, predecessors = _postorder(entry, edges)
    rank = {node: number for number, node in enumerate(postorder)}
    parents = {entry: entry}
    changed = True
    while changed:
        changed = False
        for node in reversed(postorder[:-1]):
            common, *others = (earlier for earlier in predecessors[node] if earlier in parents)
            for other in others:
                while other is not common:
                    if rank[other] < rank[common]:
                        other = parents[other]
                    else:
                        common = parents[common]
            changed |= parents.get(node) is not common
            parents[node] = common
    return parents


def _postorder(entry: Node, edges: Mapping[Node, Sequence[Node]]) -> tuple[list[Node], dict[Node, list[Node]]]:
    """The nodes that are reached, and the predecessors of each."""
    postorder: list[Node] = []
    predecessors: dict[Node, list[Node]] = {entry: []}
    path = [(entry, iter(edges[entry]))]
    while path:
        node, successors = path[-1]
        successor = next(successors, None)
        if successor is None:
            postorder.append(path.pop()[0])
            continue
        if successor not in predecessors:
            path.append((successor, iter(edges.get(successor, ()))))
        predecessors.setdefault(successor, []).append(node)
    return postorder, predecessors
