"""Which line of the source each line of the compiler's output comes from, by MLIR's locations."""

from __future__ import annotations

import re
from typing import NamedTuple

from spv_lsp.syntax.locations import replace_locations
from spv_lsp.text.source import Position, split_lines

# The compiler reads the source from standard input. Up to release 21 it counts from the start of each chunk.
_place = re.compile(r'(?:within split at <stdin>:(\d+) offset |<stdin>)"?:(\d+):(\d+)').search


class Mapped(NamedTuple):
    lines: list[str]  # without their locations and their line ends
    origins: list[Position | None]


def without_own_locations(source: str) -> str:
    """An op keeps its location through the passes, but we want its place in this text. No column moves."""
    lines = split_lines(source)
    return "".join(line if line.startswith("#") else replace_locations(line, _blanks) for line in lines)


def origin_in(text: str) -> Position | None:
    """Of the first location in a text, or of a message."""
    if place := _place(text):
        return Position(max(int(place[1] or 1) + int(place[2]) - 2, 0), max(int(place[3]) - 1, 0))
    return None


def mapped(output: str) -> Mapped:
    """Of what --mlir-print-debuginfo and --mlir-print-local-scope print. An op's location follows its last brace."""
    lines: list[str] = []
    origins: list[Position | None] = []
    openers: dict[int, int] = {}  # by indentation, the line that opens the op's first region
    for line in output.splitlines():
        code = line.lstrip()
        indent = len(line) - len(code)
        ends_in_location = line.endswith(")") and " loc(" in line
        origins.append(origin_in(line.rpartition(" loc(")[2]) if ends_in_location else None)
        if code.startswith("}") and not code.endswith("{") and indent in openers:
            origins[openers.pop(indent)] = origins[-1]
        elif code.endswith("{"):
            openers.setdefault(indent, len(lines))
        lines.append(replace_locations(line))
    return Mapped(lines, origins)


def _blanks(location: str) -> str:
    return " " * len(location)
