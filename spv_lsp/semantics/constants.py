"""The values of literals: `7 : i32`, `true`, `0.5 : f32`, `dense<[1, 2]> : vector<2xi32>`.

An integer is signed, whatever its spelling: `255 : i8` is -1. A bool is 0 or 1. A vector or an array is a flat tuple.
"""

from __future__ import annotations

import re
import struct
from math import copysign, inf, prod

from spv_lsp.ir.nodes import Statement
from spv_lsp.model.attributes import ArrayAttr, Attribute, DenseAttr, FloatAttr, IntegerAttr
from spv_lsp.model.types import INDEX, FloatType, IntegerType, Type, scalar_of, shape_of

Scalar = int | float
Constant = Scalar | tuple[Scalar, ...]

_INDEX_BITS = 64  # in MLIR's default data layout
_MOST_ELEMENTS = 1024
_FLOAT_FORMATS = {"f16": "<e", "f32": "<f", "f64": "<d", "bf16": "<f"}  # a bf16 is the upper half of an f32
_NUMBER = re.compile(r"true|false|-?(?:0x[0-9a-fA-F]+|[0-9]+(?:\.[0-9]*(?:[eE][-+]?[0-9]+)?)?)")
_DENSE_BODY = re.compile(r"dense\s*<([^>/]*)>")


def literal_of(op: Statement, attribute: Attribute | None) -> Constant | None:
    """The value of one of an op's attributes. None for a long list, and for a float that an alias stands for."""
    if isinstance(attribute, IntegerAttr):
        number, bits = op.integer(attribute), integer_bits(attribute.type)
        return number if number is None or bits is None else wrapped(number, bits)
    if attribute is None or attribute.alias:
        return None
    if isinstance(attribute, FloatAttr):
        written = _NUMBER.match(op.word(attribute.span))
        return _scalar(written[0], attribute.type) if written else None
    if isinstance(attribute, DenseAttr):
        return _dense(op.word(attribute.span), attribute.type)
    if isinstance(attribute, ArrayAttr) and len(attribute.elements) <= _MOST_ELEMENTS:
        return _all_scalars([literal_of(op, element) for element in attribute.elements])
    return None


def integer_bits(scalar: Type) -> int | None:
    """The width of an integer type or of `index`."""
    return scalar.width if isinstance(scalar, IntegerType) else _INDEX_BITS if scalar is INDEX else None


def limits_of(bits: int) -> tuple[int, int]:
    """The least and the greatest integer of a width."""
    return (0, bits) if bits <= 1 else (-(1 << bits - 1), (1 << bits - 1) - 1)


def wrapped(number: int, bits: int) -> int:
    if 0 <= number < 1 << bits >> 1:
        return number
    least, _ = limits_of(bits)
    return (number - least) % (1 << bits) + least


def _dense(text: str, of: Type) -> tuple[Scalar, ...] | None:
    body, element = _DENSE_BODY.match(text), scalar_of(of)
    count = prod(size or 0 for size in shape_of(of) or ())
    if body is None or count > _MOST_ELEMENTS:
        return None
    numbers = _NUMBER.findall(body[1])
    if '"' in body[1] and numbers:  # the bytes of the elements, the lowest first
        size, data = getattr(element, "width", 0) // 8, bytes.fromhex(numbers[0][2:])
        starts = range(0, len(data), size) if size else ()
        numbers = [f"0x{data[start : start + size][::-1].hex()}" for start in starts]
    elements = [_scalar(number, element) for number in numbers]
    return _all_scalars(elements * count if len(elements) == 1 else elements)


def _all_scalars(elements: list[Scalar | None] | list[Constant | None]) -> tuple[Scalar, ...] | None:
    scalars = tuple(element for element in elements if isinstance(element, int | float))
    return scalars if scalars and len(scalars) == len(elements) else None


def _scalar(text: str, of: Type) -> Scalar | None:
    if isinstance(of, FloatType):
        return _float(text, of.name) if of.name in _FLOAT_FORMATS else None
    bits = integer_bits(of)
    if text in ("true", "false"):
        return int(text == "true")
    return wrapped(int(text, 16 if "x" in text else 10), bits) if bits and "." not in text else None


def _float(text: str, name: str) -> float:
    """Rounded to what the type holds."""
    layout, is_half_of_f32 = _FLOAT_FORMATS[name], name == "bf16"
    if "x" in text:
        pattern = int(text, 16) << 16 * is_half_of_f32
    else:
        try:
            pattern = int.from_bytes(struct.pack(layout, float(text)), "little")
        except OverflowError:
            return copysign(inf, float(text))
        if is_half_of_f32:  # to the nearest, and in a tie to the even one
            pattern = (pattern + 0x7FFF + (pattern >> 16 & 1)) & 0xFFFF0000
    return float(struct.unpack(layout, pattern.to_bytes(struct.calcsize(layout), "little"))[0])
