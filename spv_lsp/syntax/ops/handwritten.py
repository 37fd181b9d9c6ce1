"""Choose the format that an op is read by: the one that TableGen declares, or else one that we wrote."""

from __future__ import annotations

import re

from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.formats.elements import Directive, Literal, Optional, Variable, flattened
from spv_lsp.dialect.formats.older import older_format
from spv_lsp.dialect.formats.parsed import parse_format
from spv_lsp.dialect.formats.spirv import FORMATS
from spv_lsp.dialect.model import Dialect, OpSpec

# With their numbers of variables.
_UPSTREAM_DIRECTIVES = {
    "attr-dict": 0,
    "attr-dict-with-keyword": 0,
    "operands": 0,
    "type": 1,
    "functional-type": 2,
    "ImageOperands": 1,
    "SwitchOpCases": 8,
}
# In a format, an attribute of these kinds may be written without its name, in a way that only its C++ knows.
_SHORTENED_KINDS = ("any", "dialect", "dense-i32-array")


def format_of(spec: OpSpec, dialect: Dialect) -> str | None:
    """None for an imported op whose syntax we cannot be sure to follow."""
    text = spec.format or older_format(spec.key, dialect) or FORMATS.get(spec.key)
    if text and dialect.imported and spec.name in dialect.ops:
        return text if (_is_plain(spec, text) if spec.format else _names_every_operand(spec, text)) else None
    return text


def _is_plain(spec: OpSpec, text: str) -> bool:
    """Whether an imported format keeps to the part of TableGen's language that the shipped releases use."""
    try:
        elements = parse_format(text)
    except DialectError:  # a dialect file of an earlier spv-lsp may hold any text
        return False
    if spec.regions:
        return False
    for element in flattened(elements):
        is_lone_bracket = isinstance(element, Literal) and element.text in "()[]{}<>"
        if is_lone_bracket or (isinstance(element, Optional) and element.otherwise):
            return False
        if isinstance(element, Directive) and _UPSTREAM_DIRECTIVES.get(element.name) != len(element.arguments):
            return False
        attribute = spec.attributes.get(element.name) if isinstance(element, Variable) else None
        if attribute and attribute.kind in _SHORTENED_KINDS:
            return False
    return True


def _names_every_operand(spec: OpSpec, text: str) -> bool:
    """Not so if a fork gave a hand-parsed op another operand, and with it another syntax."""
    named = set(re.findall(r"\w+", text))
    return "operands" in named or all(operand.name in named for operand in spec.operands)
