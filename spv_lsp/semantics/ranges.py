"""The range of an integer: from constants, the sizes of workgroups and grids, loop bounds and enclosing conditions.

    %t = gpu.thread_id x                 // 0 to 63, in a workgroup of 64
    %next = arith.addi %t, %one          // 1 to 64
    scf.if %next_is_below_64 { ... }     // in here, %next is 1 to 63

A range holds every value that can occur, and may hold more. So it can show that something never happens, but not that
it does; `lockstep.py` is for that. Numbers are signed, and `index` has 64 bits, as it does before it is converted.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice, product
from math import prod
from typing import NamedTuple

from spv_lsp.model.types import VectorType, scalar_of
from spv_lsp.semantics.constants import integer_bits, limits_of
from spv_lsp.semantics.dataflow import dataflow
from spv_lsp.semantics.flow import Edge, LoopValue, Node, body_owner, flow_around
from spv_lsp.semantics.integers import ARITHMETIC, COMPARISONS, SHIFTS, computed
from spv_lsp.semantics.kernels import Launch, launches_of
from spv_lsp.semantics.operations import BUILT_INS, Operation, operation_of, origin_of
from spv_lsp.semantics.view import Op, Value

_MOST_GUARDS = 12  # the nearest
_LARGEST_SIZE = 2**31 - 1  # of a grid or a workgroup of which nothing is known
_LARGEST_SUBGROUP = 128
# Each of these only rises or only falls with each operand, so its extremes are at the ends of their ranges.
_MONOTONIC = ("add", "sub", "mul", "neg", "not", "min", "max", "clamp", "ext", "sh", "div", "ceildiv", "floordiv")


class Interval(NamedTuple):
    low: int
    high: int  # included

    def joined(self, other: Interval) -> Interval:
        if self.is_empty or other.is_empty:
            return other if self.is_empty else self
        return Interval(min(self.low, other.low), max(self.high, other.high))

    def within(self, low: int, high: int) -> Interval:
        clipped = Interval(max(self.low, low), min(self.high, high))
        return _NEVER if clipped.is_empty else clipped

    @property
    def is_empty(self) -> bool:
        return self.low > self.high


_NEVER = Interval(1, 0)
_RangeOf = Callable[[Value], Interval]


def range_of(value: Value | None, at: Op | None = None) -> Interval | None:
    """With `at`, as that op sees it, under the conditions around it. For a vector, it covers all components.

    None for what is no integer, and where no value can occur, as in a branch that is never taken.
    """
    if value is None or not integer_bits(scalar_of(value.type)):
        return None
    graph = flow_around(at.statement, at.context) if at else None
    guards = list(_guards(graph.node_of(at.statement))) if graph and at else []
    count = prod(value.type.shape) if isinstance(value.type, VectorType) else None
    if count and count > 16:
        return _whole(value)
    interval = _NEVER
    for scalar in [value] if count is None else map(value.at, range(count)):
        interval = interval.joined(_guarded(scalar, guards, _range))
    return None if interval.is_empty else interval


def _whole(value: Value | None) -> Interval:
    return Interval(*limits_of(_bits(value)))


def _bits(value: Value | None) -> int:
    return (integer_bits(scalar_of(value.type)) if value else None) or 64


def _widen(value: Value, old: Interval, new: Interval) -> Interval:
    """Every circle goes through a merge at a loop's header, so the others can stay exact."""
    operation, whole = operation_of(value), _whole(value)
    if (
        operation is None
        or operation.name != "merge"
        or not operation.detail.is_loop_header
        or old.is_empty
        or new.is_empty
    ):
        return old.joined(new)
    falls_to = whole.low if new.low < 0 else 0
    return Interval(falls_to if new.low < old.low else old.low, whole.high if new.high > old.high else old.high)


