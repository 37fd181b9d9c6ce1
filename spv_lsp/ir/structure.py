"""Build regions and blocks from the boundaries, keeping every one that an edit left as it was."""

from __future__ import annotations

import re
from collections.abc import Callable

from spv_lsp.dialect.model import Dialect
from spv_lsp.ir.nesting import Nesting
from spv_lsp.ir.nodes import Block, Boundary, Region, Statement
from spv_lsp.syntax.ops.other_dialects import misspelt_region_op, spec_of
from spv_lsp.syntax.split import CLOSE, LABEL, REOPEN, SPLIT, op_name

# Ops whose regions are known to be plain, ordered code, and whose arguments all have the form `%name =`.
_TRANSPARENT = ("scf.for", "scf.if", "scf.while", "scf.execute_region", "scf.index_switch", "affine.for", "affine.if")
# An alias can stand for another dialect's attribute with a target in it: `hal.executable.variant @v target(#vulkan)`.
_uses_alias = re.compile(r"#(?!(?:loc|map|set)\d*+(?![\w$-]))[A-Za-z_$][\w$-]*+(?![.<])").search
# Such a target counts only for a spirv.module inside the op.
_HOLD_NO_MODULE = ("gpu.func", "func.func", "scf.", "affine.", "linalg.", "vector.")


def _may_hold_target(name: str, text: str) -> bool:
    return "target_env" in text or ("#" in text and not name.startswith(_HOLD_NO_MODULE) and bool(_uses_alias(text)))


def character_of(head: Boundary, tails: tuple[Boundary, ...], dialect: Dialect) -> tuple[str, bool, int]:
    """All that the traits of an op's regions depend on: its name, whether it can hold a target, how many they are."""
    name = op_name(head.text)
    if (meant := misspelt_region_op(name, dialect)) and f'"{name}"' not in head.text:
        name = meant.name
    is_module = name.endswith("module") or name == "gpu.launch"  # whose body is outlined into one
    is_target_scope = is_module or any(_may_hold_target(name, segment.text) for segment in (head, *tails))
    return name, is_target_scope, 1 + sum(tail.kind is REOPEN for tail in tails)


class Builder:
    """One pass over the boundaries. `relink` is called for each whose place or segments change, before they do."""

    def __init__(self, dialect: Dialect, nesting: Nesting, relink: Callable[[Statement], None]) -> None:
        self.dialect, self.nesting, self.relink = dialect, nesting, relink
        self.moved: list[Boundary] = []  # those after which statements belong to another block than before
        self.changed: set[Block | Region] = set()
        self.chunks: list[Region] = []
        self._earlier_blocks: dict[Region, list[Block]] = {}
        self._outer: list[Block] = []

    def run(self) -> None:
        pending = self.nesting.visited[::-1]
        origin = pending.pop()
        origin.after = block = self._chunk(origin)
        while pending:
            boundary = pending.pop()
            for _ in range(self.nesting.abandoned.pop(boundary, 0)):
                self._end(block, boundary)
                block = self._outer.pop()
            if boundary in self.nesting.skipped:
                if boundary.block is block:
                    block.region.children += boundary.regions
                else:
                    pending += reversed(self.nesting.enter(boundary))
                continue
            block = self._step(boundary, block)
            if boundary.after is not block:
                boundary.after = block
                self.moved.append(boundary)
        for unended in (block, *self._outer):
            self._end(unended, None)
        self.changed.update(region for region, blocks in self._earlier_blocks.items() if blocks != region.all_blocks)

    def _step(self, boundary: Boundary, block: Block) -> Block:
        """Place one boundary, and return the block that follows it."""
        nesting = self.nesting
        boundary.head = head = nesting.heads.get(boundary)
        if head:
            self._end(block, boundary)
            self._place(boundary, self._outer[-1])
            if boundary.kind is CLOSE:
                return self._outer.pop()
            return self._enter(head.regions[block.region.index + 1], boundary)
        if boundary.kind is LABEL:
            self._end(block, boundary)
            region, own = block.region, boundary.after
            if own is None or own.start is not boundary or own.region is not region:
                own = Block(region, boundary)
            region.all_blocks.append(own)
            self._place(boundary, own)
            return own
        if boundary.kind is SPLIT and not self._outer:
            self._end(block, boundary)
            return self._chunk(boundary)
        if boundary in nesting.tails:
            return self._open(boundary, block)
        if boundary.regions:
            self.relink(boundary)
            boundary.regions, boundary.tails, boundary.character = (), (), None
        self._place(boundary, block)
        return block

    def _place(self, boundary: Boundary, block: Block) -> None:
        error = self.nesting.errors.get(boundary)
        if not boundary.live or boundary.block is not block or boundary.brace_error != error:
            self.relink(boundary)
            boundary.block, boundary.brace_error = block, error

    def _chunk(self, marker: Boundary) -> Block:
        own = marker.after
        region = own.region if own and own.start is marker and own.region.parent is None else Region(marker)
        self.chunks.append(region)
        block = self._enter(region, marker)
        self._place(marker, block)
        return block

    def _open(self, head: Boundary, block: Block) -> Block:
        tails = tuple(self.nesting.tails[head])
        unchanged = head.live and head.tails == tails
        character = head.character if unchanged and head.character else character_of(head, tails, self.dialect)
        kept = head.regions and head.character == character and head.regions[0].parent is block.region
        if not kept or not unchanged:
            self.relink(head)
        self._place(head, block)
        head.tails = tails
        if not kept:
            head.character = name, is_target_scope, count = character
            spec = spec_of(name, self.dialect)
            traits = [*spec.traits] if spec else [] if name in _TRANSPARENT else ["opaque"]
            traits += ["target-scope"] * is_target_scope
            head.regions = tuple(Region(head, head, index, *traits) for index in range(count))
        block.region.children += head.regions
        self._outer.append(block)
        return self._enter(head.regions[0], head)

    def _enter(self, region: Region, start: Boundary) -> Block:
        self._earlier_blocks[region] = region.all_blocks
        entry = region.all_blocks[0]
        entry.start, region.all_blocks, region.children = start, [entry], []
        return entry

    def _end(self, block: Block, boundary: Boundary | None) -> None:
        if block.end is not boundary:
            block.end = boundary
            self.changed.update((block, block.region))
