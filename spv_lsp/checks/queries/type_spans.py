"""Where the parts of a type are written in an op: a struct's members, their offsets, an array's stride."""

from __future__ import annotations

import re
from bisect import bisect_left

from spv_lsp.model.marks import Mark
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import StructType, Type, walk
from spv_lsp.text.span import Span

_offset = re.compile(r"\s*\[\s*(-?\d\w*)").match
_stride = re.compile(r"stride\s*=\s*(-?\w+)\s*>\Z").search


def span_of_type(op: ParsedOp, part: Type) -> Span:
    """Where a type is first written; if it lies in an alias, the alias's name."""
    marks = op.marked("type")
    found = next((mark for mark in marks if mark.subject is part), None)
    found = found or next((mark for mark in marks if is_alias(op, mark) and part in walk(mark.subject)), None)
    return found.span if found else op.span


def is_alias(op: ParsedOp, mark: Mark) -> bool:
    return bool(op.aliases) and op.template[mark.span.start : mark.span.end] in op.aliases


def member_spans(op: ParsedOp, struct: Span, marks: list[Mark]) -> list[Span]:
    """Those of the members' types in the text of a struct; none for an alias. `marks` are `types_in_order(op)`."""
    found, end = [], struct.start + 1
    while (index := bisect_left(marks, end, key=lambda mark: mark.span.start)) < len(marks):
        start, stop = marks[index].span
        if start >= struct.end:
            break
        if op.template[end:start].rstrip().endswith(("(", ",")):  # unlike the i32 of `[Location=0 : i32]`
            found.append(marks[index].span)
        end = stop
    return found


def types_in_order(op: ParsedOp) -> list[Mark]:
    return sorted(op.marked("type"), key=lambda mark: mark.span.start)


def span_of_member(op: ParsedOp, struct: StructType, index: int, note: str | None = None) -> Span:
    """A member's type or, where it is written, its "Offset" or another of its decorations."""
    whole = span_of_type(op, struct)
    members = member_spans(op, whole, types_in_order(op))
    if len(members) != len(struct.members):
        return whole
    span = members[index]
    if note == "Offset" and (offset := _offset(op.template, span.end)):
        return Span(*offset.span(1))
    end = members[index + 1].start if index + 1 < len(members) else whole.end
    words = (mark for mark in op.marked("keyword") if span.end <= mark.span.start < end)
    return next((mark.span for mark in words if mark.subject.name == note), span)


def stride_in(op: ParsedOp, array: Span) -> Span | None:
    """The number in `stride=4`."""
    found = _stride(op.template, max(array.start, array.end - 60), array.end)
    return Span(*found.span(1)) if found else None


def span_of_word(op: ParsedOp, culprit: Type, word: str | Type) -> Span:
    """Where a keyword or a type stands in the text of a type. Of several the last, as outer keywords come last."""
    whole = span_of_type(op, culprit)
    for mark in op.marks[::-1]:
        found = mark.subject.name if mark.kind == "keyword" else mark.subject if mark.kind == "type" else None
        if found == word and whole.start <= mark.span.start < whole.end:
            return mark.span
    return whole
