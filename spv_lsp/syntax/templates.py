"""A statement's template: its text without what differs between otherwise equal statements.

Everything that follows from a template is worked out once, however many statements have it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

MASK, REGION_OPEN, REGION_CLOSE, CURSOR = "\ue000", "\ue001", "\ue002", "\ue003"

# For `bytes.translate`. Texts that it makes equal are cut at the same offsets, so that is worked out once.
ONE_FOR_EACH_DIGIT = bytes.maketrans(b"0123456789", b"1" * 10)

_NAME = r"%([0-9]++|[A-Za-z$._-][A-Za-z0-9_$.-]*+|)"
split_at_names = re.compile(_NAME).split
_names_and_quotes = re.compile(rf'"[^"\\\n]*+(?>(?:\\.[^"\\\n]*+)*)"?|//[^\n]*+|{_NAME}').finditer
before_comment = re.compile(r'(?>(?:[^"/]++|"(?>(?:[^"\\]++|\\.)*)"?|/(?!/))*)').match

# Digits that few checks depend on: of a scalar constant that is certain to fit its type, and of a location.
# Each pattern goes under the text that it starts with, which is far quicker to look for.
_FREE_DIGITS = [
    (start, re.compile(start + rest).sub)
    for start, rest in {
        "onstant": r'(?: |"\(\) <\{value = )'
        r"(?:(?:-(?!0))?[0-9]{1,9} : (?=s?i32|s?i64|index)|-?[0-9]+\.[-+0-9eE]* : (?=b?f))",
        "#loc": r"[0-9]+(?![\w$.<-])",
        '":': r"[0-9]+:[0-9]+",
    }.items()
]
_MASKING = [MASK if chr(code).isdigit() else chr(code) for code in range(128)]  # a table with gaps is slow


def without_names(text: str) -> tuple[str, tuple[str, ...]]:
    """Take the SSA names out, and leave alone each % in a string or a comment."""
    parts, names, done = [], [], 0
    for match in _names_and_quotes(text):
        if match[1] is not None:
            parts.append(text[done : match.start() + 1])
            names.append(match[1])
            done = match.end()
    return "".join(parts) + text[done:], tuple(names)


def masked(template: str) -> str:
    """Hide free digits, one character for one, so that offsets hold."""
    for start, substitute in _FREE_DIGITS:
        if start in template:
            template = substitute(lambda match: match[0].translate(_MASKING), template)
    return template


def joined(texts: Sequence[str]) -> str:
    """The text of an op that has regions, from its segments. The regions' braces become one token."""
    segments = [text if not index else REGION_CLOSE + text[1:] for index, text in enumerate(texts)]
    return "".join(segment[:-1] + REGION_OPEN if segment.endswith("{") else segment for segment in segments)
