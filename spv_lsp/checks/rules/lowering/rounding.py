"""A rounding mode on arith.truncf becomes the decoration FPRoundingMode, of which a shader has little use."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Context, ParsedOp, Problem, Related, Statement, context_rule
from spv_lsp.checks.codes.lowering import INVALID_AFTER_LOWERING
from spv_lsp.checks.queries.lowering import conversion_targets, for_target, route_to
from spv_lsp.lowering.conversion import lowering_of, side_of, span_of
from spv_lsp.lowering.type_classes import scalar_in
from spv_lsp.model.conversion_key import conversion_key_of
from spv_lsp.model.types import FloatType, Type


def _is_rounded(op: ParsedOp) -> object:
    return conversion_key_of(op) and op.keyword("roundingmode")


def _cannot_take_rounded(user: ParsedOp, rounded: Type) -> bool:
    """spirv-val lets a further conversion pass, and ops of other dialects may disappear."""
    if user.key in ("memref.store", "vector.store"):
        return scalar_in(rounded) is not FloatType("f16", 16)
    return user.key.startswith(("arith.", "math.")) and user.key not in ("arith.extf", "arith.truncf")


@context_rule("arith.truncf", emits=[INVALID_AFTER_LOWERING], when=_is_rounded)
def invalid_after_lowering_rounding(op: Statement, context: Context) -> Iterator[Problem]:
    mode = op.parsed.keyword("roundingmode")
    span = span_of(op.parsed, mode)
    for target in conversion_targets(op, context):
        lowering = lowering_of(op.parsed, target)
        if side_of(target) != "shader" or not lowering or not lowering.ops or not route_to(op, target).keeps_result:
            continue
        users = (user for user, _ in context.users(op) if _cannot_take_rounded(user.parsed, op.parsed.result))
        if user := next(users, None):
            message = "in a shader a rounding mode is only for an f16 that is stored straight to a buffer; leave it out"
            related = (Related(user, None, "the result is used here"),)
            yield for_target(INVALID_AFTER_LOWERING.at(span, message, related=related), target)
            return
        if target.api == "Vulkan" and mode in ("upward", "downward"):
            message = f"Vulkan cannot round {mode}; use to_nearest_even or toward_zero"
            problem = INVALID_AFTER_LOWERING.at(span, message, spec="VUID-StandaloneSpirv-FPRoundingMode-04675")
            yield for_target(problem, target)
            return
