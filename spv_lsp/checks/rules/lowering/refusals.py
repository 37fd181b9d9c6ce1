"""Ops that no capability would let the conversion to SPIR-V take."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Context, Problem, Statement, context_rule
from spv_lsp.checks.codes.lowering import NEEDS_EARLIER_PASS, NOT_CONVERTIBLE
from spv_lsp.checks.queries.lowering import conversion_targets, for_target
from spv_lsp.lowering.conversion import lowering_of, may_be_refused, span_of
from spv_lsp.lowering.memrefs import is_memref
from spv_lsp.lowering.refused_types import Refusal
from spv_lsp.model.types import Type

_FOLDING = ("arith.", "math.", "index.", "affine.apply", "affine.min", "affine.max")
_ROUNDED_DIVISIONS = ("arith.ceildivsi", "arith.ceildivui", "arith.floordivsi")
_VIEWS = frozenset(
    ["memref.subview", "memref.collapse_shape", "memref.expand_shape", "memref.transpose", "memref.view", "memref.cast",
     "memref.reshape"]
)  # fmt: skip


@context_rule(emits=[NOT_CONVERTIBLE, NEEDS_EARLIER_PASS], when=may_be_refused, unverifiable_too=True)
def not_convertible(op: Statement, context: Context) -> Iterator[Problem]:
    for target in conversion_targets(op, context):
        lowering = lowering_of(op.parsed, target)
        refusal = lowering.refusal if lowering else None
        if refusal is None:
            continue
        if not _folds(op, context) and not _reads_a_view(op, refusal, context):
            code = NEEDS_EARLIER_PASS if refusal.awaits_pass else NOT_CONVERTIBLE
            # One pass, or one change of type, mends all such ops of a function, so only the first is shown.
            is_shared = refusal.awaits_pass or isinstance(refusal.culprit, Type)
            key = (op.block.region.scope, refusal.reason) if is_shared else None
            span = span_of(op.parsed, refusal.culprit)
            yield for_target(code.at(span, refusal.message(op.parsed.key), duplicate_key=key), target)
        return


def _folds(op: Statement, context: Context) -> bool:
    """A conversion first tries to compute an op's result, and then needs no pattern for it."""
    parsed = op.parsed
    if parsed.key == "memref.dim" and len(parsed.uses) == 2:
        memref, axis = parsed.uses[0].type, context.constant(op, parsed.uses[1])
        if axis is None or not is_memref(memref):
            return False
        is_fixed = memref.shape is not None and 0 <= axis < len(memref.shape) and memref.shape[axis] is not None
        source = context.producer(op, parsed.uses[0])  # which is given the size as an operand
        return is_fixed or (source is not None and source.parsed.key.startswith("memref."))
    if parsed.key == "vector.mask":  # around no op, and with no value to pass through
        firsts = (next(context.ops(block), None) for region in op.regions for block in context.blocks(region))
        return len(parsed.uses) == 1 and all(not first or first.parsed.key == "vector.yield" for first in firsts)
    if parsed.key in _ROUNDED_DIVISIONS and len(parsed.uses) == 2 and context.constant(op, parsed.uses[1]) == 1:
        return True
    if not parsed.key.startswith(_FOLDING) or not (parsed.uses or parsed.key.startswith("affine.")):
        return False
    producers = (context.producer(op, use) for use in parsed.uses)
    return all(producer and producer.parsed.has("constant") for producer in producers)


def _reads_a_view(op: Statement, refusal: Refusal, context: Context) -> bool:
    """The view has its own message, and the pass that folds it away gives this op another memref."""
    for use in op.parsed.uses:
        if use.type is refusal.culprit and (view := context.producer(op, use)):
            return view.parsed.key in _VIEWS
    return False
