"""Parse a format with lark, by `grammar/assembly_format.lark`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from lark import Lark, Token, UnexpectedInput

from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.formats.elements import Bracketed, Directive, Element, Literal, Optional, Variable
from spv_lsp.dialect.grammars import grammar_text

GRAMMAR = "assembly_format.lark"
_CLOSING = {"(": ")", "[": "]", "{": "}", "<": ">"}
_SPACING = ("", r"\n")  # literals that only tell the printer where to put a space or a line break
_QUOTED_CHARACTERS = 30


def parse(text: str) -> tuple[Element, ...]:
    try:
        elements: Any = _parser().parse(text)
    except UnexpectedInput as error:
        at_end = getattr(getattr(error, "token", None), "type", None) == "$END"
        place = "its end" if at_end else repr(text[error.pos_in_stream :][:_QUOTED_CHARACTERS])
        raise DialectError(f"cannot read the assembly format {text!r} at {place}") from error
    return tuple(elements)


@cache
def _parser() -> Lark:
    return Lark(grammar_text(GRAMMAR), start="format", parser="lalr", lexer="basic", transformer=_Builder())


class _Builder:
    """lark calls the method that is named after a rule, with what the rule matched."""

    def format(self, children: list[Element | list[Element]]) -> tuple[Element, ...]:
        return _nested([one for child in children for one in (child if isinstance(child, list) else [child])])

    group = clause = format

    def literal(self, children: list[Token]) -> Literal:
        return Literal(children[0][1:-1].strip())

    def variable(self, children: list[Token]) -> Variable:
        return Variable(children[0][1:])

    def directive(self, children: list[Any]) -> Element:
        head, *arguments = children
        name = re.findall(r"[\w-]+", head)[-1]
        if name == "qualified" and len(arguments) == 1:  # it changes only how its argument is printed
            inner: Element = arguments[0]
            return inner
        return Directive(name, tuple(variable for argument in arguments for variable in _variables(argument)))

    def optional(self, groups: list[tuple[Element, ...]]) -> Optional:
        return Optional(groups[0], groups[1] if groups[1:] else ())

    def any_order(self, clauses: list[tuple[Element, ...]]) -> list[Element]:
        return [Optional(clause, is_unordered=True) for clause in clauses]


def _variables(argument: Variable | Directive) -> tuple[str, ...]:
    """`operands` and `results` stand for variables, as in `type(results)`."""
    if isinstance(argument, Variable) or argument.name in ("operands", "results"):
        return (argument.name,)
    return argument.arguments


def _nested(elements: Sequence[Element]) -> tuple[Element, ...]:
    """Put what stands between a pair of bracket literals into a Bracketed. A bracket without a partner stays."""
    found: list[Element] = []
    opened: list[tuple[int, str]] = []
    for element in elements:
        text = element.text if isinstance(element, Literal) else None
        if opened and text == _CLOSING[opened[-1][1]]:
            index, bracket = opened.pop()
            found[index:] = [Bracketed(bracket, tuple(found[index + 1 :]))]
        elif text not in _SPACING:
            if text in _CLOSING:
                opened.append((len(found), text))
            found.append(element)
    return tuple(found)
