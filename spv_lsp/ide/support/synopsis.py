"""An op's syntax as a user reads it, made from its format. `(...)?` is optional, as in MLIR's own manual."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from spv_lsp.dialect.formats.elements import Bracketed, Directive, Element, Literal, Optional, Variable
from spv_lsp.dialect.formats.parsed import parse_format
from spv_lsp.dialect.model import AttributeSpec, Dialect, OpSpec, ValueSpec
from spv_lsp.dialect.source_dialects import enum_named, is_source_name
from spv_lsp.syntax.ops.handwritten import format_of
from spv_lsp.syntax.ops.matching import DIRECTIVES
from spv_lsp.syntax.ops.source_enums import is_bracketed
from spv_lsp.syntax.tokens import CLOSING

_CALLED = (
    "bind",
    "built_in",
    "cluster_size",
    "control",
    "init",
    "initializer",
    "iter_args",
    "spec_id",
)  # no space before their (
_IN_BRACKETS = (
    "signature",
    "arguments",
    "Binding",
    "indices",
    "DynamicIndexList",
    "Assignments",
)  # directives and attributes that bring their own
_LISTS = ("array", "i32-array", "i64-array", "dense-i32-array", "dense-i64-array")
_optional_tail = re.compile(r"\[((?:,|->|:) [^\]]*)\]").sub


class Part(NamedTuple):
    """A stretch of a synopsis that the user fills in."""

    element: Element
    name: str  # of the operand, result or attribute; empty if it is none of these
    start: int
    end: int


class Synopsis(NamedTuple):
    text: str
    parts: tuple[Part, ...]


class Token(NamedTuple):
    text: str
    element: Element | None = None
    name: str = ""
    glued: bool = False  # to the token before it


def elements_of(spec: OpSpec, dialect: Dialect) -> tuple[Element, ...] | None:
    text = format_of(spec, dialect)
    return None if text is None else parse_format(text)


def value_named(spec: OpSpec, name: str) -> ValueSpec | None:
    return next((value for value in spec.operands + spec.results if value.name == name), None)


def values_in(spec: OpSpec, name: str) -> tuple[ValueSpec, ...]:
    """What the argument of `type(...)` stands for."""
    value = value_named(spec, name)
    return (value,) if value else spec.operands if name == "operands" else spec.results


def required_in_dictionary(spec: OpSpec) -> list[AttributeSpec]:
    """The attributes that a source op cannot do without, and that have no other place in its syntax."""
    if not spec.format or not is_source_name(spec.name):
        return []
    placed = re.findall(r"\$(\w+)", spec.format)
    required = (one for one in spec.attributes.values() if not one.optional and not one.name.endswith("_segments"))
    return [one for one in required if one.name not in placed]


def is_glued(before: Element | None, element: Element) -> bool:
    """Whether MLIR prints an element directly after the one before it."""
    if isinstance(element, Optional):
        return is_glued(before, element.elements[0])
    if isinstance(element, Literal):
        return element.text == ","
    opens = isinstance(element, Bracketed) or element.name in _IN_BRACKETS
    named = isinstance(before, Variable) or (isinstance(before, Directive) and before.name == "name")
    return opens and (named or (isinstance(before, Literal) and before.text in _CALLED))


@lru_cache(maxsize=1024)
def synopsis(spec: OpSpec, dialect: Dialect) -> Synopsis:
    elements = elements_of(spec, dialect)
    results = ", ".join(_value(value, f"%{value.name}") for value in spec.results)
    text, parts = f"{results} = {spec.name}" if results else spec.name, []
    for token in [Token("...")] if elements is None else _tokens(spec, dialect, elements):
        text += token.text if token.glued else f" {token.text}"
        if token.element:
            parts.append(Part(token.element, token.name, len(text) - len(token.text), len(text)))
    return Synopsis(text, tuple(parts))


def _tokens(spec: OpSpec, dialect: Dialect, elements: tuple[Element, ...]) -> Iterator[Token]:
    before = None
    for element in elements:
        tokens = list(_own_tokens(spec, dialect, element))
        if tokens:
            yield tokens[0]._replace(glued=is_glued(before, element) and not isinstance(element, Optional))
            yield from tokens[1:]
        before = element


def _own_tokens(spec: OpSpec, dialect: Dialect, element: Element) -> Iterable[Token]:
    if isinstance(element, Literal):
        return [Token(element.text)]
    if isinstance(element, Variable):
        text = _variable(spec, dialect, element.name)
        return [Token(text, element, element.name)] if text else []
    if isinstance(element, Directive):
        return _directive(spec, element)
    opener, closer = ("(", ")?") if isinstance(element, Optional) else (element.bracket, CLOSING[element.bracket])
    inner = list(_tokens(spec, dialect, element.elements))
    if not inner:
        return []
    return [Token(opener), inner[0]._replace(glued=True), *inner[1:], Token(closer, glued=True)]


def _value(value: ValueSpec, text: str) -> str:
    return f"{text}..." if value.arity in ("variadic", "nested") else text


def _variable(spec: OpSpec, dialect: Dialect, name: str) -> str:
    if value := value_named(spec, name):
        return _value(value, f"%{name}")
    if name in spec.successors:
        return f"^{name}"
    attribute = spec.attributes.get(name)
    if attribute is None:
        return name
    if attribute.kind == "enum":
        return f"<{name}>" if is_bracketed(enum_named(dialect, attribute.detail or "")) else name
    if attribute.kind == "unit":  # the word before it is all that is written
        return ""
    if attribute.kind == "dialect":
        return f"#{dialect.prefix}.{attribute.detail}<...>"
    return f"@{name}" if "symbol" in attribute.kind else f"[{name}]" if attribute.kind in _LISTS else name


def _directive(spec: OpSpec, element: Directive) -> Iterator[Token]:
    if element.name in ("operands", "type"):
        values = spec.operands if element.name == "operands" else values_in(spec, element.arguments[0])
        for index, value in enumerate(values):
            if index:
                yield Token(",", glued=True)
            text = f"%{value.name}" if element.name == "operands" else f"{value.name}-type"
            is_optional = value.arity == "optional" and len(values) > 1  # alone, it is in an optional group
            yield Token(_value(value, text) + "?" * is_optional, element, value.name)
        return
    if element.name == "attr-dict" and (required := required_in_dictionary(spec)):
        yield Token(f"{{{', '.join(f'{one.name} = ...' for one in required)}}}")
        return
    syntax = DIRECTIVES.get(element.name)
    usage = syntax.usage.format(*element.arguments) if syntax else f"custom<{element.name}>"
    usage = _optional_tail(r"(\1)?", usage)
    if usage.startswith("[") and syntax and syntax.starts != "[":
        usage = f"({usage[1:-1]})?"
    first = element.arguments[0] if element.arguments else ""
    if element.name == "pointer":  # two things to fill in
        yield Token(usage.split()[0], element, "storage_class")
        usage = usage.split()[1]
    if usage:
        yield Token(usage, element, first)
