"""Read the enums of source dialects. One attribute has up to three spellings:

vector.reduction <add>, ...            where the op's syntax has a place for it; some are bare: gpu.thread_id x
{kind = #vector.kind<add>}             in a dictionary
{kind = #vector<kind <add>>}           the same, at length; up to 22, a bare one has only this: #gpu<dim x>
"""

from __future__ import annotations

from spv_lsp.dialect import release_changes
from spv_lsp.dialect.model import EnumSpec
from spv_lsp.model.attributes import Attribute, EnumAttr, IntegerAttr, Keyword
from spv_lsp.syntax.reader import Mismatch, Reader, with_article
from spv_lsp.syntax.tokens import TokenTree
from spv_lsp.syntax.values.attributes import read_attribute


def is_bracketed(enum: EnumSpec) -> bool:
    return bool(enum.mnemonic) and not enum.is_bare


def read_source_enum(reader: Reader, enum: EnumSpec) -> Attribute:
    """An enum where an op's format asks for one."""
    item = reader.peek()
    if item.kind == "ATTRIBUTE":
        return as_enum(reader, enum, item, read_attribute(reader))
    keywords = _value(reader, enum)
    return EnumAttr(reader.since(item), enum, keywords)


def as_enum(reader: Reader, enum: EnumSpec, item: TokenTree, value: Attribute) -> Attribute:
    """An attribute that has been read from `item`, as the enum if it is one. An enum without a mnemonic is a number."""
    if isinstance(value, IntegerAttr) and not enum.mnemonic:
        cases = (case for case in enum.cases.values() if case.value == value.value)
        keywords = tuple(Keyword(enum, case.name, value.span) for case in cases)
        return EnumAttr(value.span, enum, keywords, alias=value.alias) if keywords else value
    if item.kind != "ATTRIBUTE" or not item.children:
        return value
    prefix, body, marks = enum.name.partition(".")[0], reader.inside(item), reader.parsed.mark_notes
    before = len(marks)
    has_brackets = is_bracketed(enum) or release_changes.BRACKETED_SOURCE_ENUMS.has(reader.dialect)
    if item.text == f"#{prefix}.{enum.mnemonic}" and has_brackets:
        keywords = _keywords(body, enum)
    elif item.text == f"#{prefix}" and body.next().text == enum.mnemonic:
        may_be_bare = enum.is_bare and release_changes.BARE_SOURCE_ENUMS.has(reader.dialect)
        keywords = (
            _bracketed(body, enum) if has_brackets and (body.at("<") or not may_be_bare) else _keywords(body, enum)
        )
    else:
        return value
    body.finish()
    marks[:] = marks[before:] + marks[:before]  # inner marks come first, and the attribute has its mark already
    return EnumAttr(item.span, enum, keywords)


def _value(reader: Reader, enum: EnumSpec) -> tuple[Keyword, ...]:
    return _bracketed(reader, enum) if is_bracketed(enum) else _keywords(reader, enum)


def _bracketed(reader: Reader, enum: EnumSpec) -> tuple[Keyword, ...]:
    item = reader.peek()
    reader.offer("keyword", enum, wrap="<>")
    if item.text in enum.cases:
        message = f"{with_article(enum.noun)} goes in angle brackets here"
        raise Mismatch(message, item.span, suggestion=f"<{item.text}>")
    inner = reader.inside(reader.take("<", f"{with_article(enum.noun)}, such as <{next(iter(enum.cases))}>"))
    keywords = _keywords(inner, enum)
    inner.finish()
    return keywords


def _keywords(reader: Reader, enum: EnumSpec) -> tuple[Keyword, ...]:
    keywords = [reader.keyword(enum, quotes=True)]
    while enum.is_bits and is_bracketed(enum) and reader.accept(enum.separator):
        keywords.append(reader.keyword(enum, quotes=True))
    return tuple(keywords)
