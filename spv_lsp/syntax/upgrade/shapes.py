"""Upgrade one shape."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from spv_lsp.dialect.model import Dialect, OpSpec
from spv_lsp.syntax.attributes import EnumAttr
from spv_lsp.syntax.fit import is_clean
from spv_lsp.syntax.form import Form
from spv_lsp.syntax.formats import parse_format
from spv_lsp.syntax.handwritten import format_of
from spv_lsp.syntax.items import Span, parse
from spv_lsp.syntax.types import Type
from spv_lsp.syntax.upgrade.layout import laid_out_like
from spv_lsp.syntax.upgrade.printing import Printer, Unprintable
from spv_lsp.syntax.upgrade.words import Respelling, counterpart


def upgraded(form: Form, target: Dialect, results: Sequence[Type]) -> str:
    """The shape in the target's syntax, as far as that is mechanical. Its values, lines and comments all stay.

    `results` are the op's result types, which an older syntax may leave out.
    """
    words, end = Respelling(form, target), len(form.shape)
    new = counterpart(form.spec, target) if form.spec and form.is_spirv and not form.is_generic else None
    if new and new.format and is_clean(form) and _is_reshaped(form, new, target):
        body = _body(form)
        with suppress(Unprintable):
            printed = Printer(form, new, target, words, results).op(parse_format(new.format))
            middle = laid_out_like(words.text(body), f" {printed}")
            return words.text(Span(0, body.start)) + middle + words.text(Span(body.end, end))
    return words.text(Span(0, end))


def _is_reshaped(form: Form, new: OpSpec, target: Dialect) -> bool:
    assert form.spec
    inline = (value for name, value in form.attributes.items() if name not in form.attribute_keys)
    if any(isinstance(value, EnumAttr) and not value.enum.mnemonic for value in inline):
        return True
    formats = format_of(form.spec, form.dialect), format_of(new, target)
    return len({"".join((text or "").split()) for text in formats}) > 1


def _body(form: Form) -> Span:
    """From the op's name to its location."""
    items = parse(form.shape)
    last = items[-3] if len(items) > 2 and items[-2].text == "loc" else items[-1]
    return Span(form.span.end, last.end)
