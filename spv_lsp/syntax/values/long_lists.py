"""Read the start of a very long list of constants, which the lexer hands over as one token."""

from __future__ import annotations

import re

from spv_lsp.model.attributes import Attribute
from spv_lsp.model.parsed_op import ParseError
from spv_lsp.model.types import Type
from spv_lsp.syntax.reader import Reader, integer_value
from spv_lsp.syntax.tokens import moved, parse
from spv_lsp.syntax.values import attributes as read_attributes
from spv_lsp.syntax.values.literals import dense_fault, number_fault
from spv_lsp.text.span import Span

_ELEMENT = re.compile(r"(dense<[^>]*>|[^ ]+) : ([^,]+), ")


def read_long_list(reader: Reader) -> list[Attribute]:
    """Only the first element of each type, and the first with a fault, are read in full. Others share the former."""
    run = reader.next()
    elements: list[Attribute] = []
    firsts: dict[tuple[bool, str], Attribute] = {}
    for match in _ELEMENT.finditer(run.text):
        literal, written = match.groups()
        is_dense = literal.endswith(">")
        element = firsts.get((is_dense, written))
        of = getattr(element, "type", None)
        if not element or (of and (dense_fault(literal[6:-1], of) if is_dense else number_fault(literal, of))):
            span = Span(run.start + match.start(), run.start + match.end(2))
            items = moved(parse(reader.text(span)), span.start)
            element = firsts[is_dense, written] = read_attributes.read_attribute(Reader(reader.reading, items))
        elements.append(element)
        if reader.parsed.errors:
            break
    return elements


def read_numbers(reader: Reader, of: Type) -> list[int]:
    """A value that is no integer counts as 0."""
    run = reader.next()
    numbers = run.text.split(", ")[:-1]
    for number in dict.fromkeys(numbers):
        if fault := number_fault(number, of):
            start = run.start + f" {run.text}".index(f" {number},")
            reader.report(
                ParseError("invalid-literal", fault.message, Span(start, start + len(number)), slip=fault.slip)
            )
            break
    return [integer_value(number) or 0 for number in numbers]
