"""What each stretch of a template is, for hover, for colours and for placing problems.

The parser notes marks as plain tuples, and those inside a type that it has read before not at all. Few statements
are ever asked for theirs.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from spv_lsp.model.attributes import EnumAttr, IntegerAttr, Keyword
from spv_lsp.text.span import Span

MarkKind = Literal[
    "type", "attribute", "keyword", "key", "literal", "symbol", "symbol-definition", "alias", "alias-definition",
    "location", "element",
]  # fmt: skip

# A kind, two offsets and a subject. The kind "borrowed" stands for the notes on an earlier spelling of a type: they are
# its subject, and its first offset is how much later this spelling starts.
MarkNote = tuple[MarkKind | Literal["borrowed"], int, int, Any]

INSIDE_TYPES = frozenset({"type", "keyword", "literal", "attribute", "borrowed"})


class Mark(NamedTuple):
    """A stretch of the template and what it is. Inner marks come before those around them.

    The subject of a "type" is a Type, of an "attribute" an Attribute, of a "keyword" a Keyword, and of an "element"
    the element of the op's format that matched there. For the rest it is the name or word. A "location" is the use of
    an alias inside `loc(...)`; its digits may be masked, so read it with `Statement.word`.
    """

    kind: MarkKind
    span: Span
    subject: Any


def can_be_borrowed(notes: list[MarkNote]) -> bool:
    kinds = {note[0] for note in notes}
    attributes = [type(note[3]) for note in notes if note[0] == "attribute"] if "attribute" in kinds else ()
    return kinds <= INSIDE_TYPES and {IntegerAttr, EnumAttr}.issuperset(attributes)


def marks_of(notes: Iterable[MarkNote], shift: int = 0) -> Iterator[Mark]:
    for kind, start, end, subject in notes:
        if kind == "borrowed":
            yield from marks_of(subject, shift + start)
        else:
            yield Mark(kind, Span(start + shift, end + shift), _moved(subject, shift) if shift else subject)


def types_in(notes: Iterable[MarkNote], shift: int = 0) -> list[tuple[int, int, Any]]:
    """The marks of types alone, each as its two offsets and the type."""
    found = []
    for kind, start, end, subject in notes:
        if kind == "type":
            found.append((start + shift, end + shift, subject))
        elif kind == "borrowed":
            found += types_in(subject, shift + start)
    return found


def _moved(subject: Any, shift: int) -> Any:
    if not isinstance(subject, Keyword | IntegerAttr | EnumAttr):
        return subject
    span = Span(subject.span.start + shift, subject.span.end + shift)
    if isinstance(subject, EnumAttr):
        return replace(subject, span=span, keywords=tuple(_moved(keyword, shift) for keyword in subject.keywords))
    return Keyword(subject.enum, subject.name, span) if isinstance(subject, Keyword) else replace(subject, span=span)
