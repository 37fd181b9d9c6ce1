"""Match an op's items against its format."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from spv_lsp.dialect.formats.elements import Bracketed, Directive, Element, Literal, Optional, Variable, flattened
from spv_lsp.dialect.model import AttributeSpec, EnumSpec, OpSpec
from spv_lsp.dialect.source_dialects import enum_named
from spv_lsp.model.attributes import Attribute, DenseArrayAttr, TypeAttr, UnitAttr
from spv_lsp.model.parsed_op import Successor, Use
from spv_lsp.model.types import BOOL, I32, I64, INDEX, NONE, Type
from spv_lsp.syntax.ops.source_enums import is_bracketed, read_source_enum
from spv_lsp.syntax.reader import Expectation, Reader, with_article
from spv_lsp.syntax.values.attributes import read_attribute, read_symbol
from spv_lsp.syntax.values.spirv_attributes import read_enum_attribute, read_nested
from spv_lsp.syntax.values.types import read_type
from spv_lsp.text.span import Span

# An attribute of these kinds has no `: type` after it in an op's syntax.
_IMPLIED_TYPES = {"i32": I32, "alignment": I32, "i64": I64, "i64-alignment": I64, "index": INDEX, "bool": BOOL}
_IMPLIED_IN_SOURCES = _IMPLIED_TYPES | {"string": NONE, "array": NONE, "i64-array": NONE}


@dataclass(slots=True)
class Draft:
    """What the format has yielded so far. Operands and types are filed under the format's own names."""

    spec: OpSpec
    operands: dict[str, list[Use]] = field(default_factory=dict)
    types: dict[str, list[Type]] = field(default_factory=dict)
    all_operands: list[Use] | None = None  # from the `operands` directive
    all_operand_types: list[Type] | None = None
    all_result_types: list[Type] | None = None
    successors: dict[str, Successor] = field(default_factory=dict)
    storage_classes: dict[str, str] = field(default_factory=dict)  # of pointers whose pointee comes later

    def arity(self, name: str) -> str | None:
        return self.spec.arities.get(name)

    def enum(self, reader: Reader, attribute: str) -> EnumSpec:
        return enum_named(reader.dialect, self.spec.attributes[attribute].detail or "")


class Syntax(NamedTuple):
    """A directive: how to read it, and how to show it to a user, with {0}, {1} for its variables."""

    read: Callable[..., None]  # takes the reader, the draft and the variables
    usage: str = ""
    starts: str = ""  # the kind of its first item, or the word, if it can open an optional group


DIRECTIVES: dict[str, Syntax] = {}


def directive(name: str, usage: str = "", starts: str = "") -> Callable[[Callable[..., None]], Callable[..., None]]:
    def register(read: Callable[..., None]) -> Callable[..., None]:
        DIRECTIVES[name] = Syntax(read, usage, starts)
        return read

    return register


def match(reader: Reader, draft: Draft, elements: tuple[Element, ...]) -> None:
    for position, element in enumerate(elements, 1):
        if type(element) is Directive or type(element) is Variable:
            index = reader.index
            if reader.reading.cursor >= 0 and reader.peek().start <= reader.reading.cursor:
                _note_element(reader, element)
            if type(element) is Directive:
                DIRECTIVES[element.name].read(reader, draft, *element.arguments)
            else:
                _variable(reader, draft, element.name)
            if reader.index > index:
                items = reader.items
                reader.parsed.mark_notes.append(("element", items[index].start, items[reader.index - 1].end, element))
        elif isinstance(element, Literal):
            if not reader.accept(element.text):
                reader.expect(element.text, _noun(reader, draft, elements[position:]) if reader.done else "")
        elif isinstance(element, Optional):
            if _starts(reader, draft, element.elements[0]):
                match(reader, draft, element.elements)
                if element.is_unordered:
                    _match_earlier_clauses(reader, draft, elements[: position - 1])
        elif isinstance(element, Bracketed):
            inner = reader.enter(element.bracket)
            match(inner, draft, element.elements)
            inner.finish()


def _match_earlier_clauses(reader: Reader, draft: Draft, before: tuple[Element, ...]) -> None:
    """The clauses of an `oilist` stand in any order, so those that were passed over get another turn."""
    clauses = [*takewhile(lambda one: isinstance(one, Optional) and one.is_unordered, reversed(before))]
    given = reader.parsed.attributes.keys() | draft.operands.keys()
    absent = (
        one
        for one in clauses
        if not any(isinstance(part, Variable) and part.name in given for part in flattened((one,)))
    )
    match(reader, draft, tuple(absent))


