"""The words for what the table shows, and the ways round it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from spv_lsp.miscompilation.table import Behaviour, Extension
from spv_lsp.model.conversion_key import ConversionKey
from spv_lsp.model.types import BOOL, scalar_of
from spv_lsp.semantics.constants import integer_bits, limits_of
from spv_lsp.semantics.evaluation import constant_of
from spv_lsp.semantics.ranges import range_of
from spv_lsp.semantics.view import Op
from spv_lsp.text.diagnostic import Severity


class Corner(NamedTuple):
    """An op that the table shows to be wrong, but only for some operands. The table cannot tell for which."""

    effect: str  # follows the op's name
    way_round: str
    severity_for: Callable[[Op], Severity | None]  # None where the code rules those operands out, or they are rare


def _of_remainder(op: Op) -> Severity | None:
    """The least i32 is too rare a dividend to speak of; the least byte is not."""
    bits, dividend = integer_bits(scalar_of(op.parsed.result)) or 64, range_of(op.operand("lhs"), op)
    if dividend is None or dividend.low > limits_of(bits)[0]:
        return None
    return Severity.WARNING if dividend.low == dividend.high else Severity.INFORMATION if bits <= 16 else None


def _of_power(op: Op) -> Severity | None:
    base, exponent = (constant_of(operand) if operand else None for operand in op.operands())
    is_excluded = (base is not None and 0 not in _numbers(base)) or (
        exponent is not None and min(_numbers(exponent)) > 0
    )
    return None if is_excluded else Severity.INFORMATION


def _numbers(constant: float | tuple[float, ...]) -> tuple[float, ...]:
    return constant if isinstance(constant, tuple) else (constant,)


def _of_truncation(op: Op) -> Severity | None:
    """More precision does no harm, unless the code widens the result again, and so is after the rounding itself."""
    is_widened = any(user.key == "arith.extf" for result in op.results for user, _ in result.users())
    return Severity.INFORMATION if is_widened else None


def _of_boolean_cast(op: Op) -> Severity | None:
    if scalar_of(op.parsed.result) is not BOOL:
        return Severity.WARNING
    index = range_of(op.operands()[0], op)
    return None if index is None or 0 <= index.low <= index.high <= 1 else Severity.INFORMATION


CORNERS = {
    "arith.index_cast": Corner(
        "takes an i1 for the number 0 or 1 once converted, not for a signed bit",
        "use arith.select or arith.cmpi",
        _of_boolean_cast,
    ),
    "arith.remsi": Corner("must not get the least number of its type", "extend the operands first", _of_remainder),
    "arith.truncf": Corner("does not round, since its result stays an f32", "", _of_truncation),
    "index.floordivs": Corner(
        "rounds the wrong way once converted",
        "use arith.floordivsi and run --arith-expand",
        lambda _: Severity.WARNING,
    ),
    "math.expm1": Corner(
        "becomes exp(x) - 1, so x must not be near 0", "use x itself there", lambda _: Severity.INFORMATION
    ),
    "math.log1p": Corner(
        "becomes log(1 + x), so x must not be near 0", "use x itself there", lambda _: Severity.INFORMATION
    ),
    "math.powf": Corner("must not get the base 0 with an exponent of 0 or less", "select that result", _of_power),
}


def example_of(behaviour: Behaviour, extensions: Sequence[Extension] | None = None) -> str:
    """Continues a message. Empty if the table has none for operands that are extended so."""
    for key, example in behaviour.examples.items():
        if extensions is None or all(map(Extension.__contains__, extensions, key)):
            return f": for {example.operands} it gives {example.computed} instead of {example.expected}"
    return ""


def extension_for(key: ConversionKey) -> str | None:
    """The op that extends the operands of a use, such that it means the same in i32. None if there is none."""
    name = key.name.removeprefix("arith.")
    if name == "cmpi":
        return "arith.extui" if "".join(key.words).startswith("u") else "arith.extsi"
    if name in ("uitofp", "shrui", "maxui", "minui"):
        return "arith.extui"
    return "arith.extsi" if name in ("sitofp", "shrsi", "maxsi", "minsi", "divsi", "remsi") else None


def way_round(key: ConversionKey) -> str:
    """For a use that reads the upper bits, and that cannot simply take extended operands."""
    if key.name in ("arith.extui", "arith.index_castui", "index.castu"):
        return "mask the result with arith.andi"
    if key.name in ("arith.extsi", "arith.index_cast", "index.casts"):
        return "shift the result up with arith.shli, and back with arith.shrsi"
    return "compute in i32"
