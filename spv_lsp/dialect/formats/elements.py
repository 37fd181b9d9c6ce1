"""An op's format as a tree of elements.

The format "$base `[` $indices `]` (`exact` $isExact^)? attr-dict" is the elements

    Variable("base"),
    Bracketed("[", (Variable("indices"),)),
    Optional((Literal("exact"), Variable("isExact"))),
    Directive("attr-dict")
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Literal:
    text: str


@dataclass(frozen=True, eq=False)
class Variable:
    """An operand, attribute, successor or region."""

    name: str


@dataclass(frozen=True, eq=False)
class Directive:
    """`type($x)`, `attr-dict`, `operands`, or `custom<Name>(...)` with `Name` as its name."""

    name: str
    arguments: tuple[str, ...] = ()  # the variables, without their $


@dataclass(frozen=True, eq=False)
class Bracketed:
    bracket: str
    elements: tuple[Element, ...]


@dataclass(frozen=True, eq=False)
class Optional:
    """Present if its first element is. If it is absent, `otherwise` stands in its place."""

    elements: tuple[Element, ...]
    otherwise: tuple[Element, ...] = ()
    is_unordered: bool = False  # a clause of an `oilist`: neighbours of this kind may stand in any order


Element = Literal | Variable | Directive | Bracketed | Optional


def flattened(elements: tuple[Element, ...]) -> Iterator[Element]:
    for element in elements:
        yield element
        if isinstance(element, Bracketed | Optional):
            yield from flattened(element.elements)
        if isinstance(element, Optional):
            yield from flattened(element.otherwise)
