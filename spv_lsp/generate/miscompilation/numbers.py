"""The edge values of each type, and their bits. Types are named as MLIR spells them."""

from __future__ import annotations

import math
import re
import struct
from functools import cache
from typing import NamedTuple, Self

from spv_lsp.miscompilation.table import Extension

# Vulkan need not keep a NaN, an infinity, a subnormal or the sign of a zero, so none is among these.
_FLOATS = (0, 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 2, -2, 3, -3, 0.75, -7.25, 100, -100, 200, 40960, 3e9, 2**-30,
           0.5 - 2**-25, 2**23 + 1)  # fmt: skip
_LARGE_INDEXES = {
    Extension.BOTH: (),
    Extension.SIGN: (-1, -2, -7, -100, -(2**31) + 1),
    Extension.ZERO: (3_000_000_000, 2**31, 2**32 - 1),
    Extension.ANY: (5_000_000_000, 2**32, 2**32 + 1, -3_000_000_001),
}
_PACKING = {"f16": "<e", "f32": "<f", "f64": "<d"}
_NOISE = 0x5A3C96E1  # bits with no pattern, also for the high ones of an integer that is not extended


class Integer(int):
    """An integer of some width, read as signed."""

    width: int

    def __new__(cls, value: int, width: int) -> Self:
        half = 1 << width - 1
        integer = super().__new__(cls, (value + half) % (2 * half) - half)
        integer.width = width
        return integer

    @property
    def unsigned(self) -> int:
        return self % (1 << self.width)


Number = Integer | float


class Element(NamedTuple):
    number: Number
    bits: int  # of the type that holds it after the conversion


class Shape(NamedTuple):
    scalar: str
    length: int = 1

    @staticmethod
    @cache
    def of(type_: str) -> Shape:
        """For a memref, that of an element."""
        match = re.search(r"(?:vector<(\d+)x)?(index|b?f\d+|i\d+)", type_)
        assert match, type_
        return Shape(match[2], int(match[1] or 1))

    def __str__(self) -> str:
        return self.scalar if self.length == 1 else f"vector<{self.length}x{self.scalar}>"


@cache
def width_of(scalar: str) -> int:
    return 64 if scalar == "index" else int(scalar.lstrip("bfi"))


def is_resized(scalar: str, holder: str) -> bool:
    """Whether this is an integer that is held in one of another width."""
    return scalar[0] == "i" and scalar != holder


@cache
def edge_values(scalar: str, holder: str, extension: Extension) -> tuple[Element, ...]:
    """Values of `scalar`, with their bits in `holder`."""
    width = width_of(scalar)
    if scalar[0] != "i":
        exact = (float(value) for value in _FLOATS if rounded(value, scalar) == value)
        return tuple(Element(value, bits_of(value, holder)) for value in exact)
    top = (1 << width - 1) - 1
    values = [0, 1, 2, 3, 7, 100, top // 2 + 1, top, _NOISE << 32 | _NOISE, -1, -2, -7, -100, -top, -top - 1]
    if scalar == "index":
        values = [0, 1, 2, 3, 7, 100, 2**31 - 1, *_LARGE_INDEXES[extension]]
    integers = dict.fromkeys(Integer(value, width) for value in values)
    if scalar in (holder, "index"):
        return tuple(Element(integer, bits_of(integer, holder)) for integer in integers)
    if extension is Extension.BOTH:
        return tuple(Element(integer, integer) for integer in integers if integer >= 0)
    return tuple(Element(integer, _extended(integer, extension, holder)) for integer in integers)


def _extended(integer: Integer, extension: Extension, holder: str) -> int:
    high_bits = {Extension.SIGN: integer >> integer.width, Extension.ZERO: 0, Extension.ANY: _NOISE * (2 * integer + 1)}
    return bits_of(high_bits[extension] << integer.width | integer.unsigned, holder)


def extension_of(bits: int, scalar: str, holder: str) -> Extension:
    integer = Integer(bits, width_of(scalar))
    by_sign = Extension.SIGN if bits == bits_of(integer, holder) else Extension.ANY
    return by_sign | (Extension.ZERO if bits == integer.unsigned else Extension.ANY)


def bits_of(number: float, scalar: str) -> int:
    if scalar[0] == "i":
        return int(number) % (1 << width_of(scalar))
    if scalar == "bf16":
        return bits_of(number, "f32") >> 16
    return int.from_bytes(struct.pack(_PACKING[scalar], float(number)), "little")


def number_of(bits: int, scalar: str) -> Number:
    if scalar[0] == "i":
        return Integer(bits, width_of(scalar))
    if scalar == "bf16":
        return number_of(bits << 16, "f32")
    return float(struct.unpack(_PACKING[scalar], bits.to_bytes(width_of(scalar) // 8, "little"))[0])


def rounded(number: float, scalar: str) -> Number:
    """The nearest value of a type; infinity if it has none."""
    try:
        return number_of(bits_of(number, scalar), scalar)
    except OverflowError:
        return math.inf
