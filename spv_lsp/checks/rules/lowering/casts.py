"""Ops that convert, but leave a cast between a type and what it becomes, which the conversion of the module refuses.

    %i = gpu.thread_id x
    %j = index.add %i, %i

--convert-index-to-spirv has to run first. It wants %i as an i32, so it casts it, and no pattern takes that cast.
A few patterns of the module's own conversion leave such a cast too.
"""

from __future__ import annotations

from collections.abc import Iterator, Set
from typing import NamedTuple

from spv_lsp.checks.api import (
    Context,
    Finding,
    Op,
    ParsedOp,
    Problem,
    Severity,
    Span,
    Statement,
    TargetScope,
    context_rule,
    ops_to_convert,
    shortened,
    target_rule,
)
from spv_lsp.checks.codes.lowering import NEEDS_EARLIER_PASS, NOT_CONVERTIBLE
from spv_lsp.checks.codes.target import SHORTFALLS
from spv_lsp.checks.queries.lowering import conversion_targets, for_target, kernel_holder, route_to
from spv_lsp.checks.queries.missing_passes import needing
from spv_lsp.checks.queries.shortfalls import shortfall
from spv_lsp.dialect.release_changes import WHILE_CONVERTS_TYPES
from spv_lsp.ir.nodes import order
from spv_lsp.lowering.conversion import lowering_of, side_of, span_of
from spv_lsp.lowering.folding import folds, may_fold_to_an_operand
from spv_lsp.lowering.route import Route, route_of
from spv_lsp.lowering.type_classes import NARROW_CAPABILITIES, class_of, narrow_features, scalar_in
from spv_lsp.model.conversion_key import conversion_key_of
from spv_lsp.model.types import FloatType, Type, VectorType
from spv_lsp.pipeline.model import Pass
from spv_lsp.pipeline.passes import EXTEND_MATH, REWRITES, all_in_one_conversion, dialects_converted_by

# The dialects whose patterns --convert-gpu-to-spirv lacks, each with what does without them.
_WAYS = {
    "index": "use the op of the arith dialect",
    "complex": "keep the two parts in a vector<2xf32>, and use vector.extract",
    "cf": "use scf.if and scf.for",
    "func": "write the function's body here",
    "math": "compute in i32, after arith.extsi",
    "ub": "use arith.constant",
}
_TAKEN_TOO_EARLY = {
    "convert-arith-to-spirv": ("arith.",),
    "convert-memref-to-spirv": ("memref.",),
    "convert-vector-to-spirv": ("vector.",),
    "convert-scf-to-spirv": ("scf.", "arith.", "memref."),
}


class _Crossing(NamedTuple):
    """A value that one pass produces and another uses."""

    type: Type
    span: Span


def _is_changed(of: Type, emulated: Set[str]) -> bool:
    """Whether SPIR-V has another type in its place."""
    known = class_of(of, "shader")
    if known is None:
        return False
    is_widened = not emulated.isdisjoint(narrow_features([known]))
    return is_widened or known.scalar == "index" or known.shape in ("complex.", "1x") or bool(known.storage_class)


def _may_leave_a_cast(op: ParsedOp) -> bool:
    key = conversion_key_of(op) if op.key.partition(".")[0] in _WAYS and not op.has("function") else None
    return key is not None and any(_is_changed(type_, NARROW_CAPABILITIES) for type_ in key.types)


@context_rule(emits=[NEEDS_EARLIER_PASS], among=ops_to_convert, when=_may_leave_a_cast)
def needs_earlier_pass_for_cast(op: Statement, context: Context) -> Iterator[Problem]:
    in_kernel = any(key in ("gpu.func", "gpu.launch") for key, _ in context.surroundings(op))
    targets = conversion_targets(op, context) if in_kernel else ()
    lowering = lowering_of(op.parsed, targets[0]) if targets else None
    if not lowering or not (lowering.ops or op.parsed.key.startswith("complex.")):
        return
    route, view = route_to(op, targets[0]), Op(op, context)
    dialect, converter = op.parsed.key.partition(".")[0], route.converter_of(op.parsed.key)
    if converter is route.conversion or (route.pipeline and not converter):
        return
    crossing = next(_crossings(view, lowering.emulated), None)
    if not crossing or folds(view) or may_fold_to_an_operand(view):
        return
    is_half = dialect == "math" and "Float16" in lowering.emulated
    if is_half and route.runs_before(EXTEND_MATH):
        return
    passes, way = _way_round(dialect, crossing.type, lowering.emulated, route)
    refuser = route.conversion.name if route.conversion else ""
    message = (
        f"{op.parsed.key} needs --convert-{dialect}-to-spirv, which leaves a cast of this "
        f"{shortened(str(crossing.type))} that --{refuser} refuses; {way}"
    )
    stays = not route.removes_dead_ops or (dialect == "math" and context.is_used(op))
    is_certain = stays and not route.rewriter_of(op.parsed.key)
    key = op.block.region.scope, way
    yield needing(passes, crossing.span, message, route, is_certain=is_certain, duplicate_key=key)


