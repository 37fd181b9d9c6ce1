"""Ops that convert only if an operand or an attribute has a suitable value."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from spv_lsp.checks.api import Context, Op, ParsedOp, Problem, Statement, Use, Value, context_rule, dataflow
from spv_lsp.checks.codes.lowering import NEEDS_EARLIER_PASS, NOT_CONVERTIBLE
from spv_lsp.checks.queries.lowering import conversion_targets, for_target, route_to
from spv_lsp.checks.queries.missing_passes import needing
from spv_lsp.checks.queries.shortfalls import declaration
from spv_lsp.lowering.conversion import lowering_of
from spv_lsp.lowering.route import Place, Route
from spv_lsp.model.attributes import IntegerAttr
from spv_lsp.model.conversion_key import conversion_key_of
from spv_lsp.model.types import INDEX
from spv_lsp.pipeline.model import Pass
from spv_lsp.pipeline.passes import OUTLINING, SINKING, WITH_WIDE_INDEX
from spv_lsp.targets.target import Target

_DEFAULT_SUBGROUP_SIZE = 32


def _subgroup_sizes(op: Statement, context: Context) -> Iterator[tuple[Target, int]]:
    """Each target for which the op otherwise converts, with its subgroup size, if we know that."""
    for target in conversion_targets(op, context):
        lowering = lowering_of(op.parsed, target)
        # A setting that leaves the size out says nothing about the device.
        size = target.limits.subgroup_size or (_DEFAULT_SUBGROUP_SIZE if target.owner else None)
        if size and lowering and not lowering.refusal:
            yield target, size


@dataflow(start=False)
def _is_never_constant(value: Value, answer_for: Callable[[Value], bool]) -> bool:
    """Whether it is certainly no constant, nor computed from constants alone."""
    producer = value.producer
    if producer is None:
        return value.statement.parsed.key in ("gpu.func", "scf.for")
    inputs = producer.operands() if producer.key.startswith(("arith.", "index.")) else ()
    return producer.key.startswith(("gpu.", "memref.load")) or any(answer_for(one) for one in inputs if one)


def _varying(op: Statement, use: Use, context: Context) -> str | None:
    """What an operand is, in words, if it is never a constant."""
    value = Op(op, context).value(use)
    if value is None or not _is_never_constant(value):
        return None
    return f"the result of {value.producer.key}" if value.producer else "an argument"


@context_rule("gpu.shuffle", emits=[NOT_CONVERTIBLE, NEEDS_EARLIER_PASS], when=conversion_key_of)
def not_convertible_shuffle(op: Statement, context: Context) -> Iterator[Problem]:
    (use,) = op.parsed.operands["width"]
    width = _varying(op, use, context) or context.constant(op, use)
    for target, size in _subgroup_sizes(op, context):
        if width == size and (problem := _of_captured_width(Op(op, context), use, route_to(op, target))):
            yield problem
            return
        if width not in (None, size):
            message = (
                f"gpu.shuffle cannot be lowered: its width must be the constant {size}, the target's subgroup size, "
                f"not {width}"
            )
            yield for_target(NOT_CONVERTIBLE.at(use.span, message, related=declaration(target)), target)
            return


def _of_captured_width(shuffle: Op, use: Use, route: Route) -> Problem | None:
    """Outlining passes a constant from outside the gpu.launch as an argument."""
    width = shuffle.value(use) if route.place is Place.LAUNCH and not route.runs_before(SINKING) else None
    if width is None or any(key == "gpu.launch" for key, _ in shuffle.context.surroundings(width.statement)):
        return None
    message = (
        "the width of gpu.shuffle must be a constant in the kernel, but this one becomes an argument; "
        f"define it inside the gpu.launch, or run --{SINKING} before --{OUTLINING}"
    )
    return needing([Pass(SINKING)], use.span, message, route)


@context_rule("gpu.rotate", emits=[NOT_CONVERTIBLE], when=conversion_key_of)
def not_convertible_rotation(op: Statement, context: Context) -> Iterator[Problem]:
    operand = op.parsed.operands.get("width")  # as release 21 has it
    width = context.constant(op, operand[0]) if operand else op.parsed.integer("width")
    for target, size in _subgroup_sizes(op, context):
        if width and width > size:
            message = f"gpu.rotate cannot be lowered: its width, {width}, exceeds the target's subgroup size, {size}"
            span = operand[0].span if operand else op.parsed.span_of("width")
            yield for_target(NOT_CONVERTIBLE.at(span, message, related=declaration(target)), target)
            return


@context_rule(
    "gpu.subgroup_mma_extract_thread_local",
    "gpu.subgroup_mma_insert_thread_local",
    emits=[NOT_CONVERTIBLE],
    when=conversion_key_of,
)
def not_convertible_position(op: Statement, context: Context) -> Iterator[Problem]:
    for use in op.parsed.operands.get("indices", ()):
        if (what := _varying(op, use, context)) and conversion_targets(op, context):
            message = (
                f"{op.parsed.name} cannot be lowered: its position must be a constant, not {what}; unroll the loop"
            )
            yield NOT_CONVERTIBLE.at(use.span, message)


def _is_wide_index(op: ParsedOp) -> bool:
    """A template hides only numbers of up to nine digits, which fit."""
    literal = op.attributes.get("value")
    value = literal.value if isinstance(literal, IntegerAttr) else None
    return op.result is INDEX and value is not None and not -(2**31) <= value < 2**32


@context_rule(
    "arith.constant",
    emits=[NOT_CONVERTIBLE, NEEDS_EARLIER_PASS],
    when=lambda op: _is_wide_index(op) and conversion_key_of(op),
)
def not_convertible_index(op: Statement, context: Context) -> Iterator[Problem]:
    targets = conversion_targets(op, context)
    route, span = route_to(op, targets[0]) if targets else None, op.parsed.span_of("value")
    if not route or route.index_bits == 64 or targets[0].capabilities is None:
        return
    reason = "index becomes i32, which cannot hold this value"
    if "Int64" not in targets[0].capabilities:
        yield NOT_CONVERTIBLE.at(span, f"arith.constant cannot be lowered: {reason}")
    elif route.conversion:
        message = f"{reason}; convert the module with {WITH_WIDE_INDEX.flag}"
        yield needing([WITH_WIDE_INDEX], span, message, route, is_certain=not route.removes_dead_ops)
