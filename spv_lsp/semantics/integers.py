"""Arithmetic on integers of a fixed width, under one name for the ops of all dialects that compute the same.

Numbers are signed, and a bool is 0 or 1, as in `constants.py`. A name that ends in "u", or a comparison that starts
with it, reads its operands as unsigned.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

from spv_lsp.semantics.constants import limits_of, wrapped


class Arithmetic(NamedTuple):
    compute: Callable[..., int]
    keys: str  # of the ops
    reads: str = ""  # "signed" or "unsigned", where that matters


def _quotient(dividend: int, divisor: int) -> int:
    """Rounded towards zero."""
    return -(-dividend // divisor) if (dividend < 0) != (divisor < 0) else dividend // divisor


def _ceiling(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


ARITHMETIC = {
    "add": Arithmetic(operator.add, "IAdd arith.addi index.add"),
    "sub": Arithmetic(operator.sub, "ISub arith.subi index.sub"),
    "mul": Arithmetic(operator.mul, "IMul arith.muli index.mul"),
    "neg": Arithmetic(operator.neg, "SNegate"),
    "abs": Arithmetic(abs, "GL.SAbs CL.s_abs math.absi", "signed"),
    "divs": Arithmetic(_quotient, "SDiv arith.divsi index.divs", "signed"),
    "divu": Arithmetic(operator.floordiv, "UDiv arith.divui index.divu", "unsigned"),
    "floordivs": Arithmetic(operator.floordiv, "arith.floordivsi index.floordivs", "signed"),
    "ceildivs": Arithmetic(_ceiling, "arith.ceildivsi index.ceildivs", "signed"),
    "ceildivu": Arithmetic(_ceiling, "arith.ceildivui index.ceildivu", "unsigned"),
    "rems": Arithmetic(lambda a, b: a - b * _quotient(a, b), "SRem arith.remsi index.rems", "signed"),
    "remu": Arithmetic(operator.mod, "UMod arith.remui index.remu", "unsigned"),
    "mods": Arithmetic(operator.mod, "SMod", "signed"),
    "and": Arithmetic(operator.and_, "BitwiseAnd LogicalAnd arith.andi index.and"),
    "or": Arithmetic(operator.or_, "BitwiseOr LogicalOr arith.ori index.or"),
    "xor": Arithmetic(operator.xor, "BitwiseXor arith.xori index.xor"),
    "not": Arithmetic(operator.invert, "Not LogicalNot"),
    "shl": Arithmetic(operator.lshift, "ShiftLeftLogical arith.shli index.shl"),
    "shrs": Arithmetic(operator.rshift, "ShiftRightArithmetic arith.shrsi index.shrs", "signed"),
    "shru": Arithmetic(operator.rshift, "ShiftRightLogical arith.shrui index.shru", "unsigned"),
    "mins": Arithmetic(min, "GL.SMin CL.s_min arith.minsi index.mins", "signed"),
    "minu": Arithmetic(min, "GL.UMin CL.u_min arith.minui index.minu", "unsigned"),
    "maxs": Arithmetic(max, "GL.SMax CL.s_max arith.maxsi index.maxs", "signed"),
    "maxu": Arithmetic(max, "GL.UMax CL.u_max arith.maxui index.maxu", "unsigned"),
    "clamps": Arithmetic(lambda x, low, high: min(max(x, low), high), "GL.SClamp", "signed"),
    "clampu": Arithmetic(lambda x, low, high: min(max(x, low), high), "GL.UClamp", "unsigned"),
    # Casts, to a narrower type too.
    "exts": Arithmetic(int, "SConvert arith.extsi arith.trunci arith.index_cast index.casts", "signed"),
    "extu": Arithmetic(int, "UConvert Bitcast arith.extui arith.index_castui index.castu", "unsigned"),
    "select": Arithmetic(lambda condition, a, b: a if condition else b, "Select arith.select"),
    "eq": Arithmetic(operator.eq, "IEqual LogicalEqual"),
    "ne": Arithmetic(operator.ne, "INotEqual LogicalNotEqual"),
    "slt": Arithmetic(operator.lt, "SLessThan", "signed"),
    "sle": Arithmetic(operator.le, "SLessThanEqual", "signed"),
    "sgt": Arithmetic(operator.gt, "SGreaterThan", "signed"),
    "sge": Arithmetic(operator.ge, "SGreaterThanEqual", "signed"),
    "ult": Arithmetic(operator.lt, "ULessThan", "unsigned"),
    "ule": Arithmetic(operator.le, "ULessThanEqual", "unsigned"),
    "ugt": Arithmetic(operator.gt, "UGreaterThan", "unsigned"),
    "uge": Arithmetic(operator.ge, "UGreaterThanEqual", "unsigned"),
}
# By an op's key. An op under "compare" has the name as its predicate.
NAMES = {key: name for name, arithmetic in ARITHMETIC.items() for key in arithmetic.keys.split()}
NAMES |= {"arith.cmpi": "compare", "index.cmp": "compare"}
# Each comparison with the one that holds when it does not, and the one that holds with the operands swapped.
COMPARISONS = {
    "eq": ("ne", "eq"), "ne": ("eq", "ne"),
    "slt": ("sge", "sgt"), "sle": ("sgt", "sge"), "sgt": ("sle", "slt"), "sge": ("slt", "sle"),
    "ult": ("uge", "ugt"), "ule": ("ugt", "uge"), "ugt": ("ule", "ult"), "uge": ("ult", "ule"),
}  # fmt: skip
SHIFTS = ("shl", "shrs", "shru")


def computed(name: str, columns: Sequence[Sequence[int]], operand_bits: int, bits: int) -> list[int] | None:
    """The results for many sets of operands at once, such as one set for each thread. A column holds one operand.

    None if any result is undefined, as after a division by zero.
    """
    compute, _, reads = ARITHMETIC[name]
    if name in SHIFTS and not 0 <= min(columns[1]) <= max(columns[1]) < bits:
        return None
    if reads == "unsigned":
        modulus = 1 << operand_bits
        columns = [column if min(column) >= 0 else [number % modulus for number in column] for column in columns]
    elif reads == "signed" and operand_bits == 1:
        columns = [[-number for number in column] for column in columns]
    try:
        results = list(map(compute, *columns))
    except ZeroDivisionError:
        return None
    least, greatest = limits_of(bits)
    if name in COMPARISONS or (least <= min(results) and max(results) <= greatest):
        return results
    return [wrapped(number, bits) for number in results]
