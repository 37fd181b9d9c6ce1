"""The open documents and folders, and the configuration in force for each document."""

from __future__ import annotations

from pathlib import Path

from spv_lsp.config.resolver import Configuration, resolve, settings_over_editor
from spv_lsp.config.settings import Settings
from spv_lsp.options import Options
from spv_lsp.server.client import Client, Json
from spv_lsp.server.document import Document, path_of
from spv_lsp.server.editor_settings import EditorSettings
from spv_lsp.server.setting_reports import Report, SettingReports, reports_of


class Workspace:
    def __init__(self, client: Client, flags: Settings, initialization_options: object) -> None:
        self.client = client
        self.documents: dict[str, Document] = {}  # by URI
        self.folders: dict[Path, str] = {}  # the URI of each path
        self.editor_settings = EditorSettings(client, initialization_options)
        self._flags = flags
        self._reports = SettingReports(client)
        self._places: dict[str | None, tuple[Path | None, Path | None, Path | None]] = {}

    def change_folders(self, added: object, removed: object = None) -> None:
        """Both are lists of LSP workspace folders."""
        gone = _folders(removed)
        self.folders = {path: uri for path, uri in self.folders.items() if path not in gone} | _folders(added)
        self._places.clear()

    def configuration(self, uri: str | None) -> Configuration:
        """What is in force for a document as of now; for None, in the first workspace folder."""
        if uri not in self._places:
            self._places[uri] = self._place(uri)
        start, folder, base = self._places[uri]
        return resolve(start, self._flags, self.editor_settings.of(folder, base))

    def options(self, uri: str | None) -> Options:
        """The options for a document. Also tells the editor which of its settings are bad."""
        configuration = self.configuration(uri)
        self._reports.update(uri, self._reports_of(uri, configuration))
        return configuration.options

    def describe_settings(self, uri: str) -> Json:
        """For a status item: the bad settings of a document, and those that the editor's own cannot override."""
        configuration = self.configuration(uri)
        reports = self._reports_of(uri, configuration)
        stronger = settings_over_editor(self._places[uri][0], self._flags)
        return {
            "problems": [report.as_json() for report in reports],
            "projectFile": configuration.file.as_uri() if configuration.file else None,
            "projectKeys": [
                key for key, value in (("target", stronger.target), ("devices", stronger.devices)) if value is not None
            ],
        }

    def forget(self, uri: str) -> None:
        self.documents.pop(uri, None)
        self._places.pop(uri, None)
        self._reports.update(uri, [])

    def _reports_of(self, uri: str | None, configuration: Configuration) -> list[Report]:
        _, folder, _ = self._places[uri]
        return reports_of(configuration.problems, self.folders[folder] if folder else None)

    def _place(self, uri: str | None) -> tuple[Path | None, Path | None, Path | None]:
        """Where to look for spv-lsp.toml, the document's workspace folder, and where relative settings start."""
        path = path_of(uri) if uri else None
        around = [folder for folder in self.folders if path and path.is_relative_to(folder)]
        folder = max(around, key=lambda folder: len(folder.parts), default=None)
        base = folder or next(iter(self.folders), None)
        return path.parent if path else base, folder, base


def _folders(folders: object) -> dict[Path, str]:
    uris = [folder.get("uri") for folder in folders if isinstance(folder, dict)] if isinstance(folders, list) else []
    return {path: uri for uri in uris if isinstance(uri, str) and (path := path_of(uri))}
