"""Choose the format that an op is read by: the one that TableGen declares, or else one that we wrote."""

from __future__ import annotations

import re

from spv_lsp.dialect import release_changes, source_dialects
from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.formats.elements import Directive, Literal, Optional, Variable, flattened
from spv_lsp.dialect.formats.host_ops import OTHER_OPS
from spv_lsp.dialect.formats.older import older_format
from spv_lsp.dialect.formats.parsed import parse_format
from spv_lsp.dialect.formats.source import SourceFormat, source_format
from spv_lsp.dialect.formats.spirv import FORMATS, with_visibility
from spv_lsp.dialect.model import Dialect, OpSpec

# With their numbers of variables.
_TABLEGEN_DIRECTIVES = {
    "attr-dict": 0,
    "attr-dict-with-keyword": 0,
    "operands": 0,
    "type": 1,
    "functional-type": 2,
}
_SPIRV_DIRECTIVES = _TABLEGEN_DIRECTIVES | {"ImageOperands": 1, "SwitchOpCases": 8, "TensorList": 1}
_SOURCE_DIRECTIVES = _TABLEGEN_DIRECTIVES | {
    "AllReduceOperation": 1,
    "DynamicIndexList": 2,
    "properties": 0,
    "OperandsOrIntegersOffsetsOrStridesList": 2,
    "OperandsOrIntegersSizesList": 2,
}
# In a format, an attribute of these kinds may be written without its name, in a way that only its C++ knows.
_SHORTENED_KINDS = ("any", "dialect", "dense-i32-array")


def format_of(spec: OpSpec, dialect: Dialect) -> str | None:
    """None for an op whose syntax we cannot be sure to follow: an imported one, or one of a source dialect."""
    if source_dialects.is_source_name(spec.name) and spec is not OTHER_OPS.get(spec.name):
        return _source_format(spec, dialect)
    text = spec.format or older_format(spec.key, dialect) or FORMATS.get(spec.key)
    if text and release_changes.LEADING_VISIBILITY.has(dialect):
        text = with_visibility(text)
    if text and dialect.imported and spec.name in dialect.ops:
        return (
            text
            if (_is_plain(spec, text, _SPIRV_DIRECTIVES) if spec.format else _names_every_operand(spec, text))
            else None
        )
    return text


def handwritten_source_format(spec: OpSpec, dialect: Dialect) -> SourceFormat | None:
    found = source_format(spec.name, dialect.release)
    return found if found and _is_as_shipped(spec, dialect) else None


def _source_format(spec: OpSpec, dialect: Dialect) -> str | None:
    if handwritten := handwritten_source_format(spec, dialect):
        return handwritten.format
    if spec.format is None:
        return None
    is_followed = _is_plain(spec, spec.format, _SOURCE_DIRECTIVES, knows_attributes=_is_as_shipped(spec, dialect))
    return spec.format if is_followed else None


def _is_as_shipped(spec: OpSpec, dialect: Dialect) -> bool:
    """False if a fork added this op of a source dialect, or changed what its syntax holds."""

    def outline(op: OpSpec | None) -> object:
        return op and (op.format, [value.name for value in op.operands + op.results], list(op.attributes))

    return not dialect.imported or outline(spec) == outline(source_dialects.shipped_op(dialect.release, spec.name))


def _is_plain(spec: OpSpec, text: str, directives: dict[str, int], knows_attributes: bool = False) -> bool:
    """Whether a format keeps to the part of TableGen's language that we follow."""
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
        if isinstance(element, Directive) and directives.get(element.name) != len(element.arguments):
            return False
        attribute = spec.attributes.get(element.name) if isinstance(element, Variable) else None
        if attribute and attribute.kind in _SHORTENED_KINDS and not knows_attributes:
            return False
    return True


def _names_every_operand(spec: OpSpec, text: str) -> bool:
    """Not so if a fork gave a hand-parsed op another operand, and with it another syntax."""
    named = set(re.findall(r"\w+", text))
    return "operands" in named or all(operand.name in named for operand in spec.operands)
