"""The editor at the other end: what it can do, and how to tell it things."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol

Json = dict[str, Any]


class Declined(JsonRpcException):
    """`raise Declined("why")` declines a request, with a message that the editor shows to the user."""

    CODE = lsp.LSPErrorCodes.RequestFailed.value

    def __init__(self, message: str) -> None:
        super().__init__(_without_links(message))


def _without_links(message: str) -> str:
    """A message quotes users' files, and VS Code makes a link of [this](that)."""
    return message.replace("](", "] (")


class Client:
    def __init__(self, protocol: LanguageServerProtocol, capabilities: object) -> None:
        self.protocol = protocol
        self._capabilities = capabilities  # left as JSON: they may hold values newer than lsprotocol
        # A client that cannot be told to pull again would miss a change of settings, so it gets pushes.
        can_refresh = self.supports("workspace.diagnostics.refreshSupport")
        self.pulls_diagnostics = can_refresh and self.supports("textDocument.diagnostic")
        self.applies_edits = self.supports("workspace.applyEdit")
        self.takes_action_literals = self.supports("textDocument.codeAction.codeActionLiteralSupport")
        self.shows_related_information = any(
            self.supports(f"textDocument.{kind}.relatedInformation") for kind in ("publishDiagnostics", "diagnostic")
        )

    def capability(self, path: str) -> Any:
        """The value at a path such as "textDocument.hover.contentFormat", or None."""
        value = self._capabilities
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def supports(self, path: str, member: object = None) -> bool:
        """Whether a capability is on or, given `member`, whether it is a list that holds it."""
        value = self.capability(path)
        if member is not None:
            return isinstance(value, list) and member in value
        return value is not None and value is not False

    def takes(self, notification: str) -> bool:
        """Whether the editor's plugin shows one of our own notifications, in place of a `window/showMessage`."""
        return self.supports("experimental.notifications", notification)

    def show_message(self, text: str, kind: lsp.MessageType = lsp.MessageType.Warning) -> None:
        self.notify(lsp.WINDOW_SHOW_MESSAGE, {"type": kind, "message": _without_links(text)})

    def notify(self, method: str, params: object) -> None:
        self.protocol.notify(method, params)

    def request(self, method: str, params: object = None, then: Callable[[Any], None] | None = None) -> None:
        """Ask the client something. `then` gets the result as JSON, or None after an error."""
        answer = self.protocol.send_request(method, params)
        if then:
            answer.add_done_callback(lambda _: then(None if answer.exception() else answer.result()))
