"""The changes that stay within one word or attribute: prefixes, renames, and enums that were numbers."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spv_lsp.dialect import source_dialects
from spv_lsp.dialect.model import Dialect, OpSpec
from spv_lsp.dialect.release_changes import RENAMED_ATTRIBUTES, RENAMED_EXTENSIONS, RENAMED_KEYS, UNBRACKETED_ENUMS
from spv_lsp.dialect.renames import OP_KEYS
from spv_lsp.model.attributes import Attribute, DenseAttr, EnumAttr, Keyword, RecordAttr
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import VectorType
from spv_lsp.releases.upgrade.white_space import laid_out_like
from spv_lsp.spec import khronos
from spv_lsp.syntax.values.spirv_types import type_syntaxes
from spv_lsp.text.span import Span

Change = tuple[Span, str]

_prefixed = re.compile(
    r'//.*|"(?P<quoted>spv)\.[\w.]++"(?=\s*[(=])|"(?>(?:[^"\\\n]|\\.)*)"|(?<![\w.@^$-])(?P<bare>spv)(?=\.|(?<=[!#]spv)<)'
).finditer
_mnemonic = re.compile(r"[!#]\w+[.<]([\w.]+)").match
_unbracketed = re.compile(r"#spv(<\s*(\w+)\s+)\w+\s*>").fullmatch
_strides = re.compile(r"\boffset\s*:\s*([-\d?]+)\s*,\s*strides\s*:\s*(\[[-\d?,\s]*\])").search
_numbers = re.compile(r"//.*|(-?\w+)").findall


class Respelling:
    """A statement's template with its words changed."""

    def __init__(self, parsed: ParsedOp, target: Dialect) -> None:
        self._shape = parsed.template
        changes = [*_prefixes(parsed, target), *_marked(parsed, target)]
        for op in filter(None, (parsed, parsed.wrapped)):
            changes += _of_op(op, target)
        self._changes = sorted(changes, key=lambda change: (change[0].start, -change[0].end))

    def text(self, span: Span) -> str:
        """Of two changes that overlap, the outer one wins."""
        parts, done = [], span.start
        for (start, end), text in self._changes:
            if done <= start and end <= span.end:
                parts += [self._shape[done:start], text]
                done = end
        return "".join(parts) + self._shape[done : span.end]


def counterpart(spec: OpSpec, target: Dialect) -> OpSpec | None:
    """The same op in a newer release. Every release from 16 on names an op after its key."""
    if source_dialects.is_source_name(spec.name):
        return source_dialects.source_op(target, spec.name)
    return target.ops.get(f"{target.prefix}.{spec.key}")


def renamed(keyword: Keyword, target: Dialect) -> str:
    enum = target.enums.get(keyword.enum.name)
    if enum is None or keyword.case is None or keyword.name in enum.cases:
        return keyword.name
    return heir_of(enum.name, keyword.name, target) or keyword.name


def heir_of(kind: str, name: str, target: Dialect) -> str | None:
    """The target's name for an older release's op, attribute, key or keyword; None if it was removed."""
    if kind == "op":
        return OP_KEYS[name] if f"{target.prefix}.{OP_KEYS.get(name)}" in target.ops else None
    if kind in ("attribute", "key", "type"):
        return (RENAMED_ATTRIBUTES | RENAMED_KEYS).get(name)
    return RENAMED_EXTENSIONS.get(name) or khronos.spelling_in(target, kind, name)


def keywords_of(value: EnumAttr, target: Dialect) -> str:
    return "|".join(renamed(keyword, target) for keyword in value.keywords)


def _prefixes(parsed: ParsedOp, target: Dialect) -> Iterator[Change]:
    for match in _prefixed(parsed.template):
        if match.lastgroup:
            yield Span(*match.span(match.lastgroup)), target.prefix


def _marked(parsed: ParsedOp, target: Dialect) -> Iterator[Change]:
    for kind, span, subject in parsed.marks:
        if kind == "keyword" and parsed.template[span.start : span.end] == subject.name != renamed(subject, target):
            yield span, renamed(subject, target)
        elif kind == "type" and (name := _mnemonic(parsed.template, span.start)):
            old = type_syntaxes(parsed.dialect).get(name[1])
            if old and name[0].startswith(f"!{parsed.dialect.prefix}") and old.heir and not old.releases.has(target):
                yield Span(*name.span(1)), old.heir
        elif kind == "type" and subject.kind == "memref" and (layout := _strides(parsed.template, *span)):
            yield _replaced(parsed, Span(*layout.span()), f"strided<{layout[2]}, offset: {layout[1]}>")
        elif kind == "attribute" and isinstance(subject, RecordAttr) and not subject.alias:
            yield from _of_record(parsed, subject, target)
        elif (
            kind == "attribute"
            and (words := _unbracketed(parsed.template, *span))
            and not UNBRACKETED_ENUMS.has(target)
        ):
            yield Span(*words.span(1)), f".{words[2]}<"


def _of_record(parsed: ParsedOp, record: RecordAttr, target: Dialect) -> Iterator[Change]:
    mnemonic = record.mnemonic
    if mnemonic not in target.records and (name := _mnemonic(parsed.template, record.span.start)):
        mnemonic = RENAMED_ATTRIBUTES.get(mnemonic, mnemonic)
        yield Span(*name.span(1)), mnemonic
    known = {parameter.name for parameter in target.records.get(mnemonic, ())}
    for key, value in record.entries.items():
        yield from _of_stored_enum(parsed, value, target)
        if key not in known and RENAMED_KEYS.get(key) in known and (numbers := _integers(parsed, value)):
            keys = (mark.span for mark in reversed(parsed.marked("key")) if mark.span.end <= value.span.start)
            yield next(keys), RENAMED_KEYS[key]
            yield _replaced(parsed, value.span, f"[{numbers}]")


def _of_op(op: ParsedOp, target: Dialect) -> Iterator[Change]:
    if not op.spec or not op.is_spirv:
        return
    yield op.span, f"{target.prefix}.{op.spec.key}"
    new = counterpart(op.spec, target)
    for name, span in op.attribute_keys.items():
        value = op.attributes[name]
        yield from _of_stored_enum(op, value, target)
        old = op.spec.attributes.get(name)
        if old and old.spelling and new and name in new.attributes:
            yield span, new.attributes[name].spelling or name
        if name == "operand_segment_sizes" and (numbers := _integers(op, value)):
            yield _replaced(op, value.span, f"array<i32: {numbers}>")


def _of_stored_enum(parsed: ParsedOp, value: Attribute, target: Dialect) -> Iterator[Change]:
    if isinstance(value, EnumAttr) and not value.enum.mnemonic and not value.alias:
        enum = target.enums.get(value.enum.name)
        if enum and enum.mnemonic:
            yield _replaced(parsed, value.span, f"#{target.prefix}.{enum.mnemonic}<{keywords_of(value, target)}>")


def _integers(parsed: ParsedOp, value: Attribute) -> str | None:
    """The elements of a dense vector, with commas."""
    if not isinstance(value, DenseAttr) or value.alias or not isinstance(value.type, VectorType):
        return None
    body = parsed.template[value.span.start + len("dense<") : value.span.end].partition(">")[0]
    numbers = list(filter(None, _numbers(body)))
    if '"' in body or value.type.length > 16:
        return None
    return ", ".join(numbers * value.type.length if len(numbers) == 1 else numbers)


def _replaced(parsed: ParsedOp, span: Span, text: str) -> Change:
    old = parsed.template[span.start : span.end]
    return span, laid_out_like(old, text) if "\n" in old else text
