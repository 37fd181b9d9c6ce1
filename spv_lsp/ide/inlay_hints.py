"""Show the result types that the text leaves out, such as the i1 of a comparison."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from spv_lsp.checks.analysis import Analysis
from spv_lsp.ide.placing import statements_on
from spv_lsp.syntax.form import Form
from spv_lsp.syntax.items import Span
from spv_lsp.syntax.types import UNKNOWN, Type, walk
from spv_lsp.text.source import Position

_brackets = re.compile(r'"(?:[^"\\\n]|\\.)*"|//.*|->|(?P<open>[\[{<])|(?P<close>[\]}>])').finditer
_result_count = re.compile(r"(?:\s*:\s*\d+)?").match


class Hint(NamedTuple):
    position: Position  # behind the result's name
    type: str


def inlay_hints(analysis: Analysis, first: int, last: int) -> Iterator[Hint]:
    """For the lines from `first` to `last`."""
    for statement in statements_on(analysis.document, first, last):
        form = statement.form
        hints = form.memo.get(inlay_hints)
        if hints is None:
            hints = form.memo[inlay_hints] = tuple(_hints(form))
        for span, text in hints:
            position = statement.range(span).end
            if first <= position.line <= last:
                yield Hint(position, text)


def _hints(form: Form) -> Iterator[tuple[Span, str]]:
    if not form.results or not form.complete or not form.bindings:
        return
    written = _written(form)
    for binding in form.bindings:
        known = all(part is not UNKNOWN for each in binding.types for part in walk(each))
        if binding.region is None and known and not written.issuperset(binding.types):
            count = _result_count(form.shape, binding.span.end)
            yield Span(binding.span.start, count.end() if count else 0), ", ".join(map(str, binding.types))


def _written(form: Form) -> set[Type]:
    """The types that stand on their own: not the i32 of `vector<4xi32>`, nor that of the index `[0 : i32]`."""
    written: set[Type] = set()
    brackets = _brackets(form.shape)
    depth, bracket = 0, next(brackets, None)
    for mark in sorted(form.marked("type"), key=lambda mark: mark.span):
        while bracket and bracket.start() < mark.span.start:
            depth += bool(bracket["open"]) - bool(bracket["close"])
            bracket = next(brackets, None)
        if not depth:
            written.add(mark.subject)
    return written
