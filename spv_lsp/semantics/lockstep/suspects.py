"""Whether a kernel is worth a run. Most shaders have no barrier, no workgroup memory and no computed index."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spv_lsp.ir.nodes import Statement
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.semantics.accesses import Index, access_of, base_of, has_nothing_fixed, indices_of, is_workgroup_memory
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.effects import Effect, effect_of
from spv_lsp.semantics.kernels import launches_of
from spv_lsp.semantics.operations import Operation, operation_of, origin_of
from spv_lsp.semantics.ranges import range_of
from spv_lsp.semantics.view import Op, Value

DEEPEST_CALL = 8


class _Harmless(NamedTuple):
    callees: list[Statement]
    most_threads: dict[int, int]  # by axis, for the dimensions that the thread's id indexes


def may_have_faults(kernel: Statement, context: Context) -> bool:
    depths = {kernel: 0}
    pending = [kernel]
    for function in pending:  # which grows meanwhile
        harmless = _harmless(function, context)
        if harmless is None or not _fits(kernel, harmless.most_threads, context):
            return True
        for callee in harmless.callees if depths[function] < DEEPEST_CALL else ():
            if callee not in depths:
                depths[callee] = depths[function] + 1
                pending.append(callee)
    return False


def is_suspect(op: ParsedOp) -> bool:
    """By its kind and its types alone. A pointer's indices count at the access chain, not at the load or the store."""
    verdict: bool | None = op.memo.get(is_suspect)
    if verdict is None:
        verdict = op.memo[is_suspect] = _is_suspect(op)
    return verdict


def _is_suspect(op: ParsedOp) -> bool:
    effect = effect_of(op)
    if effect not in (Effect.READ, Effect.WRITE, Effect.ATOMIC, Effect.INDEX):
        return effect in (Effect.BARRIER, Effect.GROUP, Effect.CALL)
    base = base_of(op)
    if base is None:
        return False
    has_indices = effect is Effect.INDEX or not op.is_spirv
    is_shared = effect is not Effect.INDEX and is_workgroup_memory(base.type)
    return is_shared or (has_indices and not has_nothing_fixed(base.type))


def _fits(kernel: Statement, most_threads: dict[int, int], context: Context) -> bool:
    launches = launches_of(kernel, context)
    return all((launch.workgroup[axis] or 1) <= most for axis, most in most_threads.items() for launch in launches)


@query
def _harmless(function: Statement, context: Context) -> _Harmless | None:
    """None if one of its own ops can be at fault, however few the threads are."""
    callees, most_threads = [], dict[int, int]()
    ends: dict[Value, int] = {}  # for each doubtful index, the least number that it must stay below
    for op in _suspects_in(function, context):
        effect = effect_of(op.parsed)
        if effect is Effect.CALL:
            callees += [callee.statement] if (callee := op.symbol()) else []
            continue
        indices = _indices_if_unshared(op, effect)
        if indices is None:
            return None
        for index in indices:
            if index.may_pass_an_end and index.value:
                end = (index.size or 0) - index.length + 1
                ends[index.value] = min(end, ends.get(index.value, end))
    for origin, end in dict.fromkeys((origin_of(value), end) for value, end in ends.items()):
        if (source := _source_of(origin)) is None:
            continue
        if source.name == "thread_id" and (axis := source.detail) in range(3):
            most_threads[axis] = min(end, most_threads.get(axis, end))
        elif source.name == "merge" or not _is_below(origin, end):  # a counter's range costs about as much as a run
            return None
    return _Harmless(callees, most_threads)


def _is_below(index: Value, end: int) -> bool:
    interval = range_of(index)
    return interval is not None and 0 <= interval.low <= interval.high < end


def _suspects_in(function: Statement, context: Context) -> Iterator[Op]:
    owners = [function]
    for owner in owners:  # which grows meanwhile
        for block in [block for region in owner.regions for block in context.skeleton(region)]:
            for statement in context.ops_among(block, is_suspect):
                if statement.regions:
                    owners.append(statement)
                if is_suspect(statement.parsed):
                    yield Op(statement, context)


def _indices_if_unshared(op: Op, effect: Effect | None) -> Sequence[Index] | None:
    """None if threads meet at this op."""
    if effect is Effect.INDEX:
        return indices_of(op)
    if op.parsed.is_spirv or effect in (Effect.BARRIER, Effect.GROUP):
        return None
    access = access_of(op.statement, op.context)
    return () if access is None else None if access.is_shared else access.indices


def _source_of(origin: Value) -> Operation | None:
    """None if it is data from memory, of which a run knows nothing. A run does know what a call passes in a pointer."""
    operation, load = operation_of(origin), origin.producer
    if operation or load is None or effect_of(load.parsed) is not Effect.READ:
        return operation or Operation("given")
    is_passed = load.parsed.is_spirv and not all(pointer and pointer.producer for pointer in load.operands())
    return Operation("given") if is_passed else None
