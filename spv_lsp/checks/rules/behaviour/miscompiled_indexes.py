"""An index that does not fit the 32 bits that the conversion gives it, and an op to which the lost bits matter."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from spv_lsp.checks.api import Context, Op, ParsedOp, Problem, Related, Statement, Value, context_rule, shortened
from spv_lsp.checks.codes.miscompilation import MISCOMPILED
from spv_lsp.checks.queries.miscompilation import Converted, first_problem
from spv_lsp.miscompilation.lookup import behaviours_under, resized_operands
from spv_lsp.miscompilation.table import Extension
from spv_lsp.miscompilation.uses import use_of
from spv_lsp.model.types import INDEX, scalar_of
from spv_lsp.semantics.effects import effect_of
from spv_lsp.semantics.ranges import Interval, range_of

_LARGE = 1 << 16  # a product of two smaller numbers fits
_LIMIT = 1 << 31
_MOST_FOLLOWED = 64


def _gives_an_index(op: ParsedOp) -> bool:
    return op.bound_for_spirv and op.result is INDEX


@context_rule("arith.constant", "index.constant", "arith.shli", "index.shl", emits=[MISCOMPILED], when=_gives_an_index)
def miscompiled_index(op: Statement, context: Context) -> Iterator[Problem]:
    """It starts from the ops that bring large numbers in, so that all other indexes cost nothing."""
    start = Op(op, context).result
    literal = start.literal if start else None
    if start is None or (isinstance(literal, int) and abs(literal) < _LARGE):
        return
    pending: list[tuple[Value, Value | None]] = [(start, None)]  # each with the first before it that does not fit
    for value, cut in pending:  # which grows meanwhile
        interval = range_of(value)
        if interval is None or _distance_from_zero(interval) < _LARGE or len(pending) > _MOST_FOLLOWED:
            continue
        cut = None if Extension.SIGN in _extension_of(value) else cut or value
        for user, _ in value.users():
            for problem in first_problem(user, partial(_problem_of, value, cut)) if cut else ():
                yield problem
                return
            if (result := user.result) and result.type is INDEX and not user.statement.regions:
                pending.append((result, cut))


def _distance_from_zero(interval: Interval) -> int:
    return max(interval.low, -interval.high)


def _extension_of(index: Value | None) -> Extension:
    """The best that it can have, so that whatever it lacks, it is sure to lack."""
    interval = range_of(index)
    if interval is None:
        return Extension.BOTH
    signed = Extension.ANY if interval.within(-_LIMIT, _LIMIT - 1).is_empty else Extension.SIGN
    return signed | (Extension.ANY if interval.within(0, 2 * _LIMIT - 1).is_empty else Extension.ZERO)


def _problem_of(index: Value, cut: Value, converted: Converted) -> Problem | None:
    interval = range_of(cut)
    if converted.route.index_bits == 64 or interval is None or not _misreads(converted, index):
        return None
    number = interval.low if interval.low > 0 else interval.high
    held = (number + _LIMIT) % (2 * _LIMIT) - _LIMIT
    what = (
        f"{number}" if interval.low == interval.high else f"{shortened(cut.name or '')}, which is {number} or beyond,"
    )
    effect = f"becomes {held}" if interval.low == interval.high else "wraps"
    message = (
        f"the conversion cuts index to 32 bits, so {what} {effect} for the {converted.op.key} that reads it; "
        "compute in i64, or convert with use-64bit-index"
    )
    note = Related(converted.op.statement, None, "this reads it")
    return MISCOMPILED.at(None, message, at=cut.statement, related=(note,), duplicate_key=cut.statement)


def _misreads(converted: Converted, index: Value) -> bool:
    op = converted.op
    if effect_of(op.parsed) and op.parsed.can_have("indices"):  # an access chain takes its indices as signed
        return index in op.operands("indices")
    key, operands = use_of(op, converted.key, converted.route.folds)
    resized = [operands[position] for position in resized_operands(key, converted.narrowing)]
    if index not in resized or not all(operand and scalar_of(operand.type) is INDEX for operand in resized):
        return False
    extensions = list(map(_extension_of, resized))
    behaviour = behaviours_under(key, converted.narrowing).get(0)
    return behaviour is not None and bool(behaviour.right) and behaviour.result_for(extensions) is None