@dataflow(start=_NEVER, widen=_widen)
def _range(value: Value, range_for: _RangeOf) -> Interval:
    operation, whole = operation_of(value), _whole(value)
    if operation is None or isinstance(value.site, LoopValue):
        return whole
    if operation.name == "constant":
        return Interval(operation.detail, operation.detail) if isinstance(operation.detail, int) else whole
    if operation.name in BUILT_INS.values():
        return _of_built_in(value, operation).within(*whole)
    if operation.name == "merge" and not _is_counter(operation):
        interval = _NEVER
        for edge, operand in zip(operation.detail.incoming, operation.operands, strict=True):
            guards = [edge, *_guards(edge.source)]
            interval = interval.joined(_guarded(operand, guards, range_for) if operand else whole)
        return interval
    graph = flow_around(value.statement, value.context)
    guards = list(_guards(graph.node_of(value.statement))) if graph else []
    if operation.name == "merge":
        return _of_counter(value, guards, range_for)
    operands = [_guarded(operand, guards, range_for) if operand else None for operand in operation.operands]
    known = [operand for operand in operands if operand]
    if len(known) < len(operands) or not known:
        return whole
    if _NEVER in known or operation.name == "copy":
        return _NEVER if _NEVER in known else known[0]
    if operation.name not in ARITHMETIC or not all(one and integer_bits(one.type) for one in operation.operands):
        return whole
    return _of_arithmetic(operation.name, known, _bits(operation.operands[0]), _bits(value))


def _is_counter(merge: Operation) -> bool:
    return any(one and isinstance(one.site, LoopValue) for one in merge.operands)


def _of_counter(counter: Value, guards: list[Edge], range_for: _RangeOf) -> Interval:
    """That of an `scf.for`, as its body sees it."""
    loop, whole = counter.owner, _whole(counter)
    bounds = [loop.operand(name) if loop else None for name in ("lowerBound", "upperBound", "step")]
    lower, upper, step = (_guarded(bound, guards, range_for) if bound else whole for bound in bounds)
    if _NEVER in (lower, upper, step):
        return _NEVER
    if loop and "unsignedCmp" in loop.parsed.attributes and min(lower.low, upper.low) < 0:
        return whole
    last = upper.high - 1
    if lower.low == lower.high and step.low == step.high > 0:
        last -= (last - lower.low) % step.low
    return whole.within(lower.low, last)


def _of_built_in(value: Value, operation: Operation) -> Interval:
    kernel, name, axis = body_owner(value.statement), operation.name, operation.detail
    if value.producer is None:  # an argument of gpu.launch
        kernel = value.owner.statement if value.owner else None
    interval = _NEVER
    for launch in (launches_of(kernel, value.context) if kernel else ()) or [Launch()]:
        interval = interval.joined(_under_launch(name, axis, launch))
    promised = value.producer.literal("upper_bound") if value.producer else None
    is_size = name.endswith(("_dim", "_size", "subgroups"))
    return interval.within(0, promised - (not is_size)) if isinstance(promised, int) else interval


def _under_launch(name: str, axis: int, launch: Launch) -> Interval:
    threads, groups = launch.workgroup[axis % 3], launch.grid[axis % 3]
    in_all = min(prod(size or _LARGEST_SIZE for size in launch.workgroup), _LARGEST_SIZE)
    return {
        "thread_id": Interval(0, (threads or _LARGEST_SIZE) - 1),
        "block_id": Interval(0, (groups or _LARGEST_SIZE) - 1),
        "global_id": Interval(0, (threads * groups if threads and groups else _LARGEST_SIZE) - 1),
        "block_dim": Interval(threads or 1, threads or _LARGEST_SIZE),
        "grid_dim": Interval(groups or 1, groups or _LARGEST_SIZE),
        "thread_index": Interval(0, in_all - 1),
        "lane_id": Interval(0, _LARGEST_SUBGROUP - 1),
        "subgroup_id": Interval(0, in_all - 1),
        "subgroup_size": Interval(1, _LARGEST_SUBGROUP),
        "num_subgroups": Interval(1, in_all),
    }[name]


def _of_arithmetic(name: str, operands: list[Interval], operand_bits: int, bits: int) -> Interval:
    whole, (compute, _, reads) = Interval(*limits_of(bits)), ARITHMETIC[name]
    if all(low == high for low, high in operands):
        results = computed(name, [[low] for low, _ in operands], operand_bits, bits)
        return Interval(int(results[0]), int(results[0])) if results else whole
    if name == "select":
        condition, chosen, other = operands
        return (chosen if condition.high else _NEVER).joined(_NEVER if condition.low else other)
    if reads == "unsigned":
        operands = [_as_unsigned(operand, operand_bits) for operand in operands]
    elif reads == "signed" and operand_bits == 1:
        operands = [Interval(-high, -low) for low, high in operands]
    first, last = operands[0], operands[-1]
    if name in SHIFTS and not 0 <= last.low <= last.high < bits:
        return whole
    if name.startswith(("div", "ceildiv", "floordiv", "rem", "mod")) and last.low <= 0:
        if last.low < 0 or last.high == 0:
            return whole
        operands[-1] = last = Interval(1, last.high)  # a division by zero has no result
    if name in ("eq", "ne"):
        return Interval(int(name == "ne"), int(name == "ne")) if first.within(*last).is_empty else whole
    if name in COMPARISONS or name.startswith(_MONOTONIC):
        corners = [int(compute(*numbers)) for numbers in product(*operands)]
        exact: Interval | None = Interval(min(corners), max(corners))
    else:
        exact = _of_bits_or_remainder(name, first, last)
    return exact if exact and whole.low <= exact.low and exact.high <= whole.high else whole


