"""Check the params of incoming messages, and give them types."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from spv_lsp.server.protocol import errors

_LARGEST = 2**31 - 1  # of LSP's integers; some clients say 'to the end' with a larger one


class Place(NamedTuple):
    """A position as the client counts it, with the fields of lsprotocol's."""

    line: int
    character: int  # in UTF-16


class Extent(NamedTuple):
    start: Place
    end: Place


Change = tuple[Extent | None, str]  # None stands for the whole text


def typed(structure: Callable[[Any, Any], Any], params: object, kind: Any) -> Any:
    """`structure` is that of lsprotocol's converter."""
    if kind is dict and params is None:
        return {}
    if not isinstance(params, dict):
        raise errors.JsonRpcInvalidParams("invalid params: expected an object")
    try:
        return params if kind is dict else structure(params, kind)
    except Exception as error:
        raise errors.JsonRpcInvalidParams(f"invalid params: {_reason(error)}") from error


def _reason(error: BaseException) -> str:
    """The converter raises a group of errors for each object, with the innermost causes as leaves."""
    if isinstance(error, BaseExceptionGroup):
        return "; ".join(dict.fromkeys(map(_reason, error.exceptions)))
    return f"{error} is missing" if isinstance(error, KeyError) else str(error)


def place(data: Any) -> Place:
    """A position out of range is moved into range, not refused."""
    return Place(*(max(0, min(int(data[key]), _LARGEST)) for key in ("line", "character")))


def checked_position(data: object) -> Place:
    """For a position in params that lsprotocol has no type for."""
    try:
        return place(data)
    except (TypeError, KeyError, ValueError, OverflowError):
        raise errors.JsonRpcInvalidParams("invalid params: a position needs a 'line' and a 'character'") from None


def content_changes(params: Any) -> list[Change]:
    """Read by hand: this runs on every keystroke, and the first must not wait for lsprotocol."""
    changes = []
    for change in params["contentChanges"]:
        where = change.get("range")
        changes.append((where and Extent(place(where["start"]), place(where["end"])), text(change)))
    return changes


def text(holder: Any) -> str:
    if not isinstance(value := holder["text"], str):
        raise errors.JsonRpcInvalidParams("invalid params: 'text' must be a string")
    return value
