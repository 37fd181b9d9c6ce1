"""The conversion of scf.for sets the loop's results only in its body, so they are undefined if that never runs."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Context, Op, ParsedOp, Problem, Severity, Statement, Value, context_rule, shortened
from spv_lsp.checks.codes.miscompilation import MISCOMPILED
from spv_lsp.checks.queries.miscompilation import Converted, first_problem
from spv_lsp.checks.queries.rewrites import keeping_initial_values
from spv_lsp.miscompilation.lookup import behaviours_under
from spv_lsp.miscompilation.uses import IDLE_LOOP
from spv_lsp.semantics.flow import body_owner, flow_around
from spv_lsp.semantics.integers import COMPARISONS
from spv_lsp.semantics.kernels import launches_of
from spv_lsp.semantics.operations import operation_of, origin_of
from spv_lsp.semantics.ranges import Interval, range_of


def _has_results(op: ParsedOp) -> bool:
    return op.bound_for_spirv and bool(op.results)


@context_rule("scf.for", emits=[MISCOMPILED], when=_has_results)
def miscompiled_loop(loop: Statement, context: Context) -> Iterator[Problem]:
    return first_problem(Op(loop, context), _problem_of)


def _problem_of(converted: Converted) -> Problem | None:
    loop = converted.op
    lower, upper = loop.operand("lowerBound"), loop.operand("upperBound")
    is_right = all(behaviour.right for behaviour in behaviours_under(IDLE_LOOP, converted.narrowing).values())
    if is_right or lower is None or upper is None:
        return None
    first, end = range_of(lower, loop), range_of(upper, loop)
    if first is None or end is None or first.high < end.low or _exceeds(upper, lower):
        return None
    users = [user for result in loop.results for user, _ in result.users()]
    if all(_is_guarded(user, lower, upper) for user in users):
        return None
    is_idle = first.low >= end.high and not ("unsignedCmp" in loop.parsed.attributes and end.low < 0)
    if is_idle and converted.route.folds:
        return None
    fixes = None if loop.parsed.is_generic else keeping_initial_values
    effect = "its results are undefined after the conversion, and not the initial values"
    way = "choose those with an scf.if"
    thread = None if is_idle else _idle_thread(loop, lower, upper, first, end)
    if is_idle or thread is not None:
        who = "never runs" if is_idle else f"does not run for thread {thread}"
        return MISCOMPILED.at(None, f"this loop {who}, so {effect}; {way}", fixes=fixes)
    lower_name, upper_name = (shortened(bound.name or "") for bound in (lower, upper))
    message = f"{upper_name} must be above {lower_name}: if this loop does not run, {effect}; else {way}"
    once = converted.once("loop")
    return MISCOMPILED.at(None, message, severity=Severity.INFORMATION, duplicate_key=once, fixes=fixes)


def _exceeds(upper: Value, lower: Value) -> bool:
    """Whether the upper bound is the lower one plus something positive, as in the loop over a tile."""
    operation = operation_of(origin_of(upper))
    terms = [origin_of(term) for term in operation.operands if term] if operation and operation.name == "add" else []
    if len(terms) != 2 or origin_of(lower) not in terms:
        return False
    length = range_of(terms[terms[0] == origin_of(lower)])
    return length is not None and length.low > 0


def _is_guarded(user: Op, lower: Value, upper: Value) -> bool:
    """Whether an op takes a loop's result only if the lower bound is below the upper."""
    graph = flow_around(user.statement, user.context)
    guards = graph.node_of(user.statement).conditions() if graph else ()
    conditions = [(edge.source.selector, edge.case != 0) for edge in guards if edge.case is not None]
    if user.key == "arith.select":
        conditions += [(user.operands()[0], holds) for holds in (True, False)]
    return any(_shows_below(condition, holds, lower, upper) for condition, holds in conditions if condition)


def _shows_below(condition: Value, holds: bool, lower: Value, upper: Value) -> bool:
    comparison = operation_of(origin_of(condition))
    if comparison is None or comparison.name not in COMPARISONS:
        return False
    predicate = comparison.name if holds else COMPARISONS[comparison.name][0]
    compared = [operand and origin_of(operand) for operand in comparison.operands]
    bounds = [origin_of(lower), origin_of(upper)]
    return (predicate[1:], compared) in (("lt", bounds), ("gt", bounds[::-1]))


def _idle_thread(loop: Op, lower: Value, upper: Value, first: Interval, end: Interval) -> int | None:
    """One that is sure to skip a loop that all threads reach, of which one bound is fixed and the other their id."""
    graph, kernel = flow_around(loop.statement, loop.context), body_owner(loop.statement)
    launches = launches_of(kernel, loop.context) if kernel else ()
    if graph is None or graph.node_of(loop.statement).guard or not launches:
        return None
    for bound, other, thread in (upper, first, 0), (lower, end, max(end.low, 0)):
        operation = operation_of(origin_of(bound))
        if operation and operation.name == "thread_id" and other.low == other.high:
            is_launched = any(thread < (launch.workgroup[operation.detail] or 1) for launch in launches)
            return thread if is_launched else None
    return None
