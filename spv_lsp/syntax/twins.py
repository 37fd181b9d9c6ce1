"""Copy a form for a shape that differs only in symbol names, block names or the digits of a vector constant.

A dump has thousands of such shapes, and copying costs a twentieth of parsing.
"""

from __future__ import annotations

import re
from dataclasses import fields, replace
from operator import attrgetter

from spv_lsp.syntax.attributes import ArrayAttr, Attribute, DenseAttr, DictionaryAttr, StringAttr, SymbolAttr
from spv_lsp.syntax.form import Form, Mark, Role, Successor
from spv_lsp.syntax.literals import is_splat

_NAME = re.compile(r"@[A-Za-z_][A-Za-z0-9_$.]*|\^[A-Za-z0-9_$.-]+")
# Numbers that fit their element type whatever their digits are.
_VECTOR = re.compile(
    r"dense<\[?(?>(?:-?[0-9]{1,9}(?:\.[0-9]*(?:[eE][-+]?[0-9]+)?)?(?:, )?)+)\]?> : (?=vector<\d+x[if]32>)"
)
_ONES = str.maketrans("0123456789", "1" * 10)
_SYMBOL_MARKS = ("symbol", "symbol-definition")
_fields = attrgetter(*(field.name for field in fields(Form)))  # copies several times faster than `copy.copy`


def family(shape: str) -> str | None:
    """What twins have in common. None for a shape that can have none."""
    names = _NAME.findall(shape)
    if len(set(names)) < len(names):  # a check may mind that two are equal
        return None
    common = _NAME.sub(lambda name: name[0][0].ljust(len(name[0]), "x"), shape) if names else shape
    common = _VECTOR.sub(lambda vector: vector[0].translate(_ONES), common)
    return common if common is not shape else None


def can_be_copied(form: Form) -> bool:
    """Whether each name in the shape is one that `twin` knows where to find."""
    if not form.complete or form.wrapped or any(fault.code != "undefined-alias" for fault in form.faults):
        return False
    symbols = [mark.span for mark in form.marks if mark.kind in _SYMBOL_MARKS and form.shape[mark.span.start] == "@"]
    known = {*symbols, *(successor.span for successor in form.successors), *[form.span] * (form.role is Role.LABEL)}
    in_type = any(mark.span.start <= span.start < mark.span.end for span in known for mark in form.marked("type"))
    return form.role is not Role.ALIAS and not in_type and known == {name.span() for name in _NAME.finditer(form.shape)}


def twin(original: Form, shape: str) -> Form:
    form = Form(*_fields(original))
    form.shape, form.original, form.plan, form.memo = shape, original, None, {}
    if form.role is Role.LABEL:
        form.name = shape[slice(*form.span)]
    form.successors = [Successor(shape[slice(*old.span)], old.span, old.operands) for old in form.successors]
    if "@" in shape or "dense<" in shape:
        subjects = (mark.subject for mark in form.marks if isinstance(mark.subject, Attribute))
        new = {old: _reread(old, shape) for old in {*form.attributes.values(), *subjects}}
        form.attributes = {name: new[value] for name, value in form.attributes.items()}
        form.marks = [
            Mark(mark.kind, mark.span, new[mark.subject]) if isinstance(mark.subject, Attribute) else mark
            for mark in form.marks
        ]
    if "@" in shape:
        form.symbol = next((mark.subject for mark in form.marked("symbol-definition")), None)
        form.references = tuple(dict.fromkeys(mark.subject.name for mark in form.marked("symbol")))
    return form


def _reread(attribute: Attribute, shape: str) -> Attribute:
    span = attribute.span
    if attribute.alias:
        return attribute
    if isinstance(attribute, (SymbolAttr, StringAttr)) and shape[span.start] == "@":
        return type(attribute)(span, shape[span.start + 1 : span.end])
    if isinstance(attribute, DenseAttr):
        body = shape[span.start + len("dense<") : shape.index(">", span.start)]
        return DenseAttr(span, attribute.type, is_splat(body))
    if isinstance(attribute, ArrayAttr):
        return ArrayAttr(span, tuple(_reread(element, shape) for element in attribute.elements))
    if isinstance(attribute, DictionaryAttr) and attribute.entries:
        return replace(attribute, entries={key: _reread(value, shape) for key, value in attribute.entries.items()})
    return attribute
