"""An op's format, in TableGen's assemblyFormat language, as a tree of elements."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from spv_lsp.syntax.tokens import CLOSING


@dataclass(frozen=True, eq=False)
class Literal:
    text: str


@dataclass(frozen=True, eq=False)
class Variable:
    """An operand, attribute, successor or region."""

    name: str


@dataclass(frozen=True, eq=False)
class Directive:
    """`type($x)`, `attr-dict`, `operands`, or `custom<Name>(...)` with `Name` as its name."""

    name: str
    arguments: tuple[str, ...] = ()  # the variables, without their $


@dataclass(frozen=True, eq=False)
class Bracketed:
    bracket: str
    elements: tuple[Element, ...]


@dataclass(frozen=True, eq=False)
class Optional:
    """Present if its first element is."""

    elements: tuple[Element, ...]


Element = Literal | Variable | Directive | Bracketed | Optional

_TOKEN = re.compile(
    r"`(?P<literal>[^`]*)`|\$(?P<variable>\w+)|(?P<group>\(|\)\s*\??)"
    r"|(?:custom<(?P<custom>\w+)>|(?P<directive>[a-z][\w-]*))(?P<arguments>\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))?"
)


@lru_cache(maxsize=1024)
def parse_format(text: str) -> tuple[Element, ...]:
    return _elements(_TOKEN.finditer(text), "")


def _elements(tokens: Iterator[re.Match[str]], closer: str) -> tuple[Element, ...]:
    found: list[Element] = []
    for token in tokens:
        literal, name = token["literal"], token["custom"] or token["directive"]
        if literal in CLOSING:
            found.append(Bracketed(literal, _elements(tokens, CLOSING[literal])))
        elif (closer and literal == closer) or (token["group"] or "").startswith(")"):
            break
        elif token["group"]:
            found.append(Optional(_elements(tokens, "")))
        elif token["variable"]:
            found.append(Variable(token["variable"]))
        elif name:
            arguments = token["arguments"] or ""
            variables = tuple(re.findall(r"(?:\$|\b(?=operands\b|results\b))(\w+)", arguments))
            if name == "qualified":
                found.append(Directive("type", variables) if "type(" in arguments else Variable(variables[0]))
            else:
                found.append(Directive(name, variables))
        elif literal.strip() not in ("", r"\n"):
            found.append(Literal(literal))
    return tuple(found)


def flattened(elements: tuple[Element, ...]) -> Iterator[Element]:
    for element in elements:
        yield element
        if isinstance(element, Bracketed | Optional):
            yield from flattened(element.elements)
