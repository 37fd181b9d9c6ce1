"""Tell the editor of bad settings, for exactly as long as they are bad."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from spv_lsp.config.problems import SettingProblem
from spv_lsp.server.client import Client, Json
from spv_lsp.server.document import SEVERITIES, SOURCE
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.source import Position, Range

SETTING_PROBLEMS = "spv-lsp/settingProblems"
_MOST_PROBLEMS = 100
_START = Range(Position(0, 0), Position(0, 0))


class Report(NamedTuple):
    problem: SettingProblem
    folder: str | None  # the URI of the workspace folder whose editor settings have the problem

    def as_json(self) -> Json:
        file = self.problem.file
        location = file and {"uri": file.as_uri(), "range": _lsp_range(self.problem)}
        return {"message": self.problem.message, "key": self.problem.key, "location": location, "folder": self.folder}


def reports_of(problems: Iterable[SettingProblem], folder: str | None) -> list[Report]:
    return [Report(problem, None if problem.file else folder) for problem in problems][:_MOST_PROBLEMS]


class SettingReports:
    """A problem in an spv-lsp.toml is a diagnostic on that file. Only the editor knows where its own settings are."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._by_user: dict[str | None, list[Report]] = {}  # by the document that they affect; None is the workspace
        self._shown: list[Report] = []

    def update(self, user: str | None, reports: list[Report]) -> None:
        if reports == self._by_user.get(user, []):
            return
        self._by_user[user] = reports
        if not reports:
            del self._by_user[user]
        before, self._shown = self._shown, list(dict.fromkeys(one for some in self._by_user.values() for one in some))
        if set(before) != set(self._shown):
            self._publish(before)
            self._announce(before)

    def _publish(self, before: list[Report]) -> None:
        for file in {problem.file for problem, _ in set(before) ^ set(self._shown) if problem.file}:
            diagnostics = [_diagnostic(problem) for problem, _ in self._shown if problem.file == file]
            params = {"uri": file.as_uri(), "diagnostics": diagnostics}
            self._client.notify("textDocument/publishDiagnostics", params)

    def _announce(self, before: list[Report]) -> None:
        if self._client.takes(SETTING_PROBLEMS):
            self._client.notify(SETTING_PROBLEMS, {"problems": [one.as_json() for one in self._shown]})
            return
        known = {problem for problem, _ in before}
        for problem in dict.fromkeys(problem for problem, _ in self._shown):
            if problem not in known and not problem.file:
                self._client.show_message(f"spv-lsp: {problem}")


def _diagnostic(problem: SettingProblem) -> Json:
    severity = Severity.WARNING if problem.key else Severity.ERROR  # none of it applies
    return {
        "range": _lsp_range(problem),
        "severity": SEVERITIES[severity],
        "code": "bad-setting",
        "source": SOURCE,
        "message": problem.message,
    }


def _lsp_range(problem: SettingProblem) -> Json:
    start, end = ({"line": line, "character": column} for line, column in problem.range or _START)
    return {"start": start, "end": end}
