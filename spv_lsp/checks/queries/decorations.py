"""The decorations that an op has as attributes."""

from __future__ import annotations

from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.requirements.of_spec_uses import decoration_named
from spv_lsp.text.span import Span


def decoration_key(op: ParsedOp, name: str) -> str | None:
    """The attribute that gives an op a decoration, as it is spelt there: `no_perspective` or `NoPerspective`."""
    keys: dict[str, str] | None = op.memo.get(decoration_key)
    if keys is None:
        keys = op.memo[decoration_key] = {key.replace("_", "").lower(): key for key in reversed(op.attributes)}
    return keys.get(name.lower())


def lacks_decoration(op: ParsedOp, name: str) -> bool:
    """False beside an attribute that is no decoration, such as `locaton`. That has its own warning, and may be this."""
    if decoration_key(op, name) or op.spec is None:
        return False
    extra = (key for key in op.attribute_keys if key not in op.spec.attributes and key != "sym_visibility")
    return all("." in key or decoration_named(key.lower(), op.dialect) for key in extra)


def decoration_span(op: ParsedOp, key: str) -> Span:
    return op.attribute_keys.get(key) or op.span_of(key)


def has_decoration(op: ParsedOp, name: str) -> bool:
    return decoration_key(op, name) is not None
