"""Ops that the conversion of a gpu.module does not take: those that another pass must take first, and the rest."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from spv_lsp.checks.api import (
    Context,
    Finding,
    Op,
    ParsedOp,
    Problem,
    Statement,
    TargetScope,
    Value,
    context_rule,
    dataflow,
    ops_to_convert,
    target_rule,
)
from spv_lsp.checks.codes.lowering import NEEDS_EARLIER_PASS, NOT_CONVERTIBLE
from spv_lsp.checks.queries.lowering import (
    conversion_targets,
    for_target,
    kernel_holder,
    route_to,
    targets_to_convert_for,
)
from spv_lsp.checks.queries.missing_passes import describe_gap, needing
from spv_lsp.lowering.conversion import lowering_of, may_be_refused, span_of
from spv_lsp.lowering.folding import folds, may_fold_to_an_operand
from spv_lsp.lowering.memrefs import is_memref
from spv_lsp.lowering.refused_types import Refusal
from spv_lsp.lowering.route import Route, route_of
from spv_lsp.model.conversion_key import conversion_key_of
from spv_lsp.model.types import Type
from spv_lsp.pipeline.model import Pass
from spv_lsp.pipeline.passes import CONVERTED_DIALECTS, FOLD_VIEWS, GPU_TO_SPIRV, dialects_converted_by
from spv_lsp.targets.target import Target, target_scope_of

_VIEWS = frozenset(
    ["memref.subview", "memref.collapse_shape", "memref.expand_shape", "memref.transpose", "memref.view", "memref.cast",
     "memref.reshape"]
)  # fmt: skip
# --canonicalize has many patterns for the other ops, and we do not follow those.
_OUTLAST_FOLDING = (
    "arith.", "math.", "gpu.", "func.", "linalg.", "tosa.", "vector.transfer_", "vector.contract", "affine.for",
    "affine.load", "affine.store", "memref.copy", "memref.global", "memref.get_global", "scf.index_switch", "cf.assert",
)  # fmt: skip
_PURE = ("arith.", "math.", "index.", "complex.", "ub.", "tosa.", "affine.", "vector.", "memref.load", *_VIEWS)
_computes_an_index = re.compile(r"->\s*\([^)]*?(?:[-+*]|mod|div)").search


@context_rule(
    emits=[NOT_CONVERTIBLE, NEEDS_EARLIER_PASS], among=ops_to_convert, when=may_be_refused, unverifiable_too=True
)
def not_convertible(op: Statement, context: Context) -> Iterator[Problem]:
    for target in conversion_targets(op, context):
        route, lowering = route_to(op, target), lowering_of(op.parsed, target)
        refusal = lowering.refusal if lowering else None
        if refusal is None:
            continue
        view = Op(op, context)
        if folds(view) or _reads_a_view(op, refusal, context) or _scales(op, context) or route.unrolls(op.parsed):
            return
        if refusal.awaits_pass:
            problem = _of_gap(view, refusal, route, target)
        elif route.rewriter_of(op.parsed.key) or (route.removes_dead_ops and _is_dead(view)):
            problem = None
        else:
            # One change of type mends all such ops of a function, so only the first is shown.
            key = (op.block.region.scope, refusal.reason) if isinstance(refusal.culprit, Type) else None
            span = span_of(op.parsed, refusal.culprit)
            problem = NOT_CONVERTIBLE.at(span, refusal.message(op.parsed.key), duplicate_key=key)
        if problem:
            yield for_target(problem, target)
        return


def _has_its_own_conversion(op: ParsedOp) -> bool:
    """Whether --convert-gpu-to-spirv lacks the patterns of its dialect."""
    return op.bound_for_spirv and op.key.startswith(_with_own_conversion(op.dialect.release))


@cache
def _with_own_conversion(release: int) -> tuple[str, ...]:
    included = dialects_converted_by(Pass(GPU_TO_SPIRV), release)
    return tuple(f"{dialect}." for dialect in CONVERTED_DIALECTS if dialect not in included)


@context_rule(
    emits=[NEEDS_EARLIER_PASS],
    among=ops_to_convert,
    when=lambda op: _has_its_own_conversion(op) and conversion_key_of(op),
)
def needs_earlier_pass_in_pipeline(op: Statement, context: Context) -> Iterator[Problem]:
    if not op.block.region.pipeline:
        return
    route = route_of(target_scope_of(op), None)
    is_taken = route.converter_of(op.parsed.key) and not route.rewriter_of(op.parsed.key)
    for target in () if is_taken else conversion_targets(op, context)[:1]:
        if _converts(op.parsed, target) and not folds(Op(op, context)):
            yield from filter(None, [_of_gap(Op(op, context), None, route, target)])


@target_rule(emits=[NEEDS_EARLIER_PASS])
def needs_earlier_pass_without_pipeline(scope: TargetScope) -> Iterator[Finding]:
    """Valid kernels are full of such ops, so they are looked at by group, and only the first of a dialect is named."""
    groups = [group for group, op in scope.groups.items() if _has_its_own_conversion(op)]
    targets = targets_to_convert_for(scope) if groups else ()
    route = route_of(scope.op, targets[0]) if targets else None
    if not route or route.pipeline or not route.conversion or not kernel_holder(scope):
        return
    from spv_lsp.lowering.missing_passes import gap_of

    firsts = sorted((group.earliest(1)[0] for group in groups), key=lambda op: op.start)
    named: set[str] = set()
    for op in firsts:
        dialect = op.parsed.key.partition(".")[0]
        if dialect not in named and _converts(op.parsed, targets[0]):
            named.add(dialect)
            if gap := gap_of(op.parsed, None, route, targets[0], has_plain_indices=False):
                yield op, needing(gap.passes, None, describe_gap(op.parsed.key, gap, route), route)


def _converts(op: ParsedOp, target: Target) -> bool:
    lowering = lowering_of(op, target)
    return lowering is not None and not lowering.refusal


def _of_gap(op: Op, refusal: Refusal | None, route: Route, target: Target) -> Problem | None:
    from spv_lsp.lowering.missing_passes import gap_of  # with the tables, which a file of pure SPIR-V does without

    route = _without_idle_folding(op, route) if op.key in _VIEWS else route
    gap = gap_of(op.parsed, refusal, route, target, _has_plain_indices(op), _asks_sizes(op))
    if gap is None:
        return None
    may_vanish = (
        (route.folds and not (op.key.startswith(_OUTLAST_FOLDING) and _has_varying_operand(op)))
        or (route.removes_dead_ops and _is_dead(op))
        or may_fold_to_an_operand(op)
    )
    reason = gap.dead_end.refusal.reason if gap.dead_end and gap.dead_end.refusal else gap.passes or op.key
    is_certain = gap.leftover.is_certain and not may_vanish
    return needing(
        gap.passes,
        span_of(op.parsed, refusal.culprit) if refusal else None,
        describe_gap(op.key, gap, route),
        route,
        is_certain=is_certain,
        # One pass mends all such ops of a function, so only the first is shown.
        duplicate_key=(op.statement.block.region.scope, reason, is_certain or not route.pipeline),
    )


def _without_idle_folding(view: Op, route: Route) -> Route:
    """A view folds only into loads and stores, so it stays until its linalg ops have become loops of those."""
    users = [user.key for result in view.results for user, _ in result.users() if user.key.startswith("linalg.")]
    to_loops = route.rewriter_of(users[0]) if users else None
    if to_loops is None:
        return route
    end = route.before.index(to_loops)
    earlier = (current for current in route.before[:end] if current.name != FOLD_VIEWS)
    return replace(route, before=(*earlier, *route.before[end:]))


def _has_plain_indices(op: Op) -> bool:
    """Whether its indices pass through it unchanged, so that what rewrites it leaves no affine.apply."""
    if op.key == "memref.subview":
        offsets, strides = (op.parsed.integers(f"static_{what}") or (-1,) for what in ("offsets", "strides"))
        return set(offsets) == {0} and set(strides) == {1}
    if op.key != "linalg.generic":
        return False
    maps = [op.context.alias(op.statement, name) for name in op.parsed.aliases]
    is_readable = all(definition and not definition.parsed.aliases for definition in maps)
    return is_readable and not any(_computes_an_index(holder.text) for holder in (op.statement, *maps) if holder)


def _asks_sizes(op: Op) -> bool:
    """Whether it is a linalg op from one argument of open size to another. The size of a view would fold away."""
    operands = op.operands() if op.key.startswith("linalg.") else ()
    memrefs = [operand for operand in operands if operand and is_memref(operand.type)]
    ends = (*memrefs[:1], *memrefs[-1:])
    return bool(ends) and all(end.producer is None and None in (getattr(end.type, "shape", None) or ()) for end in ends)


def _has_varying_operand(op: Op) -> bool:
    """Whether folding cannot compute it, not even step by step."""
    return not op.parsed.uses or any(not operand or _varies(operand) for operand in op.operands())


@dataflow(start=False)
def _varies(value: Value, answer_for: Callable[[Value], bool]) -> bool:
    producer = value.producer
    if producer is None or not producer.key.startswith(("arith.", "math.", "index.", "vector.")):
        return True
    return any(not operand or answer_for(operand) for operand in producer.operands())


def _is_dead(op: Op) -> bool:
    return op.key.startswith(_PURE) and bool(op.results) and not any(map(_is_live, op.results))


@dataflow(start=False)
def _is_live(value: Value, answer_for: Callable[[Value], bool]) -> bool:
    users = (user for user, _ in value.users())
    return any(
        not (user.key.startswith(_PURE) and user.results) or any(map(answer_for, user.results)) for user in users
    )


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
