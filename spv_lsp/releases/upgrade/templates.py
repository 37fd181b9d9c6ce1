"""Upgrade one template."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from spv_lsp.dialect import release_changes
from spv_lsp.dialect.formats.parsed import parse_format
from spv_lsp.dialect.model import Dialect, OpSpec
from spv_lsp.model.attributes import EnumAttr
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import Type
from spv_lsp.releases.compatibility import is_clean
from spv_lsp.releases.upgrade.printing import Printer, Unprintable
from spv_lsp.releases.upgrade.white_space import laid_out_like
from spv_lsp.releases.upgrade.words import Respelling, counterpart
from spv_lsp.syntax.ops.handwritten import format_of
from spv_lsp.syntax.tokens import parse
from spv_lsp.text.span import Span


def upgraded(parsed: ParsedOp, target: Dialect, results: Sequence[Type]) -> str:
    """The template in the target's syntax, as far as that is mechanical. Its values, lines and comments all stay.

    `results` are the op's result types, which an older syntax may leave out.
    """
    words, end = Respelling(parsed, target), len(parsed.template)
    may_be_printed = (parsed.is_spirv or _has_attributes_to_move(parsed, target)) and not parsed.is_generic
    new = counterpart(parsed.spec, target) if parsed.spec and may_be_printed else None
    if new and new.format and is_clean(parsed) and _is_reshaped(parsed, new, target):
        body = _body(parsed)
        with suppress(Unprintable):
            printed = Printer(parsed, new, target, words, results).op(parse_format(new.format))
            middle = laid_out_like(words.text(body), printed if printed.startswith("(") else f" {printed}")
            return words.text(Span(0, body.start)) + middle + words.text(Span(body.end, end))
    return words.text(Span(0, end))


def _has_attributes_to_move(parsed: ParsedOp, target: Dialect) -> bool:
    """Out of the braces of an op of a source dialect. No other change in those dialects is converted."""
    if not (parsed.is_source and parsed.spec and release_changes.STRICT_DICTIONARIES.has(target)):
        return False
    return any(name in parsed.spec.attributes for name in parsed.attribute_keys)


def _is_reshaped(parsed: ParsedOp, new: OpSpec, target: Dialect) -> bool:
    assert parsed.spec
    if parsed.is_source:
        return True
    inline = (value for name, value in parsed.attributes.items() if name not in parsed.attribute_keys)
    if any(isinstance(value, EnumAttr) and not value.enum.mnemonic for value in inline):
        return True
    formats = format_of(parsed.spec, parsed.dialect), format_of(new, target)
    return len({"".join((text or "").split()) for text in formats}) > 1


def _body(parsed: ParsedOp) -> Span:
    """From the op's name to its location."""
    items = parse(parsed.template)
    last = items[-3] if len(items) > 2 and items[-2].text == "loc" else items[-1]
    return Span(parsed.span.end, last.end)
