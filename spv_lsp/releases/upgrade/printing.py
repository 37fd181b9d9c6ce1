"""Print an op in a newer release's format. Whatever the statement spells already is reused as it is written."""

from __future__ import annotations

from collections.abc import Sequence

from spv_lsp.dialect.formats.elements import Bracketed, Directive, Element, Literal, Optional, Variable, flattened
from spv_lsp.dialect.model import Dialect, OpSpec
from spv_lsp.model.attributes import EnumAttr, IntegerAttr, UnitAttr
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import UNKNOWN, PointerType, Type, walk
from spv_lsp.releases.upgrade.words import Respelling, keywords_of
from spv_lsp.syntax.ops.source_enums import is_bracketed
from spv_lsp.syntax.tokens import CLOSING
from spv_lsp.text.span import Span

_GLUED_WORDS = ("fastmath", "overflow")  # MLIR prints no space between these and their flags


class Unprintable(Exception):
    """The format needs something that the statement does not tell."""


class Printer:
    def __init__(
        self, parsed: ParsedOp, spec: OpSpec, target: Dialect, words: Respelling, results: Sequence[Type]
    ) -> None:
        self._form, self._spec, self._target, self._words, self._results = parsed, spec, target, words, results
        self._spelt: set[str] = set()  # the attributes that the format has a place for

    def op(self, elements: tuple[Element, ...]) -> str:
        """Everything between the op's name and its location."""
        self._spelt = {element.name for element in flattened(elements) if isinstance(element, Variable)}
        return self._sequence(elements)

    def _sequence(self, elements: tuple[Element, ...]) -> str:
        text = ""
        for element in elements:
            part = self._element(element)
            tight = (
                not part
                or part[0] == ","
                or (part[0] == "<" and text.endswith(_GLUED_WORDS))
                or (isinstance(element, Bracketed) and text[-1:] not in ":>,")
            )
            text += part if tight or not text else f" {part}"
        return text

    def _element(self, element: Element) -> str:
        if isinstance(element, Literal):
            return element.text
        if isinstance(element, Bracketed):
            return element.bracket + self._sequence(element.elements) + CLOSING[element.bracket]
        if isinstance(element, Optional):
            parts = (one for one in flattened(element.elements) if isinstance(one, Variable | Directive))
            present = any(self._element(one) or getattr(one, "name", "") in self._form.attributes for one in parts)
            return self._sequence(element.elements) if present else ""
        if isinstance(element, Variable):
            return self._variable(element.name)
        if element.name == "type":
            return ", ".join(map(self._type, self._types(*element.arguments)))
        if element.name == "operands":
            return ", ".join(self._words_of(use.span) for use in self._form.uses)
        if element.name == "attr-dict":
            return self._dictionary()
        if element.name == "ImageOperands":
            written = (mark.span for mark in self._form.marked("element") if _is(mark.subject, element.name))
            return "".join(map(self._words.text, written))
        raise Unprintable

    def _variable(self, name: str) -> str:
        parsed = self._form
        if name in parsed.operands:
            return ", ".join(self._words_of(use.span) for use in parsed.operands[name])
        value = parsed.attributes.get(name)
        if isinstance(value, EnumAttr) and not value.alias:
            if parsed.is_source:
                keywords = value.enum.separator.join(value.names)
                return f"<{keywords}>" if is_bracketed(value.enum) else keywords
            return f"<{keywords_of(value, self._target)}>"
        if isinstance(value, UnitAttr):  # the word before it is all that is written
            return ""
        if isinstance(value, IntegerAttr) and name in parsed.attribute_keys:  # its new place implies the type
            return self._words.text(value.span).partition(":")[0].strip()
        return self._words.text(value.span) if value else ""

    def _words_of(self, span: Span) -> str:
        """A use, with its `#1`."""
        template, end = self._form.template, span.end
        if template.startswith("#", end):
            end += 1
            while template[end : end + 1].isdigit():
                end += 1
        return template[span.start : end]

    def _types(self, name: str) -> Sequence[Type]:
        if name == "operands":
            return [use.type for use in self._form.uses]
        if name == "results" or any(result.name == name for result in self._spec.results):
            return self._results
        return self._form.types_of(name)

    def _type(self, of: Type) -> str:
        written = next((mark.span for mark in self._form.marked("type") if mark.subject is of), None)
        if any(part is UNKNOWN for part in walk(of)):
            raise Unprintable
        if written:
            return self._words.text(written)
        if isinstance(of, PointerType):
            return f"!{self._target.prefix}.ptr<{self._type(of.element)}, {of.storage_class}>"
        return str(of).replace(f"!{self._form.dialect.prefix}.", f"!{self._target.prefix}.")

    def _dictionary(self) -> str:
        parsed = self._form
        entries = [
            self._words.text(Span(key.start, parsed.attributes[name].span.end))
            for name, key in parsed.attribute_keys.items()
            if name not in self._spelt
        ]
        return f"{{{', '.join(entries)}}}" if entries else ""


def _is(element: Element, name: str) -> bool:
    return isinstance(element, Directive) and element.name == name
