"""The fix that lays a buffer out by the standard rules.

A type is spelt out at each op that uses it, so this edits every such place. That takes a walk of the whole text,
which is why it is made on request.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.checks.queries.layout_faults import Buffer, buffers_of
from spv_lsp.checks.queries.type_spans import is_alias, member_spans, stride_in, types_in_order
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.marks import Mark
from spv_lsp.model.types import (
    BOOL,
    ArrayType,
    Decoration,
    MatrixType,
    Member,
    PointerType,
    RuntimeArrayType,
    StructType,
    Type,
    walk,
)
from spv_lsp.targets.buffer_layout import (
    Rules,
    arrays_around,
    decoration_number,
    extents,
    innermost_first,
    is_decorated,
    matrix_line,
    place,
    rounded_up,
    standard_rules,
)
from spv_lsp.text.diagnostic import Diagnostic, Fix
from spv_lsp.text.source import TextEdit
from spv_lsp.text.span import Span

CODES = ("invalid-layout", "missing-layout")
_LARGEST_NUMBER = (1 << 31) - 1
_notes = re.compile(r"\s*\[([^\[\]]*)\]").match
_leading_offset = re.compile(r"\A\s*-?\d\w*").sub
_matrix_stride = re.compile(r"(MatrixStride\s*=\s*)\w+").sub


class _NoLayout(Exception):
    """No one layout is right, or it cannot be written without losing something of the text."""


def _fitting(written: int | None, least: int, alignment: int) -> int:
    """A number that is right stays, as the host may count on it."""
    number = written if written is not None and written >= least else least
    if rounded_up(number, alignment) > _LARGEST_NUMBER:
        raise _NoLayout
    return rounded_up(number, alignment)


def _with_strides(member: Member, rules: Rules, new: dict[Type, Type]) -> Member:
    arrays, inner = arrays_around(member.type)
    if isinstance(inner, MatrixType):
        stride = _fitting(decoration_number(member, "MatrixStride"), *matrix_line(inner, member, rules))
        kept = [one for one in member.decorations if one.name != "MatrixStride"]
        has_order = is_decorated(member, "RowMajor") or is_decorated(member, "ColMajor")
        added = [Decoration("ColMajor")] * (not has_order) + [Decoration("MatrixStride", str(stride))]
        if not has_order or stride != decoration_number(member, "MatrixStride"):
            member = member._replace(decorations=(*kept, *added))
    found = new.get(inner, inner)
    element = next(iter(extents(member._replace(type=found), rules)), None)
    if element is None or found is BOOL or is_decorated(member, "Offset"):
        raise _NoLayout
    size, alignment = element.size, max(element.alignment, rules.least_alignment)
    for array in reversed(arrays):
        stride = _fitting(array.stride, max(size, 1), alignment)
        size = (array.length - 1) * stride + size if isinstance(array, ArrayType) else 0
        found = replace(array, element=found, stride=stride)
        if new.setdefault(array, found) is not found:  # two members hold it, one by rows and one by columns
            raise _NoLayout
    return member._replace(type=found)


def _laid_out(buffer: Type, rules: Rules) -> dict[Type, Type]:
    """What each struct and array in a buffer becomes, if it changes."""
    new: dict[Type, Type] = {}
    for struct in (part for part in innermost_first(buffer) if isinstance(part, StructType)):
        members, end = [_with_strides(member, rules, new) for member in struct.members], 0
        by_offset = sorted(enumerate(members), key=lambda one: (one[1].type.kind == "rtarray", one[1].offset or 0))
        for index, member in by_offset:
            placement = place(member, end, rules)
            if placement is None:
                raise _NoLayout
            offset = _fitting(member.offset, end, placement.alignment)
            members[index], end = member._replace(offset=offset), offset + placement.reserved
        new[struct] = replace(struct, members=tuple(members))
    _with_strides(Member(buffer), rules, new)  # a pointer may also point to a bare array
    return {old: found for old, found in new.items() if found is not old}


def _rewritten_notes(text: str | None, old: Member, new: Member) -> str:
    """What stands in the brackets after a member."""
    if text is None or not text.strip():
        text = str(new.offset)
    else:
        text = f"{new.offset}, {text}" if old.offset is None else _leading_offset(str(new.offset), text)
    for decoration in (one for one in new.decorations if one not in old.decorations):
        if is_decorated(old, decoration.name):
            text = _matrix_stride(rf"\g<1>{decoration.value}", text)
        else:
            text += f", {decoration}"
    return text


def _edits_at(statement: Statement, mark: Mark, new: Type, marks: list[Mark]) -> Iterator[tuple[Span, str]]:
    """Those of a type's own numbers. The types inside it have marks of their own."""
    op, old = statement.parsed, mark.subject
    if isinstance(new, ArrayType | RuntimeArrayType) and new.stride != old.stride:
        written, end = stride_in(op, mark.span), mark.span.end - 1
        if (old.stride and not written) or not op.template.startswith(f"!{new.prefix}.", mark.span.start):
            raise _NoLayout
        yield (written, str(new.stride)) if written else (Span(end, end), f", stride={new.stride}")
    elif isinstance(new, StructType):
        spans = member_spans(op, mark.span, marks)
        if len(spans) != len(new.members):
            raise _NoLayout
        for span, before, after in zip(spans, old.members, new.members, strict=True):
            if before[1:] != after[1:]:
                notes = _notes(op.template, span.end)
                text = statement.word(Span(*notes.span(1))) if notes else None
                if "//" in (text or "") or (notes is None and any(before[1:])):
                    raise _NoLayout
                text = _rewritten_notes(text, before, after)
                yield (Span(*notes.span(1)), text) if notes else (Span(span.end, span.end), f" [{text}]")


