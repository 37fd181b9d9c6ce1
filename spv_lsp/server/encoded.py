"""JSON that is written already, so that the unchanged parts of a long answer need not be written after each edit."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

import attrs

encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_split_at_lines = re.compile(r'\{"line":(\d+)').split  # in a string, these quotes would be escaped


@attrs.define
class Encoded:
    """One may stand anywhere in a result or in params, and is sent as it is."""

    text: str


def encoded_list(items: Iterable[str]) -> Encoded:
    return Encoded(f"[{','.join(items)}]")


def moved(text: str, lines: int) -> str:
    """JSON with all its positions moved down by some lines."""
    parts = _split_at_lines(text)
    parts[1::2] = [f'{{"line":{int(line) + lines}' for line in parts[1::2]]
    return "".join(parts)
