"""Show the result types that the text leaves out, such as the i1 of a comparison."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.ide.support.placing import statements_on
from spv_lsp.ide.support.source_types import with_source_types
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import UNKNOWN, Type, walk
from spv_lsp.text.source import Position
from spv_lsp.text.span import Span

_brackets = re.compile(r'"(?:[^"\\\n]|\\.)*"|//.*|->|(?P<open>[\[{<])|(?P<close>[\]}>])').finditer
_result_count = re.compile(r"(?:\s*:\s*\d+)?").match


class Hint(NamedTuple):
    position: Position  # behind the result's name
    type: str


def inlay_hints(analysis: Analysis, first: int, last: int) -> Iterator[Hint]:
    """For the lines from `first` to `last`."""
    for statement in statements_on(analysis.document, first, last):
        parsed = statement.parsed
        hints = parsed.memo.get(inlay_hints)
        if hints is None:
            hints = parsed.memo[inlay_hints] = tuple(_hints(with_source_types(statement)))
        for span, text in hints:
            position = statement.range(span).end
            if first <= position.line <= last:
                yield Hint(position, text)


def _hints(parsed: ParsedOp) -> Iterator[tuple[Span, str]]:
    if not parsed.results or not parsed.complete or not parsed.bindings:
        return
    written = _written(parsed)
    for binding in parsed.bindings:
        known = all(part is not UNKNOWN for each in binding.types for part in walk(each))
        if binding.region is None and known and not written.issuperset(binding.types):
            count = _result_count(parsed.template, binding.span.end)
            yield Span(binding.span.start, count.end() if count else 0), ", ".join(map(str, binding.types))


def _written(parsed: ParsedOp) -> set[Type]:
    """The types that stand on their own: not the i32 of `vector<4xi32>`, nor that of the index `[0 : i32]`."""
    written: set[Type] = set()
    brackets = _brackets(parsed.template)
    depth, bracket = 0, next(brackets, None)
    for mark in sorted(parsed.marked("type"), key=lambda mark: mark.span):
        while bracket and bracket.start() < mark.span.start:
            depth += bool(bracket["open"]) - bool(bracket["close"])
            bracket = next(brackets, None)
        if not depth:
            written.add(mark.subject)
    return written