class _Index(NamedTuple):
    """Each key has a part of a split file, and a struct or an array."""

    spellings: dict[tuple[object, Type], list[tuple[Statement, Mark]]]
    storage_classes: dict[tuple[object, Type], set[str]]  # of the pointers that lead to it
    buffers: dict[tuple[object, Type], set[Type]]  # of the variables that hold it


class LayoutFixer:
    """For the diagnostics of one version of a text."""

    def __init__(self, analysis: Analysis) -> None:
        self._document = analysis.document
        self._fixes: dict[tuple[object, Buffer], Fix | None] = {}

    @cached_property
    def _index(self) -> _Index:
        index, pointers = _Index({}, {}, {}), set()
        for statement in (one for one in self._document.statements() if one.live and one.whole is one):
            op, chunk = statement.parsed, statement.region.chunk
            for mark in op.marked("type"):
                if mark.subject.kind in ("struct", "array", "rtarray") and not is_alias(op, mark):
                    index.spellings.setdefault((chunk, mark.subject), []).append((statement, mark))
                elif isinstance(mark.subject, PointerType):
                    pointers.add((chunk, mark.subject))
            for buffer in buffers_of(op) if op.key == "GlobalVariable" else ():
                for part in walk(buffer.type):
                    index.buffers.setdefault((chunk, part), set()).add(buffer.type)
        for chunk, pointer in pointers:
            for part in innermost_first(pointer.element):
                index.storage_classes.setdefault((chunk, part), set()).add(pointer.storage_class)
        return index

    def fixes(self, diagnostic: Diagnostic) -> list[Fix]:
        located = self._document.locate(diagnostic.range.start) if diagnostic.code in CODES else None
        if located is None:
            return []
        chunk = located[0].region.chunk
        for buffer in buffers_of(located[0].parsed):
            if (chunk, buffer) not in self._fixes:
                try:
                    self._fixes[chunk, buffer] = self._fix(chunk, buffer)
                except _NoLayout:
                    self._fixes[chunk, buffer] = None
            if fix := self._fixes[chunk, buffer]:
                return [fix]
        return []

    def _fix(self, chunk: object, buffer: Buffer) -> Fix | None:
        rules, edits = standard_rules(buffer.storage_class), []
        ordered: dict[Statement, list[Mark]] = {}
        for old, new in _laid_out(buffer.type, rules).items():
            if self._is_shared((chunk, old), buffer):
                return None
            for statement, mark in self._index.spellings.get((chunk, old), ()):
                if statement not in ordered:
                    ordered[statement] = types_in_order(statement.parsed)
                found = _edits_at(statement, mark, new, ordered[statement])
                edits += [TextEdit(statement.range(span), text) for span, text in found]
        title = f"Lay the buffer out by the {rules.name} rules"
        return Fix(title, tuple(sorted(set(edits), key=lambda edit: edit.range)), preferred=True) if edits else None

    def _is_shared(self, key: tuple[object, Type], buffer: Buffer) -> bool:
        """Other memory has the same type, and may be right as it is."""
        is_in_other_class = self._index.storage_classes.get(key, set()) - {buffer.storage_class}
        is_address = buffer.storage_class == "PhysicalStorageBuffer"  # which another buffer may hold
        return bool(is_in_other_class or (not is_address and self._index.buffers.get(key, set()) - {buffer.type}))
