"""Where the blocks of a region branch to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from spv_lsp.ir.nodes import Block, Statement


def branches_to(label: Statement | None, blocks: Sequence[Block]) -> Iterator[Statement]:
    """The terminators of these blocks that have a label among their successors."""
    for block in blocks if label else ():
        last = block.last
        if label and last and any(successor.name == label.parsed.name for successor in last.parsed.successors):
            yield last
