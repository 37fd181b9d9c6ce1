"""Find the parsed op and the names of a text that was just seen, or that differs from such a one only in digits.

After `%12 = spirv.Constant 4096 : i32` the text `%57 = spirv.Constant 1024 : i32` needs no regular expression. Its
names stand at the same offsets, and it has the same template if the digits that are neither in a name nor masked are
the same: here, the 32.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import NamedTuple

from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.syntax.templates import MASK, ONE_FOR_EACH_DIGIT

Known = tuple[ParsedOp, Sequence[str]]  # with the text's SSA names

_MOST_TEXTS = 6000
_TEXTS_OF_A_TEMPLATE = 10  # on average, at the least, in a dump
_LONGEST_TEXT = 2000
_SIGHTINGS_BEFORE_A_PATTERN = 3  # one takes as long to make as it saves in ten texts
_MOST_PATTERNS = 6
# The first digit of a negative constant decides whether it is masked.
_fixed_digits = re.compile(rf"[0-9](?:[^{MASK}]*[0-9])?|(?<=-){MASK}").finditer


class _Pattern(NamedTuple):
    fixed_of: Callable[[str], object]
    fixed: object
    names_of: Callable[[str], Sequence[str]]
    parsed: ParsedOp


class KnownTexts(dict[str, Known]):
    """Looking up a text that it does not know calls `read`."""

    def __init__(self, read: Callable[[str], Known]) -> None:
        self._read = read
        self._room = _MOST_TEXTS
        self._is_dump = False  # patterns pay only where thousands of texts differ
        self._patterns: dict[bytes, list[_Pattern]] = {}
        self._sightings: dict[bytes, int] = {}

    def __missing__(self, text: str) -> Known:
        if len(text) > _LONGEST_TEXT:
            return self._read(text)
        if len(self) > self._room:
            self._make_room()
        if not self._is_dump:
            known = self[text] = self._read(text)
            return known
        digitless = text.encode("utf-8", "surrogatepass").translate(ONE_FOR_EACH_DIGIT)
        for fixed_of, fixed, names_of, parsed in self._patterns.get(digitless, ()):
            if fixed_of(text) == fixed:
                known = parsed, names_of(text)
                if not (parsed.locations or parsed.value):  # with a location, no two lines of a dump are equal
                    self[text] = known
                return known
        known = self[text] = self._read(text)
        sightings = self._sightings[digitless] = self._sightings.get(digitless, 0) + 1
        if 0 <= sightings - _SIGHTINGS_BEFORE_A_PATTERN < _MOST_PATTERNS:
            self._patterns.setdefault(digitless, []).append(_pattern(text, *known))
        return known

    def _make_room(self) -> None:
        """Shaders have many templates, and repeat their texts. A dump has few, and numbers its values."""
        self._is_dump = self._is_dump or len({parsed for parsed, _ in self.values()}) * _TEXTS_OF_A_TEMPLATE < len(self)
        if self._is_dump:
            self.clear()
        self._room = len(self) + _MOST_TEXTS if self._is_dump else 2 * len(self)


def _pattern(text: str, parsed: ParsedOp, names: Sequence[str]) -> _Pattern:
    template, slices, grown = parsed.template, [], 0
    for offset, name in zip(parsed.name_offsets, names, strict=False):
        start = offset + grown + 1
        slices.append(slice(start, start + len(name)))
        template, grown = template[:start] + MASK * len(name) + template[start:], grown + len(name)
    if len(slices) < len(names):  # it could not be read, so only the very same text is like it
        return _Pattern(str, text, lambda _: names, parsed)
    fixed_of = itemgetter(*[slice(*digits.span()) for digits in _fixed_digits(template)] or [slice(0)])
    return _Pattern(fixed_of, fixed_of(text), _getter(slices), parsed)


def _getter(slices: list[slice]) -> Callable[[str], Sequence[str]]:
    if len(slices) == 1:
        only = slices[0]
        return lambda text: (text[only],)
    return itemgetter(*slices) if slices else lambda _: ()
