"""What the ops of the source dialects mean. An integer is an `Integer`, and a result is cut to its type later.

A function raises ArithmeticError or ValueError where the result is undefined, or where Vulkan allows any error.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from spv_lsp.generate.miscompilation.numbers import Integer

Meaning = Callable[..., Any]


def _unsigned(function: Meaning) -> Meaning:
    return lambda *operands: function(*(operand.unsigned for operand in operands))


def _where(is_defined: Meaning, function: Meaning) -> Meaning:
    def meaning(*operands: Any) -> Any:
        if not is_defined(*operands):
            raise ValueError
        return function(*operands)

    return meaning


def _division(function: Meaning) -> Meaning:
    return _where(lambda dividend, divisor: (dividend, divisor) != (-(1 << dividend.width - 1), -1), function)


def _shift(function: Meaning) -> Meaning:
    return _where(lambda value, count: count.unsigned < value.width, function)


def _small(function: Meaning, limit: float = 3) -> Meaning:
    return _where(lambda *operands: all(abs(operand) <= limit for operand in operands), function)


def _quotient(dividend: Integer, divisor: Integer) -> int:
    return abs(dividend) // abs(divisor) * (1 if (dividend < 0) == (divisor < 0) else -1)


def _ceiling_quotient(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


_INTEGER_OPS: list[tuple[str, Meaning]] = [
    ("arith.addi index.add", operator.add),
    ("arith.subi index.sub", operator.sub),
    ("arith.muli index.mul", operator.mul),
    ("arith.andi index.and", operator.and_),
    ("arith.ori index.or", operator.or_),
    ("arith.xori index.xor", operator.xor),
    ("arith.maxsi index.maxs", max),
    ("arith.minsi index.mins", min),
    ("arith.maxui index.maxu", _unsigned(max)),
    ("arith.minui index.minu", _unsigned(min)),
    ("arith.divsi index.divs", _division(_quotient)),
    ("arith.divui index.divu", _unsigned(operator.floordiv)),
    ("arith.remsi index.rems", _division(lambda left, right: left - right * _quotient(left, right))),
    ("arith.remui index.remu", _unsigned(operator.mod)),
    ("arith.floordivsi index.floordivs", _division(operator.floordiv)),
    ("arith.ceildivsi index.ceildivs", _division(_ceiling_quotient)),
    ("arith.ceildivui index.ceildivu", _unsigned(_ceiling_quotient)),
    ("arith.shli index.shl", _shift(operator.lshift)),
    ("arith.shrsi index.shrs", _shift(operator.rshift)),
    ("arith.shrui index.shru", _shift(_unsigned(operator.rshift))),
    ("math.absi", abs),
    ("math.ctpop", _unsigned(int.bit_count)),
    ("math.ctlz", lambda value: value.width - value.unsigned.bit_length()),
    ("math.cttz", lambda value: (value & -value).bit_length() - 1 if value else value.width),
    ("arith.extsi arith.trunci arith.index_cast index.casts arith.sitofp", int),
    ("arith.extui arith.index_castui index.castu arith.uitofp", _unsigned(int)),
]
_FLOAT_OPS: list[tuple[str, Meaning]] = [
    ("arith.addf", operator.add),
    ("arith.subf", operator.sub),
    ("arith.mulf", operator.mul),
    ("arith.divf", operator.truediv),
    ("arith.remf", _where(lambda left, right: abs(left) < 64 * abs(right), math.fmod)),
    ("arith.negf", operator.neg),
    ("arith.maximumf arith.maxnumf arith.maxf", max),
    ("arith.minimumf arith.minnumf arith.minf", min),
    ("arith.extf arith.truncf", float),
    ("math.absf", abs),
    ("math.copysign", math.copysign),
    ("math.fma vector.fma", _small(lambda left, right, addend: left * right + addend)),
    ("math.round", lambda value: math.copysign(math.floor(abs(value) + 0.5), value)),
    ("math.roundeven", round),
    ("math.rsqrt", lambda value: 1 / math.sqrt(value)),
    ("math.powf", _small(math.pow)),
    ("math.atan2", _small(math.atan2)),
    ("math.exp2", _small(math.exp2)),
    ("math.isfinite", math.isfinite),
    ("math.isinf", math.isinf),
    ("math.isnan", math.isnan),
    *((f"math.{name}", getattr(math, name)) for name in ("floor", "ceil", "trunc", "sqrt", "log", "log2", "log10")),
    *(
        (f"math.{name}", _small(getattr(math, name)))
        for name in ("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh",
                     "exp", "expm1", "log1p", "erf")
    ),
]  # fmt: skip
_SCALAR_OPS = {op: meaning for ops, meaning in (*_INTEGER_OPS, *_FLOAT_OPS) for op in ops.split()}
_TWO_RESULTS: dict[str, tuple[Meaning, Meaning]] = {
    "arith.addui_extended": (operator.add, lambda left, right: left.unsigned + right.unsigned >> left.width),
    "arith.mulsi_extended": (operator.mul, lambda left, right: left * right >> left.width),
    "arith.mului_extended": (operator.mul, lambda left, right: left.unsigned * right.unsigned >> left.width),
}
_RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_INTEGER_PREDICATES = {
    **{name: _RELATIONS[name] for name in ("eq", "ne")},
    **{f"s{name}": relation for name, relation in _RELATIONS.items()},
    **{f"u{name}": _unsigned(relation) for name, relation in _RELATIONS.items()},
}
_FLOAT_PREDICATES = {
    **{order + name: relation for name, relation in _RELATIONS.items() for order in "ou"},
    **dict.fromkeys(("ord", "true"), lambda *_: True),
    **dict.fromkeys(("uno", "false"), lambda *_: False),
}
_KINDS = {"maxs": "maxsi", "mins": "minsi", "maxu": "maxui", "minu": "minui", "and": "andi", "or": "ori", "xor": "xori"}


def elementwise_meanings(op: str, word: str, result: str) -> tuple[Meaning, ...]:
    """One for each result; none for an op that we cannot judge. `word` is its predicate, `result` a scalar type."""
    if op in ("arith.cmpi", "index.cmp", "arith.cmpf"):
        return ((_FLOAT_PREDICATES if op == "arith.cmpf" else _INTEGER_PREDICATES)[word],)
    if op in ("arith.fptosi", "arith.fptoui"):
        count = 1 << int(result[1:])
        least = -count // 2 if op == "arith.fptosi" else 0
        return (_where(lambda value: least <= value <= least + count - 1, int),)
    return _TWO_RESULTS.get(op) or ((_SCALAR_OPS[op],) if op in _SCALAR_OPS and not word else ())


def combination(kind: str, scalar: str) -> Meaning:
    """How a reduction or an atomic op of some kind combines two numbers."""
    if kind == "assign":
        return lambda _, new: new
    name = kind + ("i" if scalar[0] == "i" else "f") if kind in ("add", "mul") else _KINDS.get(kind, kind)
    meaning = _SCALAR_OPS[f"arith.{name}"]
    if scalar[0] != "i":
        # The order of a reduction is open, so no step of it may round.
        return _where(lambda *operands: all(operand * 256 % 1 == 0 for operand in operands), _small(meaning, 100))
    return lambda left, right: Integer(meaning(left, right), left.width)
