"""Whether numbers and dense literals fit their types."""

from __future__ import annotations

import re
from math import prod
from typing import NamedTuple

from spv_lsp.model.types import BOOL, INDEX, UNKNOWN, FloatType, IntegerType, OpaqueType, Type, scalar_of, shape_of
from spv_lsp.syntax.reader import integer_value
from spv_lsp.syntax.templates import MASK
from spv_lsp.text.diagnostic import Slip
from spv_lsp.text.spelling import counted, shortened

_is_number = re.compile(r"-?(?:0x[0-9a-fA-F]+|[0-9]+(?:\.[0-9]*(?:[eE][-+]?[0-9]+)?)?)").fullmatch
_is_hex = re.compile(r'"0x(?>(?:[0-9a-fA-F]{2})*)"').fullmatch
# `\C3\A9`, `\n`, or bytes of a file that is not UTF-8, such as a Latin-1 `é`.
_ESCAPE = re.compile(r"(?P<bytes>(?:\\[0-9a-fA-F]{2})+)|\\(?P<letter>.)|(?P<undecoded>[\udc80-\udcff]+)")
_ELEMENT = re.compile(r"[^\s,\[\]]+")
_COMMENT = re.compile(r"//[^\n]*")


class Misfit(NamedTuple):
    message: str
    slip: Slip | None = None


def number_fault(text: str, of: Type) -> Misfit | None:
    """Why a number cannot have this type."""
    if of is UNKNOWN or MASK in text:
        return None
    shown = shortened(text, 30)
    if isinstance(of, FloatType):
        if "x" in text:
            bits = integer_value(text) or 0
            return None if 0 <= bits < 1 << of.width else Misfit(f"{shown} is not a bit pattern of {of}")
        return (
            None
            if "." in text
            else Misfit(f"a value of type {of} needs a decimal point: write {shown}.0", Slip.INTEGER_FOR_FLOAT)
        )
    if "." in text:
        return Misfit(f"{shown} is a float, but its type is {of}", Slip.FLOAT_FOR_INTEGER)
    if not isinstance(of, IntegerType) and of is not INDEX:
        return Misfit(f"{shown} is an integer, but its type is {of}")
    if text.startswith("-") and integer_value(text) == 0:
        return Misfit(f"an integer has no negative zero, so write {shown[1:]}")
    width, sign = (of.width, of.sign) if isinstance(of, IntegerType) else (64, "si")
    value, half = integer_value(text), (1 << width) >> 1
    low, high = 0 if sign == "ui" else -half, half if sign == "si" else 1 << width
    return None if value is None or low <= value < high else Misfit(f"{shown} does not fit in {of}")


def dense_fault(body: str, of: Type) -> Misfit | None:
    """Why `dense<body>` cannot have this type. The cost is linear, and nearly all of it in the regex engine."""
    shape, element = shape_of(of), scalar_of(of)
    if of is UNKNOWN or (isinstance(element, OpaqueType) and element is not INDEX):
        return None
    if shape is None or None in shape:
        return Misfit(f"a dense value needs a vector or tensor type of known shape, not {of}")
    sizes = [size or 0 for size in shape]
    if '"' in body:
        return _hex_fault(body.strip(), element, prod(sizes)) if body.lstrip().startswith('"') else None
    body = _COMMENT.sub("", body)
    layout = "".join(_ELEMENT.sub("e", body).split())
    count = layout.count("e")
    if layout != "e" and count != prod(sizes):
        return Misfit(f"{of} has {counted(prod(sizes), 'element')}, but the value has {count}")
    if layout != "e" and count and layout != _layout(sizes):
        return Misfit(f"the value's brackets and commas do not match the shape of {of}")
    for text in dict.fromkeys(match[0] for match in _ELEMENT.finditer(body)):
        if text in ("true", "false"):
            if element is not BOOL:
                return Misfit(f"{text} is a bool, but the elements are {element}")
        elif not _is_number(text):
            return Misfit(f"'{shortened(text, 30)}' is not a number")
        elif fault := number_fault(text, element):
            return fault
    return None


def _hex_fault(text: str, element: Type, count: int) -> Misfit | None:
    """A string holds the bytes of all elements, or of one that stands for all."""
    if not isinstance(element, IntegerType | FloatType):
        return None
    if not _is_hex(text):
        return Misfit('a dense value in a string is "0x" and two hexadecimal digits for each byte')
    size, given = (element.width + 7) // 8, len(text) // 2 - 2
    if element.width % 8 or given in (size, size * count):  # how bits are packed differs between releases
        return None
    return Misfit(
        f"{counted(count, 'element')} of {element} take {counted(size * count, 'byte')}, but the value has {given}"
    )


def string_fault(text: str) -> str | None:
    escapes = _ESCAPE.finditer(text) if "\\" in text else ()
    unknown = next((escape[0] for escape in escapes if (escape["letter"] or "n") not in 'nt"\\'), None)
    return unknown and f'unknown escape {unknown}; a string knows \\n, \\t, \\", \\\\ and two hexadecimal digits'


def unescaped(name: str) -> str:
    """A symbol's name without its quotes, so that every spelling of one name is equal."""
    return string_value(name[1:-1]) if name.startswith('"') else name


def string_value(body: str, errors: str = "backslashreplace") -> str:
    """What the text between a string's quotes stands for. `errors` says how to show bytes that are not UTF-8.

    MLIR prints each byte outside ASCII as two hexadecimal digits, so `caf\\C3\\A9` is `café`.
    """

    def value(escape: re.Match[str]) -> str:
        if escape["bytes"]:
            return bytes.fromhex(escape["bytes"].replace("\\", "")).decode(errors=errors)
        if escape["undecoded"]:
            return escape["undecoded"].encode(errors="surrogateescape").decode(errors=errors)
        return {"n": "\n", "t": "\t"}.get(escape["letter"], escape["letter"])

    return _ESCAPE.sub(value, body)


def is_splat(body: str) -> bool:
    elements = _ELEMENT.finditer(body)
    first = next(elements, None)
    return first is not None and all(other[0] == first[0] for other in elements)


def _layout(sizes: list[int]) -> str:
    layout = "e"
    for size in reversed(sizes):
        layout = f"[{','.join([layout] * size)}]"
    return layout