def _of_bits_or_remainder(name: str, first: Interval, second: Interval) -> Interval | None:
    if name == "abs":
        return Interval(max(first.low, -first.high, 0), max(first.high, -first.low))
    if name == "and":
        highs = [high for low, high in (first, second) if low >= 0]
        return Interval(0, min(highs)) if highs else None
    if name in ("or", "xor"):
        ones = (1 << max(first.high, second.high).bit_length()) - 1
        least = max(first.low, second.low) if name == "or" else 0
        return Interval(least, ones) if min(first.low, second.low) >= 0 else None
    if first.low >= 0:
        return first if first.high < second.low else Interval(0, min(first.high, second.high - 1))
    return Interval(0 if name == "mods" else 1 - second.high, second.high - 1)


def _as_unsigned(interval: Interval, bits: int) -> Interval:
    if interval.high < 0:
        return Interval(interval.low + (1 << bits), interval.high + (1 << bits))
    return interval if interval.low >= 0 else Interval(0, (1 << bits) - 1)


def _guards(node: Node) -> Iterator[Edge]:
    """The choices that were made on every way to a node, the nearest first."""
    return islice(node.guards(), _MOST_GUARDS)


class _Comparison(NamedTuple):
    value: Value
    predicate: str
    other: Value


_Implied = tuple[tuple[_Comparison, ...], tuple[_Comparison, ...]]
_NOTHING_IMPLIED: _Implied = ((), ())


@dataflow(start=_NOTHING_IMPLIED, widen=lambda value, old, new: old)
def _implied(condition: Value, implied_by: Callable[[Value], _Implied]) -> _Implied:
    """What holds if a condition is false, and what holds if it is true."""
    operation = operation_of(condition)
    operands = [operand for operand in operation.operands if operand] if operation else []
    if operation is None or len(operands) < len(operation.operands):
        return _NOTHING_IMPLIED
    if operation.name in COMPARISONS:
        left, right = map(origin_of, operands)
        false, true = (
            (_Comparison(left, name, right), _Comparison(right, COMPARISONS[name][1], left))
            for name in (COMPARISONS[operation.name][0], operation.name)
        )
        return false, true
    parts = [implied_by(operand) for operand in operands] if operation.name in ("copy", "not", "and", "or") else []
    if_false, if_true = (tuple(one for part in parts for one in part[side])[: 2 * _MOST_GUARDS] for side in (0, 1))
    if operation.name == "not":
        return if_true, if_false
    return () if operation.name == "and" else if_false, () if operation.name == "or" else if_true


def _guarded(value: Value, guards: list[Edge], range_for: _RangeOf) -> Interval:
    interval = range_for(value)
    origin = origin_of(value) if guards and interval.low < interval.high else None
    for edge in guards if origin else ():
        selector, case = edge.source.selector, edge.case
        # A counter's range is that inside its loop, so it tells nothing about the way out.
        if selector is None or case is None or (isinstance(selector.site, LoopValue) and not case):
            continue
        if _bits(selector) > 1:
            interval = interval.within(case, case) if origin_of(selector) == origin else interval
            continue
        for comparison in _implied(selector)[case != 0]:
            if comparison.value == origin and _bits(value) > 1:
                interval = _compared(interval, comparison.predicate, range_for(comparison.other))
    return interval


def _compared(interval: Interval, predicate: str, other: Interval) -> Interval:
    """The part of a range for which a comparison with some value of another can hold."""
    if other.is_empty or predicate == "eq":
        return interval.within(*other)
    if predicate == "ne":
        excluded = other.low if other.low == other.high else None
        return interval.within(interval.low + (interval.low == excluded), interval.high - (interval.high == excluded))
    is_unsigned, is_strict = predicate[0] == "u", predicate[2] == "t"
    if is_unsigned and other.low < 0:
        return interval
    if predicate[1] == "l":
        return interval.within(0 if is_unsigned else interval.low, other.high - is_strict)
    return interval if is_unsigned and interval.low < 0 else interval.within(other.low + is_strict, interval.high)
