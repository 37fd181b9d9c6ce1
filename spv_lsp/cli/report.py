"""Print the results of `spv-lsp check` as they come, and keep the tally."""

from __future__ import annotations

import json
import sys
from dataclasses import dataclass, field
from typing import TextIO

from spv_lsp.cli.files import FileError, shown_name
from spv_lsp.cli.formats import github_bad_setting, github_failure, json_document
from spv_lsp.cli.outcome import Counts, Outcome
from spv_lsp.cli.terminal import Counter, Exit, complain, printable_json
from spv_lsp.config.problems import SettingProblem
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.spelling import counted

_NOUNS = {severity: severity.value for severity in Severity} | {Severity.INFORMATION: "information message"}


@dataclass(frozen=True)
class Checked:
    """What a worker hands back for one file."""

    outcome: Outcome
    problems: tuple[SettingProblem, ...]
    description: str
    fixed: bool


@dataclass
class Report:
    style: str
    stream: TextIO
    counter: Counter
    strict: bool
    verbose: bool
    statistics: bool
    files: int = 0
    fixed: int = 0
    safe_fixes: int = 0
    unsafe_fixes: int = 0
    counts: Counts = field(default_factory=Counts)
    problems: dict[SettingProblem, None] = field(default_factory=dict)
    failures: list[FileError] = field(default_factory=list)
    records: list[str] = field(default_factory=list)  # for the formats that are one document

    def add(self, checked: Checked) -> None:
        outcome = checked.outcome
        self.files += 1
        self.fixed += checked.fixed
        self.counts.update(outcome.counts)
        self.safe_fixes += outcome.safe_fixes
        self.unsafe_fixes += outcome.unsafe_fixes
        for problem in checked.problems:
            if problem not in self.problems:
                self.problems[problem] = None
                self._say(str(problem), "warning")
                if self.style == "github":
                    self._print(github_bad_setting(problem, self.strict))
        if self.verbose:
            self._say(checked.description, "note")
        if self.style in ("json", "sarif"):
            self.records += outcome.entries
        elif outcome.entries and not self._prints_only_statistics:
            self._print("\n".join(outcome.entries))

    def fail(self, error: FileError) -> None:
        self.failures.append(error)
        if self.style == "github":
            self._print(github_failure(error.name, error.reason))
        else:
            self._say(str(error), "error")

    def close(self) -> None:
        self.counter.clear()

    def finish(self) -> None:
        if self.style == "json":
            self._print(printable_json(json_document(self._json_arrays())))
            return
        if self.style == "sarif":
            from spv_lsp.cli import sarif  # the other formats start faster without it

            self._print(printable_json(sarif.document(self.records, self.failures, self.problems)))
            if notice := sarif.cut_notice(len(self.records)):
                self._say(notice, "warning")
        if self.statistics and self.counts:
            print(self._table(), file=self.stream if self._prints_only_statistics else sys.stderr, flush=True)
        if self.files:
            print(self._summary(), file=sys.stderr)

    def exit_code(self) -> Exit:
        if self.failures or any(code == "internal-error" for code, _ in self.counts):
            return Exit.COULD_NOT_RUN
        warned = self._count(Severity.WARNING) or self.problems
        return Exit.FINDINGS if self._count(Severity.ERROR) or (self.strict and warned) else Exit.OK

    @property
    def _prints_only_statistics(self) -> bool:
        """In the formats for people. A program still gets what it expects."""
        return self.statistics and self.style in ("full", "concise")

    def _count(self, severity: Severity) -> int:
        return sum(count for (_, kind), count in self.counts.items() if kind is severity)

    def _rows(self) -> list[tuple[int, Severity, str]]:
        """The most frequent code first."""
        rows = ((count, severity, code) for (code, severity), count in sorted(self.counts.items()))
        return sorted(rows, key=lambda row: -row[0])

    def _table(self) -> str:
        rows = self._rows()
        digits, letters = len(str(rows[0][0])), max(len(severity) for _, severity, _ in rows)
        return "\n".join(f"{count:{digits}}  {severity:{letters}}  {code}" for count, severity, code in rows)

    def _json_arrays(self) -> dict[str, list[str]]:
        failures = [json.dumps({"path": shown_name(error.name), "message": error.reason}) for error in self.failures]
        arrays = {"diagnostics": self.records, "failures": failures}
        if self.statistics:
            arrays["statistics"] = [
                json.dumps({"code": code, "severity": severity.value, "count": count})
                for count, severity, code in self._rows()
            ]
        return arrays

    def _summary(self) -> str:
        tally = {noun: self._count(kind) for kind, noun in _NOUNS.items()} | {"bad setting": len(self.problems)}
        found = ", ".join(counted(number, noun) for noun, number in tally.items() if number)
        parts = [
            f"{found or 'No problems'} in {counted(self.files, 'file')}",
            self.fixed and f"{counted(self.fixed, 'file')} fixed",
            self.safe_fixes and f"{self.safe_fixes} fixable with --fix",
            self.unsafe_fixes and f"{self.unsafe_fixes} fixable with --fix --unsafe-fixes",
            self.failures and f"{len(self.failures)} more failed",
        ]
        return "; ".join(str(part) for part in parts if part)

    def _print(self, text: str) -> None:
        self.counter.clear()
        print(text, file=self.stream, flush=True)

    def _say(self, message: str, kind: str) -> None:
        self.counter.clear()
        complain(message, kind)
