"""Check the params of incoming messages, and give them types."""

from __future__ import annotations

from typing import Any

from cattrs import Converter, transform_error
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams

_LARGEST = 2**31 - 1  # of LSP's integers; some clients say 'to the end' with a larger one


def typed(converter: Converter, params: object, kind: Any) -> Any:
    if kind is dict and params is None:
        return {}
    if not isinstance(params, dict):
        raise JsonRpcInvalidParams("invalid params: expected an object")
    try:
        return params if kind is dict else converter.structure(params, kind)
    except Exception as error:
        raise JsonRpcInvalidParams(f"invalid params: {'; '.join(transform_error(error, 'params'))}") from error


def position(data: Any, _: object = None) -> lsp.Position:
    """A position out of range is moved into range, not refused."""
    return lsp.Position(*(max(0, min(int(data[key]), _LARGEST)) for key in ("line", "character")))


def content_changes(params: Any) -> list[tuple[lsp.Range | None, str]]:
    """Read by hand: this runs on every keystroke, and cattrs would compile its readers during the first."""
    changes = []
    for change in params["contentChanges"]:
        where = change.get("range")
        changes.append((where and lsp.Range(position(where["start"]), position(where["end"])), text(change)))
    return changes


def text(holder: Any) -> str:
    if not isinstance(value := holder["text"], str):
        raise JsonRpcInvalidParams("invalid params: 'text' must be a string")
    return value
