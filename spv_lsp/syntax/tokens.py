"""Parse a template into a tree of items, with lark."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from spv_lsp.syntax.tables import load_parser
from spv_lsp.text.span import Span, new_span

if TYPE_CHECKING:
    from lark import Lark, Token

MAX_NESTING = 1000
CLOSING = {"(": ")", "[": "]", "{": "}", "<": ">"}
_CLOSED_BY = {
    "OPEN_PAREN": "CLOSE_PAREN",
    "OPEN_SQUARE": "CLOSE_SQUARE",
    "OPEN_BRACE": "CLOSE_BRACE",
    "OPEN_ANGLE": "CLOSE_ANGLE",
    "OPEN_TYPE": "CLOSE_ANGLE",
    "OPEN_ATTRIBUTE": "CLOSE_ANGLE",
}
_CLOSERS = frozenset(_CLOSED_BY.values())


class TokenTree:
    """A token, or brackets and what they hold.

    `kind` is the grammar's terminal (VALUE, WORD, TYPE, ...), or the opening bracket of a group. A dialect type or
    attribute has its name as `text` and its body as `children`.
    """

    __slots__ = ("children", "closed", "end", "kind", "start", "text")

    def __init__(
        self,
        kind: str,
        text: str,
        start: int,
        end: int,
        children: Sequence[TokenTree] | None = None,
        closed: bool = True,
    ) -> None:
        self.kind = kind
        self.text = text
        self.start = start
        self.end = end
        self.children = children
        self.closed = closed

    @property
    def span(self) -> Span:
        return new_span((self.start, self.end))

    @property
    def head(self) -> Span:
        """The name or the opening bracket alone."""
        return new_span((self.start, self.start + len(self.text)))


class TooDeep(Exception):
    def __init__(self, offset: int) -> None:
        self.span = Span(offset, offset + 1)


def parse(template: str) -> list[TokenTree]:
    items: Any = parser().parse(template)
    return list(items)


def walk(items: Sequence[TokenTree]) -> Iterator[TokenTree]:
    """Every item in the order of the text."""
    pending = list(reversed(items))
    while pending:
        item = pending.pop()
        yield item
        if item.children:
            pending.extend(reversed(item.children))


def moved(items: Sequence[TokenTree], offset: int) -> Sequence[TokenTree]:
    """Shift items that nothing else holds, as if their text started at an offset."""
    for item in walk(items) if offset else ():
        item.start += offset
        item.end += offset
    return items


@cache
def parser() -> Lark:
    return load_parser(postlex=_Balancer(), transformer=_Builder())


class _Balancer:
    """Supply missing closing brackets as empty tokens, and turn surplus ones into junk."""

    always_accept = ()

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        awaited: list[str] = []
        last = None
        for token in stream:
            kind = token.type
            if kind in _CLOSED_BY:
                awaited.append(_CLOSED_BY[kind])
                if len(awaited) > MAX_NESTING:
                    raise TooDeep(token.start_pos or 0)
            elif kind in _CLOSERS:
                # Only the innermost bracket can take a `>`, which is also an operator.
                if last is not None and kind in (awaited[-1:] if kind == "CLOSE_ANGLE" else awaited):
                    while (inner := awaited.pop()) != kind:
                        yield _missing(inner, last)
                else:
                    token.type = "JUNK"
            last = token
            yield token
        while awaited and last is not None:
            yield _missing(awaited.pop(), last)


def _missing(kind: str, after: Token) -> Token:
    return type(after)(kind, "", after.end_pos, end_pos=after.end_pos)


class _Builder:
    """Called by the parser at each reduction, so depth costs no recursion."""

    def statement(self, children: list[Any]) -> list[TokenTree]:
        return [c if type(c) is TokenTree else TokenTree(c.type, c.value, c.start_pos, c.end_pos) for c in children]

    def group(self, children: list[Any]) -> TokenTree:
        return self._bracketed(children[0].value, children[0].value, children)

    def dialect_type(self, children: list[Any]) -> TokenTree:
        return self._bracketed("TYPE", children[0].value[:-1], children)

    def dialect_attribute(self, children: list[Any]) -> TokenTree:
        return self._bracketed("ATTRIBUTE", children[0].value[:-1], children)

    def _bracketed(self, kind: str, text: str, children: list[Any]) -> TokenTree:
        first, last = children[0], children[-1]
        return TokenTree(kind, text, first.start_pos, last.end_pos, self.statement(children[1:-1]), bool(last.value))