def _noun(reader: Reader, draft: Draft, following: tuple[Element, ...]) -> str:
    """What the first of these elements is, where that can be said in a few words."""
    element = following[0] if following else None
    if isinstance(element, Directive):
        return "a type" if element.name in ("type", "functional-type", "pointee", "Pointer") else ""
    if not isinstance(element, Variable):
        return ""
    attribute = draft.spec.attributes.get(element.name)
    if attribute and attribute.kind == "enum":
        return with_article(draft.enum(reader, element.name).noun)
    return "a value" if draft.arity(element.name) else "a block" if element.name in draft.spec.successors else ""


def _note_element(reader: Reader, element: Element) -> None:
    before = (item for item in reader.items[reader.index :] if item.start < reader.reading.cursor)
    reader.reading.expectations.append(Expectation("element", (element, sum(item.text == "," for item in before))))


def _starts(reader: Reader, draft: Draft, element: Element) -> bool:
    item = reader.peek()
    if isinstance(element, Bracketed):
        found, what = item.kind == element.bracket, f"'{element.bracket}'"
    elif isinstance(element, Variable) and draft.arity(element.name):
        reader.offer("value")
        found, what = item.kind == "VALUE", "a value (%name)"
    elif isinstance(element, Variable) and (enum := _bare_enum(reader, draft, element.name)):
        reader.offer("keyword", enum)
        found, what = item.text.strip('"') in enum.cases or item.kind == "ATTRIBUTE", with_article(enum.noun)
    elif isinstance(element, (Variable, Optional)):
        return item.kind not in ("END", "PUNCTUATION", "{")
    else:
        start = element.text if isinstance(element, Literal) else _first_of(element)
        if start.isupper():
            return item.kind == start or (start == "REGION" and item.kind == "{")
        reader.offer("literal", start)
        found, what = item.text == start and item.kind != "END", f"'{start}'"
    if not found:
        reader.missed(what)
    return found


def _bare_enum(reader: Reader, draft: Draft, name: str) -> EnumSpec | None:
    """The enum of a source op's attribute, if only its keywords tell it from the words that may follow."""
    attribute = draft.spec.attributes.get(name)
    enum = draft.enum(reader, name) if attribute and attribute.kind == "enum" and not reader.parsed.is_spirv else None
    return enum if enum and not is_bracketed(enum) else None


def _first_of(element: Directive) -> str:
    return DIRECTIVES[element.name].starts.format(*element.arguments)


def _variable(reader: Reader, draft: Draft, name: str) -> None:
    arity = draft.spec.arities.get(name)
    if arity:
        draft.operands[name] = [reader.use()] if arity in ("one", "optional") else reader.uses()
    elif name in draft.spec.successors:
        draft.successors[name] = read_successor(reader)
    else:
        reader.parsed.attributes[name] = _attribute(reader, draft.spec.attributes.get(name))


def read_successor(reader: Reader) -> Successor:
    reader.offer("block")
    item = reader.take("BLOCK", "a block (^name)")
    reader.parsed.successors.append(Successor(item.text, item.span))
    return reader.parsed.successors[-1]


def _attribute(reader: Reader, spec: AttributeSpec | None) -> Attribute:
    kind, detail = (spec.kind, spec.detail or "") if spec else ("any", "")
    if kind == "enum":
        read = read_enum_attribute if reader.parsed.is_spirv else read_source_enum
        return read(reader, enum_named(reader.dialect, detail))
    if kind == "unit":  # the word before it was all that there is to read
        return UnitAttr(reader.items[reader.index - 1].span if reader.index else reader.parsed.span)
    if kind in ("dense-i32-array", "dense-i64-array") and not reader.at("ATTRIBUTE"):
        span, inner = reader.peek().span, reader.enter("[")
        return DenseArrayAttr(span, tuple(inner.integer() for _ in inner.separated()))
    if kind == "dialect" and not reader.at("<"):
        return read_nested(reader, detail)
    if kind in ("symbol", "nested-symbol"):
        return read_symbol(reader)
    if kind in ("type", "function-type"):
        first, found = reader.peek(), read_type(reader)
        return TypeAttr(reader.since(first), found)
    return read_attribute(reader, (_IMPLIED_TYPES if reader.parsed.is_spirv else _IMPLIED_IN_SOURCES).get(kind))


def note_type(reader: Reader, draft: Draft, name: str, found: Type, span: Span) -> None:
    draft.types[name] = [found]
    reader.parsed.type_spans[name] = span
