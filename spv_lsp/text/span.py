"""A stretch of one statement."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

_Named = TypeVar("_Named", bound=tuple[Any, ...])


class Span(NamedTuple):
    """Offsets into a statement's template. `Statement.range` turns them into a place in the text."""

    start: int
    end: int


def quick_constructor(named_tuple: type[_Named]) -> Callable[[tuple[Any, ...]], _Named]:
    """For hot loops. It takes a tuple of all the fields, and needs half the time of calling the class."""
    return partial(tuple.__new__, named_tuple)


new_span = quick_constructor(Span)
