"""The edits that move one statement to a newer release."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from spv_lsp.dialect.model import Dialect
from spv_lsp.ir.nodes import Region, Statement
from spv_lsp.ir.values import find_value
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import UNKNOWN, Type
from spv_lsp.releases.compatibility import is_clean, read_alone
from spv_lsp.releases.upgrade.templates import upgraded
from spv_lsp.syntax.ops.older_directives import chain_result
from spv_lsp.syntax.reader import integer_value
from spv_lsp.syntax.templates import MASK, REGION_CLOSE, REGION_OPEN
from spv_lsp.text.source import Position, Range, TextEdit

# From the text, as the constant may be in an older spelling too.
_constant = re.compile(r'\S+\s*=\s*"?\w+\.[Cc]onstant(?:"\(\)\s*<?\{value\s*=)?\s*(\w+)').match
_segments = re.compile(f"(?<={REGION_OPEN})(?=.)", re.DOTALL).split
_BRACES = str.maketrans({REGION_OPEN: "{", REGION_CLOSE: "}"})


def upgrade(statement: Statement, old: ParsedOp, target: Dialect) -> tuple[list[TextEdit], bool]:
    """The edits, given how its own release reads a statement, and whether the target reads the result."""
    results = _result_types(statement, old)
    key = (upgrade, target, *results)
    if key not in old.memo:
        template = upgraded(old, target, results)
        old.memo[key] = (
            old if template == old.template else read_alone(ParsedOp(target, template, aliases=old.aliases), target)
        )
    new: ParsedOp = old.memo[key]
    if (
        new is old
        or len(new.name_offsets) != len(statement.names)
        or new.template.count(MASK) != old.template.count(MASK)
    ):
        return [], False
    texts = _segments(_filled(new, statement)) if statement.regions else [_filled(new, statement)]
    if len(texts) != len(statement.segments):
        return [], False
    pairs = zip(statement.segments, texts, strict=True)
    edits = [
        edit
        for segment, text in pairs
        for edit in _edits(segment, text.translate(_BRACES if statement.regions else {}))
    ]
    return edits, is_clean(new)


def _result_types(statement: Statement, old: ParsedOp) -> Sequence[Type]:
    """An older access chain does not spell its result, which depends on constants where it enters a struct."""
    if old.key.endswith("AccessChain") and old.spec and is_clean(old) and old.result is UNKNOWN:
        indices = [constant_named(statement.region, statement.name(use)) for use in old.operands["indices"]]
        return [chain_result(old.type_of("base_ptr"), indices)]
    return old.results or ()


def constant_named(region: Region, name: str) -> int | None:
    value = find_value(region, name)
    match = _constant(value.statement.text) if value else None
    return integer_value(match[1]) if match else None


def _filled(new: ParsedOp, statement: Statement) -> str:
    """A new template with the statement's own names and masked digits, which an upgrade keeps in their order."""
    template, old = new.template, statement.parsed.template
    if MASK in template:
        text = "".join(segment.text for segment in statement.segments)
        digits = (text[statement.text_offset(match.start())] for match in re.finditer(MASK, old))
        template = re.sub(MASK, lambda _: next(digits), template)
    cuts = [0, *(name_index + 1 for name_index in new.name_offsets), len(template)]
    names = [*statement.names, ""]
    return "".join(template[start:end] + name for start, end, name in zip(cuts, cuts[1:], names, strict=False))


def _shared_start(one: str, other: str) -> int:
    differing = (index for index, (left, right) in enumerate(zip(one, other, strict=False)) if left != right)
    return next(differing, min(len(one), len(other)))


def _edits(segment: Statement, text: str) -> Iterator[TextEdit]:
    """One small edit for each line that differs, so that the file's own line ends stay."""
    for row, (old, new) in enumerate(zip(segment.text.split("\n"), text.split("\n"), strict=True)):
        if old != new:
            head = _shared_start(old, new)
            tail = _shared_start(old[head:][::-1], new[head:][::-1])
            line, column = segment.line + row, 0 if row else segment.column
            where = Range(Position(line, column + head), Position(line, column + len(old) - tail))
            yield TextEdit(where, new[head : len(new) - tail])
