"""The editor's settings, by whichever of the protocol's three ways they come."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from spv_lsp.config.settings import KEYS, Settings, parse_settings
from spv_lsp.server.client import Client, Json

SECTION = "spv-lsp"
# In our section, but read by the editor's plugin.
_CLIENT_KEYS = {"python", "serverPath", "toolsPath", "litPath", "mlirOpt", "lowerOnSave", "lowerTimeout", "trace"}


class EditorSettings:
    """initializationOptions, overlaid by the settings that the editor pushed last, and by those that we asked for."""

    def __init__(self, client: Client, initial: object) -> None:
        self._client = client
        self._initial = _table(initial.get(SECTION, initial)) if isinstance(initial, dict) else {}
        self._pushed: Json = {}
        self._pulled: dict[Path | None, Json] = {}
        self._parsed: dict[tuple[Path | None, Path | None], Settings] = {}

    def of(self, folder: Path | None, base: Path | None) -> Settings:
        """The settings of a workspace folder, or of files outside all of them. Relative paths start at `base`."""
        if (folder, base) not in self._parsed:
            table = {**self._initial, **self._pushed, **self._pulled.get(folder, {})}
            ours = {key: value for key, value in table.items() if key not in _CLIENT_KEYS}
            self._parsed[folder, base] = parse_settings(ours, "editor settings", base)
        return self._parsed[folder, base]

    def push(self, settings: object) -> None:
        """Take the payload of didChangeConfiguration: our section, bare or under its name, or that of others."""
        table = _table(settings)
        if SECTION in table or settings in ({}, []) or any(key in table for key in KEYS):  # [] is Lua's empty table
            self._pushed = _table(table.get(SECTION, table))
            self._initial = _without_copies(self._initial, self._pushed)
            self._parsed.clear()

    def pull(self, folders: dict[Path, str], then: Callable[[], None]) -> None:
        """Ask for the settings of each workspace folder (by path and URI), if the client can be asked."""
        scopes = [None, *folders]

        def take(answers: object) -> None:
            self._pulled = dict(zip(scopes, map(_table, answers if isinstance(answers, list) else ()), strict=False))
            self._initial = _without_copies(self._initial, self._pulled.get(None, {}))
            self._pushed = _without_copies(self._pushed, self._pulled.get(None, {}))
            self._parsed.clear()
            then()

        if self._client.supports("workspace.configuration"):
            items = [{"section": SECTION}, *({"section": SECTION, "scopeUri": uri} for uri in folders.values())]
            self._client.request("workspace/configuration", {"items": items}, take)


def _without_copies(weaker: Json, stronger: Json) -> Json:
    """Many editors send one setting in several ways. Were the copy kept, it would outlast the setting's removal."""
    return {key: value for key, value in weaker.items() if key not in stronger or stronger[key] != value}


def _table(value: object) -> Json:
    return value if isinstance(value, dict) else {}
