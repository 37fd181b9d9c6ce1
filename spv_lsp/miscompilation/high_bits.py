"""What lies in the high bits of an `i8` or an `i16` that is held in 32.

    %byte = memref.load %bytes[%i] : memref<64xi8>    // copies of its sign
    %low = arith.trunci %word : i32 to i8             // zeros
    %sum = arith.addi %byte, %byte : i8               // copies of its sign, unless the sum wraps

The table says what each op makes of its operands' high bits. This follows them through a function.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from spv_lsp.ir.nodes import Statement, order
from spv_lsp.miscompilation.lookup import Narrowing, behaviours_under, resized_operands
from spv_lsp.miscompilation.table import Extension, common
from spv_lsp.miscompilation.uses import use_of
from spv_lsp.model.conversion_key import ConversionKey, conversion_key_of, is_kernel
from spv_lsp.model.types import scalar_of
from spv_lsp.semantics.constants import integer_bits, limits_of
from spv_lsp.semantics.dataflow import dataflow
from spv_lsp.semantics.operations import operation_of
from spv_lsp.semantics.ranges import range_of
from spv_lsp.semantics.view import Op, Value

# As long as the exact result of one of these fits its type, it is extended as its operands are.
_WRAPPING = ("arith.addi", "arith.subi", "arith.muli", "arith.shli", "math.absi")
_WRAPPING_KINDS = frozenset(["add", "mul"])  # of a reduction
_NARROWING = ("arith.trunci", "arith.index_cast", "arith.index_castui", "index.casts", "index.castu")
_PROMISES = {"nsw": Extension.SIGN, "nuw": Extension.ZERO}


class HighBits(NamedTuple):
    sure: Extension = Extension.BOTH
    usual: Extension = Extension.BOTH  # if no arithmetic wraps, and the host extends what it passes
    doubt: Statement | None = None  # the first op that may wrap, or the kernel whose argument it is


_HARMLESS = HighBits()  # also for what we cannot follow, which must raise no alarm
_AnswerFor = Callable[[Value], HighBits]


def high_bits_of(value: Value | None, narrowing: Narrowing, is_canonicalized: bool, at: Op) -> HighBits:
    """As an op sees them, under the conditions around it."""
    return _refined(_question(narrowing, is_canonicalized)(value), value, at) if value else _HARMLESS


@lru_cache(maxsize=32)
def _question(narrowing: Narrowing, is_canonicalized: bool) -> _AnswerFor:
    @dataflow(start=_HARMLESS)
    def high_bits(value: Value, answer_for: _AnswerFor) -> HighBits:
        op = value.producer
        if op and not op.statement.regions:
            return _refined(_of_result(value, op, narrowing, is_canonicalized, answer_for), value)
        if operation := operation_of(value):  # what a loop or a branch passes on
            return _met([answer_for(operand) for operand in operation.operands if operand])
        owner = value.owner
        return HighBits(Extension.ANY, doubt=owner.statement) if owner and is_kernel(owner.parsed) else _HARMLESS

    return high_bits


def _of_result(value: Value, op: Op, narrowing: Narrowing, is_canonicalized: bool, answer_for: _AnswerFor) -> HighBits:
    written = conversion_key_of(op.parsed)
    if written is None:
        return _HARMLESS
    key, values = use_of(op, written, is_canonicalized)
    if key != written and key.operands == key.results and values[0]:  # casts that undo each other
        return answer_for(values[0])
    behaviour = behaviours_under(key, narrowing).get(op.results.index(value))
    if behaviour is None:
        return _HARMLESS
    if key.name in _NARROWING and not any(behaviour.right.values()):
        return _of_cut(value, op, values[0], narrowing)
    resized = [values[position] for position in resized_operands(key, narrowing)]
    operands = [answer_for(operand) if operand and narrowing.widens(operand.type) else _HARMLESS for operand in resized]
    # An op that goes wrong is reported itself. Its result then counts as the worst that a right one can be.
    worst = common(behaviour.right.values())
    sure = behaviour.result_for([operand.sure for operand in operands]) or worst
    usual = behaviour.result_for([operand.usual for operand in operands]) or worst
    inherited = _met(operands[:1] if key.name == "arith.shli" else operands)
    if not _may_wrap(key):
        return HighBits(sure, usual, _met(operands).doubt)
    if inherited.sure not in sure:
        sure |= inherited.sure & _unwrapped(value, op)
    usual |= inherited.usual
    is_doubtful = inherited.sure not in sure
    return HighBits(sure, usual, _first([inherited.doubt, op.statement if is_doubtful else None]))


def _of_cut(value: Value, cast: Op, source: Value | None, narrowing: Narrowing) -> HighBits:
    """A cast that leaves the upper bits as its operand has them. They are in order if that fits the narrow type."""
    least, greatest = limits_of(integer_bits(scalar_of(value.type)) or 0)
    interval = range_of(source, cast) if source and not narrowing.widens(source.type) else None
    sure = Extension.ANY
    for extension, low, high in (Extension.SIGN, least, greatest), (Extension.ZERO, 0, greatest - least):
        if interval and interval.within(low, high) == interval:
            sure |= extension
    return HighBits(sure, Extension.BOTH, None if sure is Extension.BOTH else cast.statement)


def _may_wrap(key: ConversionKey) -> bool:
    return key.name in _WRAPPING or not _WRAPPING_KINDS.isdisjoint(key.words)


def _unwrapped(value: Value, op: Op) -> Extension:
    """In which readings, signed or unsigned, the result is known not to wrap."""
    promised = Extension(sum(_PROMISES.get(flag, 0) for flag in set(op.parsed.keywords("overflowFlags"))))
    is_bounded = range_of(value) != limits_of(integer_bits(scalar_of(value.type)) or 0)
    return promised | (Extension.SIGN if is_bounded else Extension.ANY)


def _refined(bits: HighBits, value: Value, at: Op | None = None) -> HighBits:
    """For a number that is never negative, the two extensions are the same."""
    if not {Extension.SIGN, Extension.ZERO} & {bits.sure, bits.usual}:
        return bits
    interval = range_of(value, at)
    if interval and interval.low < 0:
        return bits
    sure, usual = (Extension.BOTH if extension else extension for extension in (bits.sure, bits.usual))
    return HighBits(sure, usual, bits.doubt)


def _met(inputs: Sequence[HighBits]) -> HighBits:
    sure, usual = common(bits.sure for bits in inputs), common(bits.usual for bits in inputs)
    return HighBits(sure, usual, _first([bits.doubt for bits in inputs]))


def _first(statements: Sequence[Statement | None]) -> Statement | None:
    return min(filter(None, statements), key=order, default=None)
