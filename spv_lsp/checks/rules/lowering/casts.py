"""Ops that convert in their own dialect's pass, but leave a cast behind that --convert-gpu-to-spirv refuses.

    %i = gpu.thread_id x
    %j = index.add %i, %i

--convert-index-to-spirv has to run first. It wants %i as an i32, so it casts it, and no pattern takes that cast.
"""

from __future__ import annotations

from collections.abc import Iterator, Set

from spv_lsp.checks.api import Context, ParsedOp, Problem, Statement, Use, context_rule, shortened
from spv_lsp.checks.codes.lowering import NEEDS_EARLIER_PASS
from spv_lsp.checks.queries.lowering import conversion_targets
from spv_lsp.lowering.conversion import lowering_of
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
_DEEPEST_COMPUTATION = 3  # how many ops back a value is followed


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


def _is_converted_last(op: Statement, use: Use, emulated: Set[str], context: Context, depth: int) -> bool:
    """Whether no earlier pass can give an operand its new type, since it comes from the kernel's own values."""
    value = context.definition(op, use) if _is_changed(use.type, emulated) else None
    if value is None:
        return False
    source = value.statement.parsed
    if source.key.startswith(("gpu.", "memref.load")):  # gpu.func stands for its arguments
        return True
    inputs = source.uses if depth and source.key.startswith("arith.") else ()
    return any(_is_converted_last(value.statement, one, emulated, context, depth - 1) for one in inputs)


def _may_fold(op: Statement, context: Context) -> bool:
    """Such as adding 0 or multiplying by 1. The op is then gone before any cast is made."""
    if not op.parsed.key.startswith("index."):
        return False
    uses, neutral = op.parsed.uses, (0, 1) if op.parsed.key == "index.mul" else (0,)
    is_reflexive = op.parsed.key == "index.cmp" and len({context.definition(op, use) for use in uses}) == 1
    return is_reflexive or any(context.constant(op, use) in neutral for use in uses)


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
    if not lowering or not lowering.ops or _may_fold(op, context):
        return
    family = op.parsed.key.partition(".")[0]
    for use in op.parsed.uses:
        if _is_converted_last(op, use, lowering.emulated, context, _DEEPEST_COMPUTATION):
            way = _way_round(use.type, lowering.emulated) or _WAYS[family]
            message = (
                f"{op.parsed.key} needs --convert-{family}-to-spirv, which leaves a cast of this "
                f"{shortened(str(use.type))} that --convert-gpu-to-spirv refuses; {way}, "
                "unless one pass of yours applies the patterns of both"
            )
            yield NEEDS_EARLIER_PASS.at(use.span, message, duplicate_key=(op.block.region.scope, way))
            return