def _crossings(op: Op, emulated: Set[str]) -> Iterator[_Crossing]:
    """Its operands and results that get another type, and whose other end only the module's conversion takes."""
    for use in op.parsed.uses:
        value = op.value(use) if _is_changed(use.type, emulated) else None
        if value and _is_converted_last(value.statement.parsed):
            yield _Crossing(use.type, use.span)
    for result in op.results:
        if _is_changed(result.type, emulated) and any(_is_converted_last(user.parsed) for user, _ in result.users()):
            yield _Crossing(result.type, op.parsed.span)


def _is_converted_last(op: ParsedOp) -> bool:
    return op.key.startswith(("gpu.", "arith.", "memref.", "scf.", "vector."))


def _way_round(dialect: str, of: Type, emulated: Set[str], route: Route) -> tuple[tuple[Pass, ...], str]:
    """The passes that spare the cast, if there are any, and the advice."""
    if isinstance(of, VectorType) and of.length == 1:
        return (), "use a scalar"
    lacked = sorted(emulated & NARROW_CAPABILITIES) if not _is_changed(of, set()) else []
    if dialect == "math" and lacked == ["Float16"] and REWRITES[EXTEND_MATH].releases.includes(route.release):
        return (Pass(EXTEND_MATH),), f"run --{EXTEND_MATH} before it, or give the target Float16"
    way = f"give the target {lacked[0]}" if lacked else _WAYS[dialect]
    together = all_in_one_conversion(route.release)
    if together and dialect in dialects_converted_by(together, route.release):
        return (together,), f"{way}, or convert the module with {together.flag}"
    return (), way


def _loads_narrow_floats_or_vectors(op: ParsedOp) -> bool:
    """A narrow integer is cut out of its word. These are not: they keep the width that they get in the buffer."""
    loaded = op.result if conversion_key_of(op) else None
    if isinstance(loaded, VectorType) and loaded.length == 1:
        loaded = scalar_in(loaded)
    return isinstance(loaded, FloatType | VectorType) and 1 < getattr(scalar_in(loaded), "width", 32) < 32


@context_rule("memref.load", emits=SHORTFALLS, when=_loads_narrow_floats_or_vectors)
def missing_capability_for_load(op: Statement, context: Context) -> Iterator[Problem]:
    """With Float16 but no 16-bit storage, the load gives an f32 to ops that want an f16."""
    memref = op.parsed.type_of("memref")
    for target in conversion_targets(op, context):
        lowering, known = (
            route_to(op, target).lowering(op.parsed, target),
            class_of(memref, side_of(target) or "kernel"),
        )
        features = list(narrow_features([known]).values()) if known and lowering and not lowering.refusal else []
        if not known or len(features) < 2 or not all(map(target.meets, features[0])):
            continue
        lacked = tuple(requirement for requirement in features[1] if not target.meets(requirement))
        if lacked and context.is_used(op):
            scalar = scalar_in(memref)
            subject = f"memref.load cannot emulate {op.parsed.result} in a {known.storage_class}, so it"
            severity = Severity.WARNING if target.is_advisory else Severity.ERROR
            for requirement in lacked:
                yield shortfall(requirement, target, subject, span_of(op.parsed, scalar), severity)
            return


@context_rule(
    "scf.while",
    emits=[NOT_CONVERTIBLE],
    when=lambda op: not WHILE_CONVERTS_TYPES.has(op.dialect) and conversion_key_of(op),
)
def not_convertible_while(op: Statement, context: Context) -> Iterator[Problem]:
    key = conversion_key_of(op.parsed)
    for target in conversion_targets(op, context):
        lowering = route_to(op, target).lowering(op.parsed, target)
        if not key or not lowering or not lowering.ops:
            continue
        if carried := next((type_ for type_ in key.types if _is_changed(type_, lowering.emulated)), None):
            wide = "f32" if isinstance(scalar_in(carried), FloatType) else "i32"
            message = (
                f"scf.while cannot be lowered: up to MLIR 19 it cannot carry {shortened(str(carried))}, which gets "
                f"another type in SPIR-V; carry {wide}, or use scf.for"
            )
            yield for_target(NOT_CONVERTIBLE.at(span_of(op.parsed, carried), message), target)
            return


@target_rule(emits=[NEEDS_EARLIER_PASS])
def needs_earlier_pass_for_split_conversion(scope: TargetScope) -> Iterator[Finding]:
    """The passes of arith, memref, scf and vector leave such casts too, and nearly every kernel then has one."""
    route = route_of(kernel_holder(scope), None)
    if not route.before or not route.conversion:
        return
    for earlier in route.before:
        taken = _TAKEN_TOO_EARLY.get(earlier.name, ())
        ops = (group.earliest(1)[0] for group, op in scope.groups.items() if _has_changed_value(op, taken))
        if first := min(ops, key=order, default=None):
            message = (
                f"--{earlier.name} casts the values of {first.parsed.key}, and --{route.conversion.name} refuses "
                "such casts; leave it out, and let that pass convert the op"
            )
            yield first, needing((), None, message, route, is_certain=False)
            return


def _has_changed_value(op: ParsedOp, taken: tuple[str, ...]) -> bool:
    key = conversion_key_of(op) if op.key.startswith(taken) else None
    return key is not None and any(_is_changed(type_, set()) for type_ in key.types)
