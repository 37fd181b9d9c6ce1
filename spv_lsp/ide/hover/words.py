"""Find the word under a cursor, and describe it. Ops and keywords have modules of their own."""

from __future__ import annotations

import re
from typing import NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.ide.hover.checklist import as_diagnosed, checklist, limits_of
from spv_lsp.ide.hover.devices import devices_having
from spv_lsp.ide.hover.integers import integer_facts
from spv_lsp.ide.hover.keywords import keyword_hover
from spv_lsp.ide.hover.layout import layout_hover
from spv_lsp.ide.hover.ops import op_hover
from spv_lsp.ide.support import glossary
from spv_lsp.ide.support.markup import Markup, paragraphs
from spv_lsp.ide.support.source_types import types_of_binding
from spv_lsp.ir.nodes import Statement
from spv_lsp.ir.values import find_symbol, find_value
from spv_lsp.model.attributes import Keyword, RecordAttr
from spv_lsp.model.marks import Mark
from spv_lsp.model.parsed_op import Binding, ParsedOp, Role
from spv_lsp.model.types import UNKNOWN, SpirvType, Type, walk
from spv_lsp.requirements.judging import all_type_requirements
from spv_lsp.requirements.of_spec_uses import decoration_named
from spv_lsp.syntax.values.spirv_attributes import attribute_names
from spv_lsp.syntax.values.spirv_types import type_syntaxes
from spv_lsp.targets.target import Target
from spv_lsp.text.source import Position, Range
from spv_lsp.text.span import Span

_name = re.compile(r"[!#]?[\w$.-]+").match
_MOST_MARKS = 2000  # looked through for the types around one


class Hover(NamedTuple):
    text: str
    range: Range


def hover(analysis: Analysis, position: Position, markdown: bool = True) -> Hover | None:
    """A cursor at the end of a word counts as on it."""
    located = analysis.document.locate(position)
    if located is None or not located[0].live:
        return None
    statement, offset = located
    for at in (offset, offset - 1):
        if found := _describe(Markup(markdown), statement, at, analysis.default_target):
            on_devices = devices_having(Markup(markdown), analysis, statement, found[1])
            facts = integer_facts(analysis, statement, at) if statement.parsed.template[at : at + 1] == "%" else None
            return Hover(paragraphs(found[0], facts, on_devices), statement.range(found[1])) if found[0] else None
        if statement.parsed.template[offset : offset + 1].strip():
            break
    return None


def _holds(span: Span, offset: int) -> bool:
    return span.start <= offset < span.end


def _describe(markup: Markup, statement: Statement, offset: int, default: Target | None) -> tuple[str, Span] | None:
    parsed = statement.parsed
    for op in (parsed, parsed.wrapped):
        if op and op.role is Role.OP and _holds(op.span, offset):
            return op_hover(markup, statement, op, default), op.span
    if parsed.template[offset : offset + 1] == "%":
        return _value(markup, statement, offset), Span(offset, offset + 1)
    for successor in parsed.successors:
        if _holds(successor.span, offset):
            return _definition(markup, statement.region.labels.first.get(successor.name)), successor.span
    for mark in parsed.marks:
        if mark.kind != "element" and _holds(mark.span, offset):
            word = (
                _name(parsed.template, mark.span.start, mark.span.end) if mark.kind in ("type", "attribute") else None
            )
            span = Span(*word.span()) if word else mark.span
            return (_marked(markup, statement, mark, default), span) if _holds(span, offset) else None
    return None


def _marked(markup: Markup, statement: Statement, mark: Mark, default: Target | None) -> str:
    parsed = statement.parsed
    if mark.kind == "keyword":
        return keyword_hover(markup, statement, mark.subject, default)
    if mark.kind == "type":
        return _type(markup, statement, mark, default)
    if mark.kind == "attribute":
        return _attribute(markup, parsed, mark)
    if mark.kind == "key":
        records = (one.subject for one in parsed.marks if _holds(one.span, mark.span.start) and one.kind == "attribute")
        record = next(records, None)
        mnemonic = record.mnemonic if isinstance(record, RecordAttr) else None
        if parsed.is_spirv and mnemonic is None and (decoration := _decoration(parsed, mark)):
            return keyword_hover(markup, statement, decoration, default)
        return markup.prose(glossary.key_summary(mark.subject, mnemonic, parsed.dialect))
    if mark.kind == "symbol":
        return _definition(markup, _symbol(statement, mark.subject.name, mark.subject.nested))
    if mark.kind in ("alias", "location"):
        definition = statement.region.chunk.aliases.first.get(statement.word(mark.span))
        aliased = next((one for one in parsed.marked("type") if one.span == mark.span), None)
        requirements = _type_requirements(markup, statement, aliased, default) if aliased else None
        return paragraphs(
            _definition(markup, definition), aliased and layout_hover(markup, parsed, aliased), requirements
        )
    return ""


