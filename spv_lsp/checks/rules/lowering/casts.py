"""Ops that convert in their own dialect's pass, but leave a cast behind that --convert-gpu-to-spirv refuses.

    %i = gpu.thread_id x
    %j = index.add %i, %i

--convert-index-to-spirv has to run first. It wants %i as an i32, so it casts it, and no pattern takes that cast.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Set
from functools import cache

from spv_lsp.checks.api import Context, Op, ParsedOp, Problem, Statement, Value, context_rule, dataflow, shortened
from spv_lsp.checks.codes.lowering import NEEDS_EARLIER_PASS
from spv_lsp.checks.queries.lowering import conversion_targets
from spv_lsp.lowering.conversion import lowering_of
from spv_lsp.lowering.folding import may_fold_to_an_operand
from spv_lsp.lowering.type_classes import NARROW_CAPABILITIES, class_of, narrow_features
from spv_lsp.model.conversion_key import conversion_key_of
from spv_lsp.model.types import Type, VectorType

# The dialects whose patterns --convert-gpu-to-spirv lacks, each with what does without them.
_WAYS = {
    "index": "use the op of the arith dialect",
    "complex": "keep the two parts in a vector",
    "cf": "use scf ops",
    "func": "write the function's body here",
    "math": "compute in i32",
}


def _is_changed(of: Type, emulated: Set[str]) -> bool:
    """Whether SPIR-V has another type in its place."""
    known = class_of(of, "shader")
    if known is None:
        return False
    is_widened = not emulated.isdisjoint(narrow_features([known]))
    return is_widened or known.scalar == "index" or known.shape in ("complex.", "1x") or bool(known.storage_class)


def _may_leave_a_cast(op: ParsedOp) -> bool:
    key = conversion_key_of(op) if op.key.partition(".")[0] in _WAYS else None
    return key is not None and any(_is_changed(use.type, NARROW_CAPABILITIES) for use in op.uses)


@cache
def _converted_last(emulated: frozenset[str]) -> Callable[[Value], bool]:
    """A test for the values that no earlier pass can give their new type, since they come from the kernel's own."""

    @dataflow(start=False)
    def is_converted_last(value: Value, answer_for: Callable[[Value], bool]) -> bool:
        source = Op(value.statement, value.context)
        if source.key.startswith(("gpu.", "memref.load")):  # gpu.func stands for its arguments
            return True
        uses = source.parsed.uses if source.key.startswith("arith.") else ()
        inputs = (source.value(use) for use in uses if _is_changed(use.type, emulated))
        return any(answer_for(one) for one in inputs if one)

    return is_converted_last


def _way_round(of: Type, emulated: Set[str]) -> str | None:
    """One that keeps the op, and spares its operand the cast."""
    if isinstance(of, VectorType) and of.length == 1:
        return "use a scalar"
    lacked = sorted(emulated & NARROW_CAPABILITIES) if not _is_changed(of, set()) else []
    return f"give the target {lacked[0]}" if lacked else None


@context_rule(emits=[NEEDS_EARLIER_PASS], when=_may_leave_a_cast)
def needs_earlier_pass_for_cast(op: Statement, context: Context) -> Iterator[Problem]:
    in_kernel = any(key == "gpu.func" for key, _ in context.surroundings(op))
    targets = conversion_targets(op, context) if in_kernel else ()
    lowering = lowering_of(op.parsed, targets[0]) if targets else None
    if not lowering or not lowering.ops or may_fold_to_an_operand(Op(op, context)):
        return
    family = op.parsed.key.partition(".")[0]
    for use in op.parsed.uses:
        value = Op(op, context).value(use) if _is_changed(use.type, lowering.emulated) else None
        if value and _converted_last(lowering.emulated)(value):
            way = _way_round(use.type, lowering.emulated) or _WAYS[family]
            message = (
                f"{op.parsed.key} needs --convert-{family}-to-spirv, which leaves a cast of this "
                f"{shortened(str(use.type))} that --convert-gpu-to-spirv refuses; {way}, "
                "unless one pass of yours applies the patterns of both"
            )
            yield NEEDS_EARLIER_PASS.at(use.span, message, duplicate_key=(op.block.region.scope, way))
            return
