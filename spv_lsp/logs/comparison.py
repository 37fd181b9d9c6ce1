"""Compare two printings of one op, leaving out what differs only because the printer numbers values afresh.

    %0 = load %arg0                              %0 = load %arg0
    %1 = addf %0, %0       is one line less than
    %2 = mulf %0, %0                             %1 = mulf %0, %0

Lines are matched without their names. Where two match, the names that they define are taken for the same, and the old
text is written with the new names. Whatever still differs has really changed.
"""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import filterfalse
from operator import attrgetter
from typing import NamedTuple

_split_at_names = re.compile(r"([%^][\w$.-]+)").split
# An attribute or a type that is printed in place can lose its name, which it keeps in an alias. So can `func.return`.
_without_optional_names = re.compile(r"[#!][\w.]+(?=<)|(?<![\w.])(?:builtin|func)\.").sub
_op_name = re.compile(r"[^A-Za-z]*+(?:\w++\.)*(\w+)").match
_MOST_MATCHED = 4000  # lines that differ, since matching them can take quadratic time. More are matched in pieces.


class Comparison(NamedTuple):
    before: Sequence[str]  # with the names of `after`
    after: Sequence[str]
    added: int
    removed: int


class _Line(NamedTuple):
    shape: str  # without its names
    names: list[str]
    results: int  # how many of the names stand before its ` = `
    depth: int


def compare(before: Sequence[str], after: Sequence[str]) -> Comparison:
    if before == after:
        return Comparison(before, after, 0, 0)
    old_lines, new_lines = list(map(_read, before)), list(map(_read, after))
    partners = dict(_matches([line.shape for line in old_lines], [line.shape for line in new_lines]))
    kin = partners | _kin(old_lines, new_lines, partners)
    names = _Names({name for line in new_lines for name in line.names})
    rewritten, unchanged = [], 0
    for index, line in enumerate(old_lines):
        partner = partners.get(index)
        renamed = names.translate(line, new_lines[kin[index]].names if index in kin else [])
        if partner is not None and renamed == new_lines[partner].names:
            rewritten.append(after[partner])
            unchanged += 1
        else:
            parts = _split_at_names(before[index])
            parts[1::2] = renamed
            rewritten.append("".join(parts))
    return Comparison(rewritten, after, len(after) - unchanged, len(before) - unchanged)


def _read(text: str) -> _Line:
    parts = _split_at_names(text)
    code = text.lstrip()
    results = code.partition(" = ")[0].count("%") if code.startswith("%") else 0
    depth = len(text) - len(code) + code.startswith("^")  # a label is printed outside its block
    return _Line(_without_optional_names("", "%".join(parts[::2])), parts[1::2], results, depth)


def _matches(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """The indices of the lines that are in both."""
    shorter = min(len(old), len(new))
    head = next((index for index in range(shorter) if old[index] != new[index]), shorter)
    tail = next((index for index in range(shorter - head) if old[-1 - index] != new[-1 - index]), shorter - head)
    yield from zip(range(head), range(head), strict=True)
    yield from zip(range(len(old) - tail, len(old)), range(len(new) - tail, len(new)), strict=True)
    old_at, new_at = head, head
    old_end, new_end = len(old) - tail, len(new) - tail
    while old_at < old_end and new_at < new_end:
        old_stop, new_stop = min(old_at + _MOST_MATCHED, old_end), min(new_at + _MOST_MATCHED, new_end)
        for old_start, new_start, size in SequenceMatcher(
            None, old[old_at:old_stop], new[new_at:new_stop]
        ).get_matching_blocks():
            yield from ((old_at + old_start + row, new_at + new_start + row) for row in range(size))
        old_at, new_at = old_stop, new_stop


def _kin(old: list[_Line], new: list[_Line], partners: dict[int, int]) -> dict[int, int]:
    """Pair the other lines, so that their users stay equal: one that has moved, or an op with other details."""
    pairs: dict[int, int] = {}
    for kind_of in (attrgetter("shape"), _op_of):
        taken = {*partners.values(), *pairs.values()}
        waiting: defaultdict[object, deque[int]] = defaultdict(deque)
        for index in filterfalse(taken.__contains__, range(len(new))):
            waiting[kind_of(new[index])].append(index)
        for index, line in enumerate(old):
            if index not in partners and index not in pairs and (alike := waiting[kind_of(line)]):
                pairs[index] = alike.popleft()
    return pairs


def _op_of(line: _Line) -> tuple[int, str]:
    """Without its dialect, since `util.func` carries on from `func.func`."""
    name = _op_name(line.shape)
    return line.results, name[1] if name else ""


class _Names:
    """The new name of each old one that is in scope. A name that is not in scope is being defined."""

    def __init__(self, taken: set[str]) -> None:
        self._taken = taken
        self._new: dict[str, str] = {}
        self._scopes: list[tuple[int, str]] = []  # each name with the depth that it lives at, the deepest last

    def translate(self, line: _Line, kin_names: list[str]) -> list[str]:
        while line.shape.strip() and self._scopes and self._scopes[-1][0] > line.depth + 1:
            del self._new[self._scopes.pop()[1]]
        for index, name in enumerate(line.names):
            if name not in self._new:
                lives_on = kin_names and (index < line.results or len(kin_names) == len(line.names))
                own = f"{name}_old" if name in self._taken else name
                self._new[name] = kin_names[index] if lives_on else own
                is_argument = index >= line.results and line.shape.rstrip().endswith("{")
                self._scopes.append((line.depth + 2 * is_argument, name))
        return [self._new[name] for name in line.names]
