"""A progress bar in the editor."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count

from lsprotocol import types as lsp

from spv_lsp.server.client import Client

_numbers = count(1)


class Progress:
    """It may be used before the client has agreed to show it. With `on_cancel`, it has a button to cancel."""

    def __init__(self, client: Client, title: str, on_cancel: Callable[[], None] | None = None) -> None:
        self._bars = client.protocol.progress
        self._title = title
        self._on_cancel = on_cancel
        self._token = f"spv-lsp-{next(_numbers)}"
        self._percentage = 0
        self._begun = self._ended = False
        if client.supports("window.workDoneProgress"):
            self._bars.create(self._token, self._begin)

    def report(self, fraction: float) -> None:
        percentage = min(int(100 * fraction), 100)
        if percentage > self._percentage:
            self._percentage = percentage
            if self._begun:
                self._bars.report(self._token, lsp.WorkDoneProgressReport(percentage=percentage))

    def end(self) -> None:
        self._ended = True
        if self._begun:
            self._bars.end(self._token, lsp.WorkDoneProgressEnd())

    def _begin(self, _: object) -> None:
        self._begun = True
        begin = lsp.WorkDoneProgressBegin(self._title, percentage=self._percentage)
        if on_cancel := self._on_cancel:
            begin.cancellable = True
            self._bars.tokens[self._token].add_done_callback(lambda _: on_cancel())
        self._bars.begin(self._token, begin)
        if self._ended:  # the client holds the token until it has seen an end
            self.end()
