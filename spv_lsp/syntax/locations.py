"""Take the `loc(...)` out of a line as MLIR prints it, without parsing the line."""

from __future__ import annotations

import re
from collections.abc import Callable

_tokens = re.compile(r'"(?>(?:[^"\\\n]++|\\.)*)"?| loc\(|[()]').finditer


def replace_locations(line: str, replacement: Callable[[str], str] = lambda _: "") -> str:
    """Each with the blank before it. One that is not closed on this line stays."""
    if " loc(" not in line:
        return line
    pieces, done, start, depth = [], 0, 0, 0
    for token in _tokens(line):
        if token[0] == " loc(" and not depth:
            start, depth = token.start(), 1
        elif depth and token[0][-1] in "()" and token[0][0] != '"':
            depth += -1 if token[0] == ")" else 1
            if not depth:
                pieces += [line[done:start], replacement(line[start : token.end()])]
                done = token.end()
    return "".join(pieces) + line[done:]
