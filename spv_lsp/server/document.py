"""An open document: its analysis, and the conversion of its positions to and from LSP."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from lsprotocol import types as lsp
from pygls.uris import to_fs_path

from spv_lsp.analysis import Analysis
from spv_lsp.checks.engine.listing import Entry
from spv_lsp.server.client import Client, Json
from spv_lsp.server.encoded import Encoded, encode, encoded_list, moved
from spv_lsp.server.params import Extent, Place
from spv_lsp.server.recent_edits import RecentEdits
from spv_lsp.text.diagnostic import Diagnostic, Severity
from spv_lsp.text.source import Position, Range, TextEdit

SOURCE = "spv-lsp"
_UNNECESSARY = 1  # a tag
SEVERITIES = {Severity.ERROR: 1, Severity.WARNING: 2, Severity.INFORMATION: 3, Severity.HINT: 4}


def path_of(uri: str) -> Path | None:
    """The path of a file URI; None for an unsaved buffer and the like."""
    try:
        parts = urlsplit(uri)
        is_local = parts.scheme == "file" and parts.netloc.lower() in ("", "localhost")
        if is_local and os.name == "posix":  # where a name is bytes, such as the Latin-1 of caf%E9
            path: str | None = os.fsdecode(unquote_to_bytes(parts.path))
        else:
            path = to_fs_path(f"file://{parts.path}" if is_local else uri)
    except ValueError:
        return None
    return Path(path) if path else None


class Document:
    """What goes to the client is plain JSON, which costs a fraction of lsprotocol's objects to send."""

    def __init__(
        self, uri: str, version: int | None, analysis: Analysis, client: Client, describe_settings: Callable[[], Json]
    ) -> None:
        self.uri = uri
        self.version = version
        self.analysis = analysis
        self.client = client
        self.describe_settings = describe_settings
        self.path = path_of(uri)
        self.recent_edits = RecentEdits()
        self._sent: list[tuple[int | None, list[Json]]] = []  # edits on their way through the editor, by version

    def position(self, position: lsp.Position | Place) -> Position:
        """The nearest position in the text."""
        return self.analysis.source.from_utf16(position.line, position.character)

    def range(self, where: lsp.Range | Extent) -> Range:
        return Range(*sorted([self.position(where.start), self.position(where.end)]))

    def lsp_position(self, position: Position) -> Json:
        return {"line": position.line, "character": self.analysis.source.utf16_column(position)}

    def lsp_range(self, where: Range) -> Json:
        return {"start": self.lsp_position(where.start), "end": self.lsp_position(where.end)}

    def lsp_location(self, where: Range) -> Json:
        return {"uri": self.uri, "range": self.lsp_range(where)}

    def lsp_edit(self, edit: TextEdit) -> Json:
        return {"range": self.lsp_range(edit.range), "newText": edit.text}

    def lsp_workspace_edit(self, edits: Iterable[TextEdit]) -> Json:
        """Edits to this document, tied to its version if the client can check that."""
        return self._workspace_edit([self.lsp_edit(edit) for edit in edits])

    def apply(self, label: str, changes: list[Json]) -> None:
        """Have the editor apply edits, as a command does. Asking twice, as by a double click, applies them once."""
        sent = (self.version, changes)
        if sent in self._sent:
            return
        self._sent = [*(earlier for earlier in self._sent if earlier[0] == self.version), sent]

        def answered(answer: object) -> None:
            if not (isinstance(answer, dict) and answer.get("applied")) and sent in self._sent:
                self._sent.remove(sent)

        params = {"label": label, "edit": self._workspace_edit(changes)}
        self.client.request("workspace/applyEdit", params, answered)

    def _workspace_edit(self, changes: list[Json]) -> Json:
        if self.client.supports("workspace.workspaceEdit.documentChanges"):
            return {"documentChanges": [{"textDocument": {"uri": self.uri, "version": self.version}, "edits": changes}]}
        return {"changes": {self.uri: changes}}

    def diagnostics(self) -> Encoded | list[Json]:
        """Each entry keeps its JSON, with the line for which that was written."""
        entries = self.analysis.entries()
        if entries is None:
            return [self.lsp_diagnostic(diagnostic) for diagnostic in self.analysis.diagnostics()]
        return encoded_list([each.encoded if each.encoded_at == each.line else self._encode(each) for each in entries])

    def _encode(self, entry: Entry) -> str:
        has_lines_in_message = "(line " in entry.encoded
        if entry.encoded_at is None or has_lines_in_message:
            entry.encoded = encode(self.lsp_diagnostic(entry.diagnostic))
        else:
            entry.encoded = moved(entry.encoded, entry.line - entry.encoded_at)
        entry.encoded_at = entry.line
        return entry.encoded

    def lsp_diagnostic(self, diagnostic: Diagnostic) -> Json:
        result: Json = {
            "range": self.lsp_range(diagnostic.range),
            "severity": SEVERITIES[diagnostic.severity],
            "code": diagnostic.code,
            "source": SOURCE,
            "message": diagnostic.message,
        }
        if diagnostic.notes and self.client.shows_related_information:
            result["relatedInformation"] = [
                {"location": self.lsp_location(note.range), "message": note.message} for note in diagnostic.notes
            ]
        else:
            for note in diagnostic.notes:
                result["message"] += f"\nnote: {note.message} (line {note.range.start.line + 1})"
        if diagnostic.citation and self.client.supports("textDocument.publishDiagnostics.codeDescriptionSupport"):
            result["codeDescription"] = {"href": diagnostic.citation.url}
        if diagnostic.unnecessary:
            result["tags"] = [_UNNECESSARY]
        return result