def _decoration(parsed: ParsedOp, key: Mark) -> Keyword | None:
    """The serializer turns an op's extra attribute into the decoration of that name."""
    if parsed.attribute_keys.get(key.subject) != key.span or (
        parsed.spec and key.subject in parsed.spec.attributes and not parsed.symbol
    ):
        return None
    name = decoration_named(key.subject, parsed.dialect)
    return Keyword(parsed.dialect.enums["Decoration"], name, key.span) if name else None


def _symbol(statement: Statement, name: str, nested: tuple[str, ...]) -> Statement | None:
    found = find_symbol(statement.region, name)
    for inner in nested:
        found = found.regions[0].symbols.first.get(inner) if found and found.regions else None
    return found


def _definition(markup: Markup, definition: Statement | None) -> str:
    if definition is None:
        return ""
    text = definition.text[:5000].replace("\n" + " " * definition.column, "\n")
    return markup.block(text.removesuffix("{").rstrip())


def _value(markup: Markup, statement: Statement, offset: int) -> str:
    parsed = statement.parsed
    if binding := next((one for one in parsed.bindings if one.span.start == offset), None):
        return markup.block(_typed(statement.name(binding), types_of_binding(statement, binding)))
    use = next((one for one in parsed.uses if one.span.start == offset), None)
    value = find_value(statement.region, statement.name(use)) if use else None
    if use is None or value is None:
        return ""
    name = statement.name(use) + (f"#{use.number}" if len(value.types) > 1 else "")
    types = types_of_binding(value.statement, value.site) if isinstance(value.site, Binding) else value.types
    found = types[use.number] if use.number < len(types) else UNKNOWN
    source = value.statement
    owner = f"@{source.parsed.symbol.name}" if source.parsed.symbol else source.parsed.name
    if value.is_result and source.parsed.has("constant") and (constant := source.parsed.attributes.get("value")):
        origin = f"The constant {markup.code(source.word(constant.span))}"
    else:
        origin = f"{'Result' if value.is_result else 'Argument'} of {markup.code(owner)}"
    typed = _typed(name, (use.type if found is UNKNOWN else found,))
    return paragraphs(markup.block(typed), f"{origin}, line {source.line + 1}" if owner else None)


def _typed(name: str, types: tuple[Type, ...]) -> str:
    if all(of is UNKNOWN for of in types):
        return f"%{name}"
    return f"%{name}{f':{len(types)}' if len(types) > 1 else ''} : {', '.join(map(str, types[:100]))}"


def _type(markup: Markup, statement: Statement, mark: Mark, default: Target | None) -> str:
    parsed, found = statement.parsed, mark.subject
    word = _name(parsed.template, mark.span.start)
    mnemonic = word[0].removeprefix(f"!{parsed.dialect.prefix}.") if word else ""
    mnemonic = found.kind if isinstance(found, SpirvType) else mnemonic
    is_ours = mnemonic in type_syntaxes(parsed.dialect) and (found is UNKNOWN or isinstance(found, SpirvType))
    if word is None or (found is UNKNOWN and not is_ours):
        return ""
    requirements = _type_requirements(markup, statement, mark, default)
    if not is_ours:
        return paragraphs(markup.block(str(found)), requirements)
    return paragraphs(
        markup.block(glossary.type_usage(mnemonic, parsed.dialect)),
        markup.prose(glossary.TYPES.get(mnemonic, "")),
        layout_hover(markup, parsed, mark) if mnemonic == "struct" else None,
        requirements or (None if found is UNKNOWN else "It needs no capability or extension."),
    )


def _type_requirements(markup: Markup, statement: Statement, mark: Mark, default: Target | None) -> str:
    """What a type needs depends on where it is: f16 in a StorageBuffer does not need Float16."""
    marks = statement.parsed.marked("type")[:_MOST_MARKS]
    around = [one.subject for one in marks if _holds(one.span, mark.span.start) and isinstance(one.subject, SpirvType)]
    root, parts = around[-1] if around else mark.subject, list(walk(mark.subject))
    words = {value for part in parts for value in vars(part).values() if isinstance(value, str)}
    requirements = [
        (requirement, "" if subject == str(mark.subject) else markup.prose(f"for {subject}"))
        for requirement, subject, culprit in all_type_requirements(root, statement.parsed.dialect)
        if culprit in parts or culprit in words
    ]
    title = "Needs" if statement.parsed.is_spirv else "In SPIR-V it needs"
    return checklist(markup, as_diagnosed(requirements, statement, default), limits_of(statement, default), title)


def _attribute(markup: Markup, parsed: ParsedOp, mark: Mark) -> str:
    word = _name(parsed.template, mark.span.start)
    if word is None or word[0] not in attribute_names(parsed.dialect):
        return ""
    mnemonic = word[0].partition(".")[2]
    keys = [parameter.name for parameter in parsed.dialect.records.get(mnemonic, ())]
    return paragraphs(
        markup.block(glossary.attribute_usage(mnemonic, parsed.dialect)),
        markup.prose(glossary.attribute_summary(mnemonic, parsed.dialect)),
        f"{markup.strong('Keys')} {markup.names(keys, 'and')}" if keys else None,
    )
