"""The control-flow graph of one region: that of a function, a selection or a loop.

No branch leaves its region, so a selection or a loop is just an op in the graph around it. An edit inside it, or in
the middle of a block, leaves that graph alone.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from spv_lsp.checks.api.problem import where
from spv_lsp.ir.dominance import successors_of
from spv_lsp.ir.nodes import Block, Statement
from spv_lsp.semantics.context import Context, query
from spv_lsp.text.spelling import shortened

CONSTRUCTS = ("mlir.selection", "mlir.loop")


@dataclass(frozen=True)
class ControlFlow:
    branches: dict[Block, Statement]  # the last op of every block
    successors: dict[Block, list[Block]]  # in the order of that op's own list, with repetitions
    header: Block  # for a loop the second block, and else the first
    continue_block: Block | None
    merge_block: Block | None
    # The position of each block that the serializer writes. It leaves out what the header does not lead to.
    written: dict[Block, int]
    postorder: list[Block]  # of the blocks before the continue and the merge block
    back_edges: list[tuple[Block, Block]]  # among those


@query
def control_flow_of(op: Statement, context: Context) -> ControlFlow | None:
    """None while the region is empty, or an error in it hides where its blocks lead."""
    blocks = context.blocks(op.regions[0]) if op.regions else []
    branches, successors = {}, {}
    for block in blocks:
        last = block.last
        if last is None or not last.parsed.has("terminator") or not context.is_valid(last.parsed):
            return None
        targets = list(filter(None, successors_of(block)))
        if len(targets) < len(last.parsed.successors) or block.region.labels.later:
            return None
        branches[block], successors[block] = last, targets
    is_loop = op.parsed.key == "mlir.loop"
    count = 2 if is_loop else int(op.parsed.key in CONSTRUCTS)
    if len(blocks) <= is_loop + count:
        return None
    header, exits = blocks[is_loop], blocks[len(blocks) - count :]
    preorder, postorder, back_edges = _depth_first(header, successors, exits)
    written = {block: position for position, block in enumerate(preorder + exits)}
    continue_block, merge_block = exits[0] if is_loop else None, exits[-1] if exits else None
    return ControlFlow(branches, successors, header, continue_block, merge_block, written, postorder, back_edges)


def _depth_first(
    start: Block, successors: Mapping[Block, Sequence[Block]], left_out: Collection[Block]
) -> tuple[list[Block], list[Block], list[tuple[Block, Block]]]:
    """The blocks in preorder and in postorder, and the edges that close a circle."""
    is_on_path, path = {start: True}, [(start, iter(successors[start]))]
    postorder, back_edges = [], []
    while path:
        block, targets = path[-1]
        target = next(targets, None)
        if target is None:
            is_on_path[block] = False
            postorder.append(path.pop()[0])
        elif is_on_path.get(target):
            back_edges.append((block, target))
        elif target not in is_on_path and target not in left_out:
            is_on_path[target] = True
            path.append((target, iter(successors[target])))
    return list(is_on_path), postorder, back_edges


def _is_written(op: Statement, context: Context) -> bool:
    """False for a selection or a loop in a block that is never reached, and for all inside it."""
    construct = op if op.parsed.key in CONSTRUCTS else op.region.owner
    while construct and construct.parsed.key in CONSTRUCTS and (outer := construct.region.owner):
        flow = control_flow_of(outer, context)
        if flow and construct.block not in flow.written:
            return False
        construct = outer
    return True


# The serializer drops what is never reached, so no fault in that matters.
WRITTEN = where(_is_written)


def name_of_block(block: Block) -> str:
    return shortened(block.label.parsed.name) if block.label else "the first block"


def first_construct(block: Block, context: Context) -> Statement | None:
    """The first selection or loop directly in a block. This walks the block, so ask it only of a header."""
    return next((op for op in context.ops(block) if op.parsed.key in CONSTRUCTS), None)
