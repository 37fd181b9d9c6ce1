"""A stretch of one statement."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple


class Span(NamedTuple):
    """Offsets into a statement's template. `Statement.range` turns them into a place in the text."""

    start: int
    end: int


# From a pair, in half the time of `Span(start, end)`, for the parser.
new_span: Callable[[tuple[int, int]], Span] = partial(tuple.__new__, Span)
