"""How a feature joins the server. See features/__init__.py for an example.

A handler runs only once the documents that it may read are fully analysed. It returns plain JSON (the fastest) or
lsprotocol objects. If it raises, the request is answered with an error and the server goes on.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from spv_lsp.server.client import without_links
from spv_lsp.server.document import Document
from spv_lsp.server.workspace import Workspace

_OnDocument = TypeVar("_OnDocument", bound=Callable[[Document, Any], object])
_OnWorkspace = TypeVar("_OnWorkspace", bound=Callable[[Workspace, Any], object])


class Refusal(JsonRpcException):
    """`raise Refusal("why")` declines a request, with a message that the editor shows to the user."""

    CODE = lsp.LSPErrorCodes.RequestFailed.value

    def __init__(self, message: str) -> None:
        super().__init__(without_links(message))


@dataclass(frozen=True)
class Handler:
    function: Callable[[Any, Any], object]
    params: Any  # the type that the params are checked against and turned into; `dict` leaves them as JSON
    on_document: bool


HANDLERS: dict[str, Handler] = {}
COMMANDS: dict[str, Callable[[Workspace, list[Any]], object]] = {}


def document_request(method: str, params: Any = None) -> Callable[[_OnDocument], _OnDocument]:
    """Register `function(document, params)` for a request whose params have a `textDocument`.

    `params` is the type of the params: by default lsprotocol's for the method, and `dict` for a method of our own.
    A request about a document that is not open is answered with null.
    """
    return lambda function: _register(method, function, params, True)


def workspace_request(method: str, params: Any = None) -> Callable[[_OnWorkspace], _OnWorkspace]:
    """Like `document_request`, for `function(workspace, params)`."""
    return lambda function: _register(method, function, params, False)


def command(name: str) -> Callable[[_OnWorkspace], _OnWorkspace]:
    """Register `function(workspace, arguments)` for workspace/executeCommand."""

    def register(function: _OnWorkspace) -> _OnWorkspace:
        COMMANDS[name] = function
        return function

    return register


def _register(method: str, function: Any, params: Any, on_document: bool) -> Any:
    if method in HANDLERS:
        raise ValueError(f"{method} already has a handler")
    standard = lsp.METHOD_TO_TYPES[method][2] if method in lsp.METHOD_TO_TYPES else None
    HANDLERS[method] = Handler(function, params or standard or dict, on_document)
    return function


@workspace_request(lsp.WORKSPACE_EXECUTE_COMMAND)
def _execute_command(workspace: Workspace, params: lsp.ExecuteCommandParams) -> object:
    if params.command not in COMMANDS:
        raise Refusal(f"unknown command '{params.command}'")
    return COMMANDS[params.command](workspace, list(params.arguments or ()))
