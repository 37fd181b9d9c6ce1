"""Check the params of incoming messages, and give them lsprotocol's types."""

from __future__ import annotations

from enum import EnumType
from typing import Any, NamedTuple

import attrs
from cattrs import Converter
from lsprotocol import types as lsp
from lsprotocol.converters import get_converter
from pygls.exceptions import JsonRpcInvalidParams
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage, JsonRPCResponseMessage

_LARGEST = 2**31 - 1  # of LSP's integers; some clients say 'to the end' with a larger one
# Their handlers read what they need from the JSON. To drop one of these for an odd field, such as a capability that is
# newer than lsprotocol, would cost the session or the user's text.
_LEFT_AS_JSON = {
    lsp.INITIALIZE,
    lsp.INITIALIZED,
    lsp.TEXT_DOCUMENT_DID_OPEN,
    lsp.TEXT_DOCUMENT_DID_CHANGE,
    lsp.WORKSPACE_DID_CHANGE_CONFIGURATION,
    lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES,
    lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS,
}


class Place(NamedTuple):
    """A position as the client counts it, with the fields of lsprotocol's."""

    line: int
    character: int  # in UTF-16


class Extent(NamedTuple):
    start: Place
    end: Place


Change = tuple[Extent | None, str]  # None stands for the whole text


def new_converter() -> Converter:
    """Between JSON and lsprotocol's types."""
    converter = get_converter()
    converter.register_structure_hook(lsp.Position, lambda data, _: lsp.Position(*place(data)))
    converter.register_structure_hook(str, lambda data, _: string(data))
    for kind in vars(lsp).values():
        if isinstance(kind, EnumType):
            converter.register_structure_hook(kind, _member_or_value)
    for envelope in (JsonRPCNotification, JsonRPCRequestMessage, JsonRPCResponseMessage, lsp.ResponseErrorMessage):
        converter.register_unstructure_hook(envelope, _opened)
    return converter


def _member_or_value(value: object, kind: Any) -> object:
    """LSP says that a value which we do not know must not fail the request."""
    return next((member for member in kind if member.value == value), value)


def _opened(envelope: Any) -> dict[str, Any]:
    """The converter would copy all the JSON inside. JSON-RPC allows no null as params."""
    return attrs.asdict(envelope, recurse=False, filter=lambda field, value: (field.name, value) != ("params", None))


def typed_params(converter: Converter, method: str, params: object) -> Any:
    """The params of a standard method as lsprotocol's type. Those of our own methods stay JSON."""
    kind: Any = lsp.METHOD_TO_TYPES[method][2] if method in lsp.METHOD_TO_TYPES else dict
    if kind is None:  # as for `shutdown`
        return None
    if not isinstance(params, dict | None):
        raise JsonRpcInvalidParams("invalid params: expected an object")
    try:
        return (params or {}) if kind is dict or method in _LEFT_AS_JSON else converter.structure(params or {}, kind)
    except Exception as error:
        raise JsonRpcInvalidParams(f"invalid params: {_reason(error)}") from error


def _reason(error: BaseException) -> str:
    """The converter raises a group of errors for each object, with the innermost causes as leaves."""
    if isinstance(error, BaseExceptionGroup):
        return "; ".join(dict.fromkeys(map(_reason, error.exceptions)))
    return f"{error} is missing" if isinstance(error, KeyError) else str(error)


def place(data: Any) -> Place:
    """A position out of range is moved into range, not refused."""
    try:
        return Place(*(max(0, min(int(data[key]), _LARGEST)) for key in ("line", "character")))
    except (TypeError, KeyError, ValueError, OverflowError):
        raise JsonRpcInvalidParams("a position needs a 'line' and a 'character'") from None


def string(value: object) -> str:
    if not isinstance(value, str):
        raise JsonRpcInvalidParams(f"expected a string, not {value!r:.40}")
    return value
