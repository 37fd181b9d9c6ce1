"""The layout of the blocks of `mlir.selection` and `mlir.loop`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from spv_lsp.checks.api import Block, Context, Problem, Related, Statement, context_rule, counted, name_of, shortened
from spv_lsp.checks.codes.mlir import INVALID_REGION, RETURN_MISMATCH
from spv_lsp.checks.queries.branches import branches_to
from spv_lsp.dialect import release_changes
from spv_lsp.model.types import printed_list, same

_LOOP_BLOCKS = 4


def _is_only(block: Block, key: str) -> bool:
    last = block.last
    return last is not None and last is block.first and last.parsed.key == key


def _is_legible(blocks: Sequence[Block]) -> bool:
    """Whether each block is known to end in a terminator that leads somewhere. If not, that is the error to mend."""
    names = [block.label.parsed.name for block in blocks if block.label]
    known = set(names)
    for block in blocks:
        last = block.last
        if last is None or last.parsed.errors or (last.parsed.spec and not last.parsed.has("terminator")):
            return False
        if any(successor.name not in known for successor in last.parsed.successors):
            return False
    return len(known) == len(names)


def _fault(message: str, culprit: Statement | None, note: str) -> Problem:
    return INVALID_REGION.at(None, message, related=(Related(culprit, None, note),) if culprit else ())


@context_rule("mlir.selection", "mlir.loop", emits=[INVALID_REGION], by_outline=True)
def invalid_region_of_construct(op: Statement, context: Context) -> Iterator[Problem]:
    blocks = context.blocks(op.regions[0]) if op.regions else []
    if not blocks or not _is_legible(blocks):
        return
    name, merge = op.parsed.name, name_of("mlir.merge", op.parsed)
    early = next((last for block in blocks[:-1] if (last := block.last) and last.parsed.key == "mlir.merge"), None)
    if not _is_only(blocks[-1], "mlir.merge"):
        message = f"the last block of {name} is its merge block, and must hold {merge} alone"
        yield _fault(message, blocks[-1].first, "the block starts with this op")
    elif early:
        message = f"{merge} can end only the last block of {name}"
        if release_changes.MERGE_PLACES_ITSELF.has(op.parsed.dialect):
            yield INVALID_REGION.at(None, message, at=early)
        else:
            yield _fault(message, early, "it ends an earlier block here")
    elif op.parsed.key == "mlir.loop":
        yield from _loop_faults(op, blocks)
    elif len(blocks) == 1:
        yield INVALID_REGION.at(None, f"{name} needs a header block before its merge block")


def _loop_faults(op: Statement, blocks: Sequence[Block]) -> Iterator[Problem]:
    if len(blocks) < _LOOP_BLOCKS:
        wanted = "an entry, a header, a continue and a merge block"
        yield INVALID_REGION.at(None, f"{op.parsed.name} needs {wanted}, but has {counted(len(blocks), 'block')}")
        return
    entry, header, *body, latch, _ = blocks
    label = header.label
    name = shortened(label.parsed.name) if label else "the second block"
    if not _is_only(entry, "Branch") or not any(branches_to(label, [entry])):
        message = f"a loop's first block must hold only a {name_of('Branch', op.parsed)} to its header, {name}"
        yield _fault(message, entry.first, "the block starts with this op")
    elif not any(branches_to(label, [latch])):
        message = f"a loop's last block but one is its continue block, and must branch back to the header, {name}"
        yield _fault(message, latch.last, "the block ends with this op")
    elif stray := next(branches_to(label, body), None):
        message = f"only a loop's first block and its continue block may branch to the header, {name}"
        yield _fault(message, stray, "this op does too")


@context_rule(
    "mlir.selection",
    "mlir.loop",
    emits=[RETURN_MISMATCH],
    when=lambda op: release_changes.CHECKED_YIELDS.has(op.dialect),
)
def return_mismatch_of_construct(op: Statement, context: Context) -> Iterator[Problem]:
    blocks = context.blocks(op.regions[0]) if op.regions else []
    merge = blocks[-1].last if blocks else None
    if not merge or merge.parsed.key != "mlir.merge" or not context.is_valid(merge.parsed):
        return
    yielded, results = [use.type for use in merge.parsed.uses], op.parsed.results or []
    if len(yielded) != len(results) or not all(map(same, yielded, results)):
        declared, given = (shortened(printed_list(types), 200) or "nothing" for types in (results, yielded))
        message = f"{op.parsed.name} gives {declared}, but its {merge.parsed.name} yields {given}"
        yield RETURN_MISMATCH.at(None, message, related=(Related(merge, None, "it yields here"),))
