"""The table of a buffer's struct: where each member lies, and the padding between them."""

from __future__ import annotations

from spv_lsp.checks.queries.declarations import BLOCK_CLASSES
from spv_lsp.checks.queries.types import without_array
from spv_lsp.ide.support.markup import Markup, paragraphs
from spv_lsp.model.marks import Mark
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import PointerType, RuntimeArrayType, StructType
from spv_lsp.targets.buffer_layout import placements, standard_rules, written_offset
from spv_lsp.text.spelling import counted, shortened

_MOST_MEMBERS = 100
_HEADINGS = ("offset", "size", "alignment", "member")


def _storage_class(op: ParsedOp, mark: Mark) -> str | None:
    """That of the nearest pointer around a type, or of the type itself."""
    around = (one.subject for one in op.marks if one.span.start <= mark.span.start < one.span.end)
    return next((one.storage_class for one in around if isinstance(one, PointerType)), None)


def layout_hover(markup: Markup, op: ParsedOp, mark: Mark) -> str | None:
    """For a struct, or for an alias of a pointer to one. None unless it lies in a buffer or has offsets."""
    struct = without_array(mark.subject.element) if isinstance(mark.subject, PointerType) else mark.subject
    if not isinstance(struct, StructType) or not struct.members:
        return None
    storage_class, has_offsets = _storage_class(op, mark), written_offset(struct.members[0]) is not None
    rules = standard_rules(storage_class or "")
    placed = placements(struct, rules) if has_offsets or storage_class in BLOCK_CLASSES else None
    if placed is None:
        return None
    rows: list[tuple[str, ...]] = []
    end = padding = 0
    for count, (index, (offset, size, alignment, _)) in enumerate(sorted(enumerate(placed), key=lambda one: one[1])):
        member, is_shown = struct.members[index].type, count < _MOST_MEMBERS
        if offset > end:
            padding += offset - end
            rows += [(str(end), str(offset - end), "", "padding")] * is_shown
        if is_shown:
            name = " ".join(shortened(str(member), 50).split())
            extent = f"n x {member.stride or '?'}" if isinstance(member, RuntimeArrayType) else str(size)
            rows.append((str(offset), extent, str(alignment), f"{index}: {name}{' (overlaps)' * (offset < end)}"))
        end = max(end, offset + size)
    rows += [("", "", "", f"{len(placed) - _MOST_MEMBERS} more")] * (len(placed) > _MOST_MEMBERS)
    is_open = any(isinstance(member.type, RuntimeArrayType) for member in struct.members)
    total = f"{counted(end, 'byte')}{' before the runtime array' * is_open}, with {padding or 'no'}"
    what = "Alignments are" if has_offsets else "It has no offsets yet; these, and the alignments, are"
    summary = f"{total}{' of' * bool(padding)} padding. {what} those of the {rules.name} rules."
    return paragraphs(f"{markup.strong('Layout')} {summary}", markup.preformatted(_table(rows)))


def _table(rows: list[tuple[str, ...]]) -> str:
    """Not one of Markdown's, whose columns VS Code draws with no space between them."""
    widths = [max(len(row[column]) for row in (_HEADINGS, *rows)) for column in range(3)]
    return "\n".join("  ".join([*map(str.rjust, row, widths), row[-1]]) for row in (_HEADINGS, *rows))
