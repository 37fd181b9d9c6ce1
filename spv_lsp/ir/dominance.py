"""Dominance between the blocks of a region, worked out on demand."""

from __future__ import annotations

from spv_lsp.ir.nodes import Block, Region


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


def _edges(region: Region) -> dict[Block, list[Block]]:
    """Each block's successors; nothing at all if some cannot be known."""
    edges: dict[Block, list[Block]] = {}
    labels = region.labels.first
    for block in region.blocks:
        last = block.last
        if last and (not last.parsed.complete or any(target.name not in labels for target in last.parsed.successors)):
            return {}
        edges[block] = [labels[target.name].block for target in last.parsed.successors] if last else []
    return {} if region.labels.later else edges


def dominator_intervals(entry: Block, edges: dict[Block, list[Block]]) -> dict[Block, tuple[int, int]]:
    """Number the reachable blocks so that a block dominates exactly those whose number is in its interval."""
    postorder: list[Block] = []
    predecessors: dict[Block, list[Block]] = {entry: []}
    path = [(entry, iter(edges[entry]))]
    while path:
        block, successors = path[-1]
        successor = next(successors, None)
        if successor is None:
            postorder.append(path.pop()[0])
            continue
        if successor not in predecessors:
            path.append((successor, iter(edges.get(successor, ()))))
        predecessors.setdefault(successor, []).append(block)
    parents = _immediate_dominators(postorder, predecessors)
    sizes = dict.fromkeys(postorder, 1)
    for block in postorder[:-1]:
        sizes[parents[block]] += sizes[block]
    intervals, free = {entry: (0, sizes[entry])}, {entry: 1}
    for block in reversed(postorder[:-1]):
        start = free[parents[block]]
        intervals[block] = start, start + sizes[block]
        free[parents[block]], free[block] = start + sizes[block], start + 1
    return intervals


def _immediate_dominators(postorder: list[Block], predecessors: dict[Block, list[Block]]) -> dict[Block, Block]:
    """The iterative algorithm of Cooper, Harvey and Kennedy."""
    rank = {block: number for number, block in enumerate(postorder)}
    parents = {postorder[-1]: postorder[-1]}
    changed = True
    while changed:
        changed = False
        for block in reversed(postorder[:-1]):
            common, *others = (earlier for earlier in predecessors[block] if earlier in parents)
            for other in others:
                while other is not common:
                    if rank[other] < rank[common]:
                        other = parents[other]
                    else:
                        common = parents[common]
            changed |= parents.get(block) is not common
            parents[block] = common
    return parents
