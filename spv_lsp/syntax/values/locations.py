"""Read the body of `loc(...)`."""

from __future__ import annotations

from spv_lsp.syntax.reader import Reader
from spv_lsp.syntax.tokens import TokenTree


def read_location(reader: Reader) -> None:
    item = reader.peek()
    if item.kind == "STRING":
        reader.string()
        if reader.accept(":"):
            _read_position(reader)
        elif child := reader.enter_optional("("):
            read_location(child)
            child.finish()
    elif item.kind == "ATTRIBUTE":
        _mark_alias(reader, reader.next())
    elif item.text == "callsite":
        reader.next()
        inner = reader.enter("(")
        read_location(inner)
        inner.expect("at")
        read_location(inner)
        inner.finish()
    elif item.text == "fused":
        reader.next()
        if reader.at("<"):
            reader.next()  # any attribute
        inner = reader.enter("[")
        for _ in inner.separated():
            read_location(inner)
    elif item.text == "unknown":
        reader.next()
    else:
        reader.fail('a location, such as "file":1:2 or unknown')


def _read_position(reader: Reader) -> None:
    """`line[:column [to [line]:column]]`. The digits may be masked."""
    reader.take("NUMBER", "a line number")
    if reader.accept(":"):
        reader.take("NUMBER", "a column number")
        if reader.accept("to"):
            if reader.at("NUMBER"):
                reader.next()
            reader.expect(":")
            reader.take("NUMBER", "a column number")


def _mark_alias(reader: Reader, item: TokenTree) -> None:
    if item.children is None and "." not in item.text:
        reader.mark("location", item.span, item.text)
