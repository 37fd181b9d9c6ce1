"""Edit a triple where it is written, and keep its layout."""

from __future__ import annotations

import re
from collections.abc import Sequence

from spv_lsp.ir.nodes import Statement
from spv_lsp.model.attributes import Keyword
from spv_lsp.syntax.templates import REGION_OPEN
from spv_lsp.targets.requirement import spell
from spv_lsp.targets.target import Target
from spv_lsp.targets.triple import Triple
from spv_lsp.text.source import Position, Range, Source, TextEdit
from spv_lsp.text.span import Span

_empty_dictionary = re.compile(r"\battributes\s*\{(?=\s*\})").search


def growing_edits(source: Source, writer: Statement, target: Target, wanted: Triple) -> tuple[TextEdit, ...]:
    """From what a triple lists to `wanted`, whose lists start with the same items."""
    triple, edits = target.triple, []
    if wanted.version != target.listed.version:
        edits.append(TextEdit(writer.range(triple.version.span), f"v{spell(wanted.version)}"))
    for keywords, brackets, names in (
        (triple.capabilities, triple.capability_list, wanted.capabilities),
        (triple.extensions, triple.extension_list, wanted.extensions),
    ):
        if added := names[len(keywords) :]:
            edits += _appending(source, writer, keywords, brackets, added)
    return tuple(edits)


def _inserting(position: Position, text: str) -> TextEdit:
    return TextEdit(Range(position, position), text)


def _appending(
    source: Source, writer: Statement, keywords: Sequence[Keyword], brackets: Span, names: Sequence[str]
) -> list[TextEdit]:
    opening, closing = writer.range(brackets)
    if not keywords:
        return [_inserting(Position(opening.line, opening.column + 1), ", ".join(names))]
    last = writer.range(keywords[-1].span)
    line = source.line(last.start.line)
    lines = {writer.range(keyword.span).start.line for keyword in keywords}
    indentation = line[: last.start.column]
    if len(lines) < len(keywords) or indentation.strip():  # not one item a line
        is_tight = len(keywords) > 1 and indentation.endswith(",")
        return [_inserting(last.end, "".join(("," if is_tight else ", ") + name for name in names))]
    rows = ",".join(f"{source.newline}{indentation}{name}" for name in names)
    if closing.line == last.end.line or not line[last.end.column :].strip():
        return [_inserting(last.end, f",{rows}")]
    return [_inserting(last.end, ","), _inserting(Position(last.end.line, len(line)), rows)]  # a comment stays put


def removing_edit(writer: Statement, target: Target, keyword: Keyword) -> TextEdit:
    """Take an item out of its list, with one comma."""
    keywords = target.triple.capabilities if keyword.enum.name == "Capability" else target.triple.extensions
    index, (start, end) = keywords.index(keyword), keyword.span
    if index + 1 < len(keywords):
        end = keywords[index + 1].span.start
    elif index:
        start = keywords[index - 1].span.end
    return TextEdit(writer.range(Span(start, end)), "")


def requires_edits(module: Statement, triple: Triple) -> tuple[TextEdit, ...]:
    """Write a module's `requires`. An alias is replaced and not edited, since other modules may use it."""
    attributes = module.parsed.attributes
    if "vce_triple" in attributes:
        return (TextEdit(module.range(attributes["vce_triple"].span), str(triple)),)
    if "memory_model" not in attributes:
        return ()
    lead = ", vce_triple = " if module.parsed.is_generic else " requires "
    return (_inserting(module.range(attributes["memory_model"].span).end, f"{lead}{triple}"),)


def target_env_edit(module: Statement, text: str) -> TextEdit | None:
    """Write a module's spirv.target_env. An alias is replaced and not edited, since other modules may use it."""
    parsed = module.parsed
    key = f"{parsed.dialect.prefix}.target_env"
    if key in parsed.attributes:
        span = parsed.attributes[key].span
        return TextEdit(module.range(span), text) if module.word(span) != text else None
    if parsed.is_generic:
        return None
    if parsed.attribute_keys:
        offset, text = min(parsed.attribute_keys.values()).start, f"{key} = {text}, "
    elif empty := _empty_dictionary(parsed.template):
        offset, text = empty.end(), f"{key} = {text}"
    else:
        offset, text = parsed.template.index(REGION_OPEN), f"attributes {{{key} = {text}}} "
        text = text if parsed.template[offset - 1].isspace() else f" {text}"
    start = module.range(Span(offset, offset + 1)).start
    return TextEdit(Range(start, start), text)
