"""The fixes that give a buffer its layout.

To add the offsets and strides that are missing is safe, if they fit between the written ones. To change a written one
is not: the host has its own copy of that number, and a device with scalarBlockLayout may take it as it is.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from spv_lsp.analysis import Analysis
from spv_lsp.checks.queries.layout_faults import Buffer, LayoutProblem, buffers_of, first_fault
from spv_lsp.checks.queries.type_spans import is_alias, member_spans, stride_in, types_in_order
from spv_lsp.fixes.kept_comments import without_comments
from spv_lsp.fixes.type_flow import TypeFlow, types_of
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.marks import Mark
from spv_lsp.model.parsed_op import Role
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
from spv_lsp.targets.target import module_of, target_scope_of
from spv_lsp.text.diagnostic import Fix
from spv_lsp.text.source import TextEdit
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import counted, listing

_LARGEST_NUMBER = (1 << 31) - 1
_notes = re.compile(r"\s*\[([^\[\]]*)\]").match
_leading_offset = re.compile(r"\A\s*-?\d\w*").sub
_matrix_stride = re.compile(r"(MatrixStride\s*=\s*)\w+").sub


class _NoLayout(Exception):
    """No one layout is right, or it cannot be written without losing something of the text."""


# A variable with its buffer. Memory that is reached by address has no declaration, so its module stands in.
_Owned = tuple[Statement | None, Buffer]


class LayoutFixer:
    """For the diagnostics of one version of a text."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._fixes: dict[tuple[_Owned, bool], Fix | None] = {}  # also by whether written numbers may move

    def fixes(self, statement: Statement, problem: LayoutProblem) -> list[Fix]:
        """The safe one if there is one, and else the one that moves what is written."""
        owned = _owned(statement, problem.buffer)
        fix = self._fix(owned, may_move=False) or self._fix(owned, may_move=True)
        return [fix] if fix else []

    def _fix(self, owned: _Owned, may_move: bool) -> Fix | None:
        """Buffers that are joined get one answer, which is worked out once."""
        if (owned, may_move) not in self._fixes:
            joined = {owned: None}
            try:
                fix, sharers = self._joint_fix(joined, may_move), list(joined)
            except _NoLayout:  # a joined buffer of another type may still have a fix that reaches less far
                fix, sharers = None, [other for other in joined if other[1] == owned[1]]
            self._fixes.update({(sharer, may_move): fix for sharer in sharers})
        return self._fixes[owned, may_move]

    @cached_property
    def _flow(self) -> TypeFlow:
        return TypeFlow(self._analysis.document)

    @cached_property
    def _reported(self) -> dict[_Owned, list[Statement]]:
        """The buffers whose layout has a diagnostic, each with the statements that bring it in."""
        origins = (diagnostic.origin for diagnostic in self._analysis.diagnostics() if diagnostic.origin)
        shown = {_owned(op, problem.buffer) for op, problem, _ in origins if isinstance(problem, LayoutProblem)}
        reported: dict[_Owned, list[Statement]] = {}
        for op, problem in self._analysis.checker.problems():
            if isinstance(problem, LayoutProblem) and (owned := _owned(op, problem.buffer)) in shown:
                reported.setdefault(owned, []).append(op)
        return reported

    def _joint_fix(self, joined: dict[_Owned, None], may_move: bool) -> Fix:
        """For some buffers, and for those that must change with them, say for an alias. It adds those to `joined`."""
        layouts: dict[_Owned, _Layout] = {}
        changes: dict[Type, Type] = {}
        pending = list(joined)
        while pending:
            for owned in pending:
                if owned not in self._reported:  # it may be right as it is
                    raise _NoLayout
                layouts[owned] = _Layout(owned[1], may_move)
                if any(changes.setdefault(old, new) is not new for old, new in layouts[owned].changes.items()):
                    raise _NoLayout
            starts = (statement for owned in layouts for statement in self._reported[owned])
            statements = self._flow.joined_to(starts, changes.keys())
            met = dict.fromkeys(_owned(op, buffer) for op in statements for buffer in buffers_of(op.parsed))
            pending = [owned for owned in met if owned not in layouts and _holds(owned[1].type, changes)]
            joined.update(dict.fromkeys(pending))
        if not changes or _reaches_other_memory(statements, layouts, changes):
            raise _NoLayout
        edits = sorted({edit for statement in statements for edit in _edits_of(statement, changes)})
        return Fix(_title(list(layouts.values())), tuple(edits), preferred=True, safe=not may_move)


def _owned(statement: Statement, buffer: Buffer) -> _Owned:
    return statement if statement.parsed.key == "GlobalVariable" else _module_of(statement), buffer


def _module_of(statement: Statement) -> Statement | None:
    return module_of(target_scope_of(statement))


def _holds(memory: Type, changes: Mapping[Type, Type]) -> bool:
    return any(part in changes for part in innermost_first(memory))


def _reaches_other_memory(
    statements: list[Statement], layouts: Mapping[_Owned, _Layout], changes: Mapping[Type, Type]
) -> bool:
    """That of another module or storage class, where the layout could be wrong, or any layout forbidden."""
    modules = {owner and _module_of(owner) for owner, _ in layouts}
    if any(op.parsed.role is not Role.ALIAS and _module_of(op) not in modules for op in statements):
        return True
    storage_classes = {buffer.storage_class for _, buffer in layouts}
    types = {part for op in statements for written in types_of(op.parsed) for part in walk(written)}
    others = (part for part in types if isinstance(part, PointerType) and part.storage_class not in storage_classes)
    if any(_holds(pointer.element, changes) for pointer in others):
        return True
    # A type that one buffer must change may be right in another that is joined to it.
    kept = (set(innermost_first(buffer.type)) - layout.changes.keys() for (_, buffer), layout in layouts.items())
    return not all(map(changes.keys().isdisjoint, kept))


