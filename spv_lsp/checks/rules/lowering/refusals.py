"""Ops that no capability would let the conversion to SPIR-V take."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Context, Op, Problem, Statement, context_rule
from spv_lsp.checks.codes.lowering import NEEDS_EARLIER_PASS, NOT_CONVERTIBLE
from spv_lsp.checks.queries.lowering import conversion_targets, for_target
from spv_lsp.lowering.conversion import lowering_of, may_be_refused, span_of
from spv_lsp.lowering.folding import folds
from spv_lsp.lowering.refused_types import Refusal
from spv_lsp.model.types import Type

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
        if not folds(Op(op, context)) and not _reads_a_view(op, refusal, context) and not _scales(op, context):
            code = NEEDS_EARLIER_PASS if refusal.awaits_pass else NOT_CONVERTIBLE
            # One pass, or one change of type, mends all such ops of a function, so only the first is shown.
            is_shared = refusal.awaits_pass or isinstance(refusal.culprit, Type)
            key = (op.block.region.scope, refusal.reason) if is_shared else None
            span = span_of(op.parsed, refusal.culprit)
            yield for_target(code.at(span, refusal.message(op.parsed.key), duplicate_key=key), target)
        return


def _reads_a_view(op: Statement, refusal: Refusal, context: Context) -> bool:
    """The view has its own message, and the pass that folds it away gives this op another memref."""
    for use in op.parsed.uses:
        if use.type is refusal.culprit and (view := context.producer(op, use)):
            return view.parsed.key in _VIEWS
    return False


def _scales(op: Statement, context: Context) -> bool:
    """A product with a matrix of one value becomes spirv.MatrixTimesScalar, also where no other product converts."""
    if op.parsed.key != "gpu.subgroup_mma_elementwise" or "mulf" not in op.parsed.template:
        return False
    producers = (context.producer(op, use) for use in op.parsed.uses)
    return any(producer and producer.parsed.key == "gpu.subgroup_mma_constant_matrix" for producer in producers)
