"""A stretch of one statement."""

from typing import NamedTuple


class Span(NamedTuple):
    """Offsets into a statement's template. `Statement.range` turns them into a place in the text."""

    start: int
    end: int