def _title(layouts: list[_Layout]) -> str:
    rules = f"by the {listing(sorted({layout.rules.name for layout in layouts}), 'and')} rules"
    subject = "the buffer" if len(layouts) == 1 else f"{len(layouts)} buffers"
    numbers = sum((layout.changed_numbers for layout in layouts), Counter[str]())
    if not numbers:
        return f"Complete the layout of {subject} {rules}"
    verbs = {"member": "moves", "stride": "changes"}
    effects = [f"{verb} {counted(numbers[noun], noun)}" for noun, verb in verbs.items() if numbers[noun]]
    return f"Lay {subject} out {rules} ({' and '.join(effects)}; the host must follow)"


def _edits_of(statement: Statement, changes: Mapping[Type, Type]) -> Iterator[TextEdit]:
    marks = types_in_order(statement.parsed)
    for mark in marks:
        if mark.subject in changes and not is_alias(statement.parsed, mark):
            edits = _edits_at(statement, mark, changes[mark.subject], marks)
            yield from (TextEdit(statement.range(span), text) for span, text in edits)


class _Layout:
    """What each struct and array in a buffer becomes by the standard rules."""

    def __init__(self, buffer: Buffer, may_move: bool) -> None:
        self.rules, self._may_move = standard_rules(buffer.storage_class), may_move
        self.changed_numbers: Counter[str] = Counter()  # how many offsets and strides differ from the written ones
        self._new: dict[Type, Type] = {}
        for part in innermost_first(buffer.type):
            if isinstance(part, StructType):
                self._new[part] = self._with_offsets(part)
        whole = self._with_strides(Member(buffer.type)).type  # a pointer may also point to a bare array
        if not may_move and first_fault(whole, self.rules._replace(is_relaxed=True)):
            raise _NoLayout
        self.changes = {old: new for old, new in self._new.items() if new is not old}

    def _fitting(self, noun: str, written: int | None, least: int, alignment: int) -> int:
        """A number that is right stays, as the host may count on it."""
        if written is not None and not self._may_move:
            return written
        number = rounded_up(written if written is not None and written >= least else least, alignment)
        if number > _LARGEST_NUMBER:
            raise _NoLayout
        self.changed_numbers[noun] += written not in (None, number)
        return number

    def _with_offsets(self, struct: StructType) -> StructType:
        members, end = list(map(self._with_strides, struct.members)), 0
        by_offset = sorted(enumerate(members), key=lambda one: (one[1].type.kind == "rtarray", one[1].offset or 0))
        for index, member in by_offset:
            placement = place(member, end, self.rules)
            if placement is None:
                raise _NoLayout
            offset = self._fitting("member", member.offset, end, placement.alignment)
            members[index], end = member._replace(offset=offset), offset + placement.reserved
        return replace(struct, members=tuple(members))

    def _with_strides(self, member: Member) -> Member:
        arrays, inner = arrays_around(member.type)
        if isinstance(inner, MatrixType):
            member = self._with_matrix_stride(member, inner)
        laid_out = self._new.get(inner, inner)
        element = next(iter(extents(member._replace(type=laid_out), self.rules)), None)
        if element is None or laid_out is BOOL or is_decorated(member, "Offset"):
            raise _NoLayout
        size, alignment = element.size, max(element.alignment, self.rules.least_alignment)
        for array in reversed(arrays):
            stride = self._fitting("stride", array.stride or None, max(size, 1), alignment)
            size = (array.length - 1) * stride + size if isinstance(array, ArrayType) else 0
            laid_out = replace(array, element=laid_out, stride=stride)
            if self._new.setdefault(array, laid_out) is not laid_out:  # one member holds it by rows, one by columns
                raise _NoLayout
        return member._replace(type=laid_out)

    def _with_matrix_stride(self, member: Member, matrix: MatrixType) -> Member:
        written = decoration_number(member, "MatrixStride")
        if written is None and is_decorated(member, "MatrixStride"):  # in a form that we do not read
            raise _NoLayout
        stride = self._fitting("stride", written, *matrix_line(matrix, member, self.rules))
        decorations = [one for one in member.decorations if one.name != "MatrixStride" or stride == written]
        if not (is_decorated(member, "RowMajor") or is_decorated(member, "ColMajor")):
            decorations.append(Decoration("ColMajor"))
        if stride != written:
            decorations.append(Decoration("MatrixStride", str(stride)))
        return member._replace(decorations=tuple(decorations))


def _rewritten_notes(text: str | None, old: Member, new: Member) -> str:
    """What stands in the brackets after a member."""
    if text is None or not text.strip():
        text = str(new.offset)
    else:
        if old.offset != new.offset:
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
                text = without_comments(statement.word(Span(*notes.span(1)))) if notes else None
                if notes is None and any(before[1:]):
                    raise _NoLayout
                text = _rewritten_notes(text, before, after)
                yield (Span(*notes.span(1)), text) if notes else (Span(span.end, span.end), f" [{text}]")
