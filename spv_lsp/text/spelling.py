"""Guess which name was meant, and word lists of names."""

from __future__ import annotations

import re
import string
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches
from heapq import nsmallest

_NAME_CHARACTERS = string.ascii_letters + string.digits + "_"
_MOST_TO_RANK = 600
_MOST_TO_COMPARE = 20  # difflib is slow, so it sees only the names with the most similar letters
_LONGEST_NAME = 100
_version = re.compile(r"([a-z]+[0-9]\.)([0-9]+)").fullmatch


def closest(word: str, names: Collection[str]) -> str | None:
    """The name that `word` most likely misspells. The cost does not grow with a large dict or set of names."""
    if not word or len(word) > _LONGEST_NAME:
        return None
    small = len(names) <= _MOST_TO_RANK
    folded = {name.lower(): name for name in sorted(names) if name != word} if small else {}
    if word.lower() in folded:
        return folded[word.lower()]
    if version := _version(word):  # all versions are one slip apart, so take the nearest
        minors = {
            int(found[2]): name for name in folded.values() if (found := _version(name)) and found[1] == version[1]
        }
        if minors:
            return minors[min(minors, key=lambda minor: abs(minor - int(version[2])))]
    if len(word) > 2:  # any two shorter names are one slip apart
        for variant in _one_slip_away(word):
            if variant != word and variant in names:
                return variant
    letters = set(word.lower())
    likeliest = nsmallest(_MOST_TO_COMPARE, folded, key=lambda name: len(letters.symmetric_difference(name)))
    near = get_close_matches(word.lower(), likeliest, n=1, cutoff=0.72)
    if near:
        return folded[near[0]]
    extended = [name for lower, name in folded.items() if len(word) > 3 and word.lower() in lower]
    # Khronos's headers put the enum's name first: CapabilityShader.
    endings = [name for name in folded.values() if len(name) > 3 and name[0].isupper() and word.endswith(name)]
    return min(extended, key=len, default=None) or max(endings, key=len, default=None)


def is_one_slip(word: str, name: str) -> bool:
    """Whether two names differ by one letter that is swapped with the next, lost, added or replaced."""
    return word != name and abs(len(word) - len(name)) < 2 and name in _one_slip_away(word)


def _one_slip_away(word: str) -> Iterator[str]:
    cuts = [(word[:index], word[index:]) for index in range(len(word), -1, -1)]
    yield from (left + right[1] + right[0] + right[2:] for left, right in cuts if len(right) > 1)
    yield from (left + right[1:] for left, right in cuts if right)
    yield from (left + new + right for left, right in cuts for new in _NAME_CHARACTERS)
    yield from (left + new + right[1:] for left, right in cuts if right for new in _NAME_CHARACTERS)


def did_you_mean(name: str | None) -> str:
    """The ending of a message that offers `name`."""
    return f"; did you mean '{name}'?" if name else ""


def listing(words: Iterable[object], conjunction: str = "or") -> str:
    """'a', 'a or b', 'a, b or c'."""
    texts: Sequence[str] = [str(word) for word in words]
    return f" {conjunction} ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def counted(number: int, noun: str) -> str:
    """'1 operand', '2 operands'."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def shortened(text: str, limit: int = 60) -> str:
    """Text from the file, made fit for one line of a message."""
    line = " ".join(text[: 4 * limit].split())
    return line if len(line) <= limit else f"{line[: limit - 3]}..."
