"""Edits that move, add or remove an op with its whole lines, for the fixes of rules."""

from __future__ import annotations

from spv_lsp.ir.nodes import Statement
from spv_lsp.text.source import Position, Range, Source, TextEdit


def _starts_its_line(op: Statement, source: Source) -> bool:
    return not source.line(op.line)[: op.column].strip()


def _ends_its_line(op: Statement, source: Source) -> bool:
    """A comment may follow it."""
    rest = source.line(op.end.line)[op.end.column :].strip()
    return (not rest or rest.startswith("//")) and op.end.line < source.end.line


def _above(op: Statement, source: Source) -> Position:
    """The start of the comments that stand directly above an op, and so belong to it."""
    line = op.line
    while source.line(line - 1).lstrip().startswith("//"):
        line -= 1
    return Position(line, 0)


def _below(op: Statement) -> Position:
    return Position(op.end.line + 1, 0)


def moving(op: Statement, anchor: Statement, source: Source) -> tuple[TextEdit, ...]:
    """Move an op with its comments just past another: above it if that comes earlier, and else below it."""
    is_upward = anchor.start < op.start
    has_room = _starts_its_line(anchor, source) if is_upward else _ends_its_line(anchor, source)
    if has_room and _starts_its_line(op, source) and _ends_its_line(op, source):
        old, new = Range(_above(op, source), _below(op)), _above(anchor, source) if is_upward else _below(anchor)
        text = source.slice(*old)
    else:
        old, new = Range(op.start, op.end), anchor.start if is_upward else anchor.end
        text = f"{source.slice(*old)} " if is_upward else f" {source.slice(*old)}"
    return TextEdit(Range(new, new), text.replace("\n", source.newline)), TextEdit(old, "")


def adding_above(op: Statement, text: str, source: Source) -> TextEdit:
    if not _starts_its_line(op, source):
        return TextEdit(Range(op.start, op.start), f"{text} ")
    above = _above(op, source)
    return TextEdit(Range(above, above), source.line(op.line)[: op.column] + text + source.newline)


def adding_below(op: Statement, text: str, source: Source) -> TextEdit:
    if not (_starts_its_line(op, source) and _ends_its_line(op, source)):
        return TextEdit(Range(op.end, op.end), f" {text}")
    return TextEdit(Range(_below(op), _below(op)), source.line(op.line)[: op.column] + text + source.newline)


def removing(op: Statement, source: Source) -> TextEdit:
    """A comment after the op stays."""
    is_alone = _starts_its_line(op, source) and not source.line(op.end.line)[op.end.column :].strip()
    return TextEdit(Range(Position(op.line, 0), _below(op)) if is_alone else Range(op.start, op.end), "")
