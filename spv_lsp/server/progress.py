"""A progress bar in the editor."""

from __future__ import annotations

from itertools import count

from spv_lsp.server.client import Client

_numbers = count(1)


class Progress:
    def __init__(self, client: Client, title: str) -> None:
        self._connection = client.connection
        self._title = title
        self._token = f"spv-lsp-{next(_numbers)}"
        self._percentage = 0
        self._begun = self._ended = False
        if client.supports("window.workDoneProgress"):
            self._connection.request("window/workDoneProgress/create", {"token": self._token}, self._begin)

    def report(self, fraction: float) -> None:
        percentage = min(int(100 * fraction), 100)
        if percentage > self._percentage:
            self._percentage = percentage
            self._send(kind="report", percentage=percentage)

    def end(self) -> None:
        self._ended = True
        self._send(kind="end")

    def _begin(self, _: object) -> None:
        self._begun = True
        self._send(kind="begin", title=self._title, percentage=self._percentage)
        if self._ended:  # the client holds the token until it has seen an end
            self.end()

    def _send(self, **value: object) -> None:
        if self._begun:
            self._connection.notify("$/progress", {"token": self._token, "value": value})
