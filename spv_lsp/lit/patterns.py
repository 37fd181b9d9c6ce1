"""Reads the pattern of a FileCheck directive: plain text, `{{regexes}}` and `[[VARIABLES]]`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from spv_lsp.text.span import Span

NAME = r"\$?[A-Za-z_][A-Za-z0-9_]*"
_MOST_FAULTS = 5  # of one line; each unclosed bracket is searched to its end

_next_block = re.compile(r"\{\{|\[\[(?!\[)").search  # of `[[[X]]]`, the first bracket is plain text
_brackets = re.compile(r"\\.|[\[\]]").finditer
_string_block = re.compile(rf"({NAME})(:.*)?|@LINE(?:[+-]\d+)?").fullmatch
_defined_name = re.compile(rf"({NAME}):").match
_number_format = re.compile(r"#\s*(?:%[^,]*,)?").match
_names_in_expression = re.compile(rf"(?<![\w@$])((?>{NAME}))(?!\s*\()(\s*:)?").finditer


class Variable(NamedTuple):
    """One mention of a variable."""

    name: str
    span: Span  # columns of its line
    defines: bool


class PatternFault(NamedTuple):
    span: Span
    message: str


class Pattern(NamedTuple):
    span: Span
    blocks: tuple[Span, ...] = ()  # all that is not plain text, with its brackets
    variables: tuple[Variable, ...] = ()
    fault: PatternFault | None = None  # FileCheck refuses the whole file for it

    def plain_parts(self) -> Iterator[Span]:
        start = self.span.start
        for block in self.blocks:
            yield Span(start, block.start)
            start = block.end
        yield Span(start, self.span.end)


def read_pattern(line: str, span: Span) -> Pattern:
    """It reads on after a fault, so that the variables that follow stay defined."""
    blocks, variables, faults = [], list[Variable](), []
    column = span.start
    while opening := _next_block(line, column, span.end):
        start, inside = opening.span()
        is_regex = opening[0] == "{{"
        close = line.find("}}", inside, span.end) if is_regex else _end_of_variable(line, inside, span.end)
        if close < 0:
            faults.append(PatternFault(Span(start, inside), _unclosed(opening[0])))
            blocks.append(Span(start, inside))
            if not is_regex and (name := _defined_name(line, inside)):
                variables.append(Variable(name[1], Span(*name.span(1)), defines=True))
            column = inside
            if len(faults) < _MOST_FAULTS:
                continue
            break
        column = close + 2
        blocks.append(Span(start, column))
        if is_regex:
            continue
        if number_format := _number_format(line, inside, close):
            names = _names_in_expression(line, number_format.end(), close)
            variables += [Variable(name[1], Span(*name.span(1)), bool(name[2])) for name in names]
        elif not (block := _string_block(line, inside, close)):
            message = r"expected [[NAME]] or [[NAME:regex]]; to match the text '[[', write {{\[\[}}"
            faults.append(PatternFault(blocks[-1], message))
        elif block[1]:
            variables.append(Variable(block[1], Span(*block.span(1)), bool(block[2])))
    return Pattern(span, tuple(blocks), tuple(variables), faults[0] if faults else None)


def _end_of_variable(line: str, start: int, end: int) -> int:
    """The column of the closing `]]`, or -1. A regex inside may have brackets of its own: `[[X:[0-9]]]`."""
    depth = 0
    for bracket in _brackets(line, start, end):
        if bracket[0] == "]" and not depth:
            return bracket.start() if line.startswith("]]", bracket.start()) else -1
        depth += {"[": 1, "]": -1}.get(bracket[0], 0)
    return -1


def _unclosed(opening: str) -> str:
    closing, escaped = ("}}", r"{{\{\{}}") if opening == "{{" else ("]]", r"{{\[\[}}")
    return f"this '{opening}' has no matching '{closing}'; to match the text itself, write {escaped}"
