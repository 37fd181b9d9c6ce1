"""Copy a parsed op for a template that differs only in symbol names, block names or the digits of a vector constant.

A dump has thousands of such templates, and copying costs a twentieth of parsing. Templates whose names differ in
length, or whose structs have other names, are each parsed, and share only their plan.
"""

from __future__ import annotations

import re
from dataclasses import fields, replace
from operator import attrgetter

from spv_lsp.model.attributes import ArrayAttr, Attribute, DenseAttr, DictionaryAttr, StringAttr, SymbolAttr
from spv_lsp.model.parsed_op import ParsedOp, Role, Successor, per_template
from spv_lsp.syntax.values.literals import is_splat

_NAME = re.compile(r"@[A-Za-z_][A-Za-z0-9_$.]*|\^[A-Za-z0-9_$.-]+")
_split_at_names = re.compile(f"({_NAME.pattern})").split
# Numbers that fit their element type whatever their digits are.
_VECTOR = re.compile(
    r"dense<\[?(?>(?:-?[0-9]{1,9}(?:\.[0-9]*(?:[eE][-+]?[0-9]+)?)?(?:, )?)+)\]?> : (?=vector<\d+x[if]32>)"
)
_split_at_struct_names = re.compile(r"struct<([A-Za-z_][A-Za-z0-9_$.]*)").split
# As in `struct< A`, where we would miss the name.
_has_odd_struct = re.compile(r"struct(?<!\wstruct)(?!<[A-Za-z_(])").search
_ONES = str.maketrans("0123456789", "1" * 10)
_SYMBOL_MARKS = ("symbol", "symbol-definition")
_fields = attrgetter(*(field.name for field in fields(ParsedOp)))  # copies several times faster than `copy.copy`


def nameless(template: str) -> str | None:
    """What templates have in common that share a plan. None for one that can share nothing."""
    common = template
    if "@" in template or "^" in template:
        parts = _split_at_names(template)
        names = parts[1::2]
        if len(names) > 1 and len(set(names)) < len(names):  # a check may mind that two are equal
            return None
        parts[1::2] = [name[0] for name in names]
        common = "".join(parts)
    if "dense<" in template:
        common = _VECTOR.sub(lambda vector: vector[0].translate(_ONES), common)
    return common if common is not template else None


def without_struct_names(template: str) -> str:
    """With a number for each name, so that it still shows which are equal. No check minds more than that."""
    if "struct<" not in template or _has_odd_struct(template):
        return template
    parts, numbers = _split_at_struct_names(template), dict[str, str]()
    parts[1::2] = [numbers.setdefault(name, str(len(numbers))) for name in parts[1::2]]
    return "struct<".join(map("".join, zip(["", *parts[1::2]], parts[::2], strict=True)))


def name_lengths(template: str) -> tuple[int, ...]:
    """Of templates that are equal without their names, those with equal lengths are copies."""
    return tuple(map(len, _NAME.findall(template)))


@per_template
def can_be_copied(parsed: ParsedOp) -> bool:
    """Whether each name in the template is one that `template_copy` knows where to find."""
    if not parsed.complete or parsed.wrapped or any(fault.code != "undefined-alias" for fault in parsed.errors):
        return False
    notes = parsed.mark_notes
    symbols = [(start, end) for kind, start, end, _ in notes if kind in _SYMBOL_MARKS and parsed.template[start] == "@"]
    known = {
        *symbols,
        *(successor.span for successor in parsed.successors),
        *[parsed.span] * (parsed.role is Role.LABEL),
    }
    in_type = any(start <= at < end for kind, start, end, _ in notes if kind == "type" for at, _ in known)
    return (
        parsed.role is not Role.ALIAS
        and not in_type
        and known == {name.span() for name in _NAME.finditer(parsed.template)}
    )


def template_copy(original: ParsedOp, template: str) -> ParsedOp:
    parsed = ParsedOp(*_fields(original))
    parsed.template, parsed.original, parsed.plan, parsed.memo = template, original, None, {}
    if parsed.role is Role.LABEL:
        parsed.name = parsed.key = template[slice(*parsed.span)]
    parsed.successors = [Successor(template[slice(*old.span)], old.span, old.operands) for old in parsed.successors]
    if "@" in template or "dense<" in template:
        subjects = (subject for *_, subject in parsed.mark_notes if isinstance(subject, Attribute))
        new = {old: _reread(old, template) for old in {*parsed.attributes.values(), *subjects}}
        parsed.attributes = {name: new[value] for name, value in parsed.attributes.items()}
        parsed.mark_notes = [
            (*note[:3], new[note[3]]) if isinstance(note[3], Attribute) else note for note in parsed.mark_notes
        ]
    if "@" in template:
        parsed.symbol = next((mark.subject for mark in parsed.marked("symbol-definition")), None)
        parsed.references = tuple(dict.fromkeys(mark.subject.name for mark in parsed.marked("symbol")))
    return parsed


def _reread(attribute: Attribute, template: str) -> Attribute:
    span = attribute.span
    if attribute.alias:
        return attribute
    if isinstance(attribute, (SymbolAttr, StringAttr)) and template[span.start] == "@":
        return type(attribute)(span, template[span.start + 1 : span.end])
    if isinstance(attribute, DenseAttr):
        body = template[span.start + len("dense<") : template.index(">", span.start)]
        return DenseAttr(span, attribute.type, is_splat(body))
    if isinstance(attribute, ArrayAttr):
        return ArrayAttr(span, tuple(_reread(element, template) for element in attribute.elements))
    if isinstance(attribute, DictionaryAttr) and attribute.entries:
        return replace(attribute, entries={key: _reread(value, template) for key, value in attribute.entries.items()})
    return attribute
