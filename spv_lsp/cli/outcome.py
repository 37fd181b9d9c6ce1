"""What `check` is asked for each file, and what comes of it. The cache keeps the second under the first."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

from spv_lsp.cli.files import shown_name
from spv_lsp.cli.repository import name_in_repository
from spv_lsp.text.diagnostic import Severity

Counts = Counter[tuple[str, Severity]]  # by code and severity


@dataclass(frozen=True)
class Request:
    fix: bool
    unsafe_fixes: bool
    style: str
    colour: bool

    def shown_name(self, name: str) -> str:
        """As this style writes a file's name, which can depend on the current folder and the repository."""
        if self.style == "sarif":
            from spv_lsp.cli.sarif import artifact_of  # the other formats start faster without it

            return str(artifact_of(name)["uri"])
        return name_in_repository(name) if self.style == "github" else shown_name(name)


@dataclass(frozen=True)
class Outcome:
    """Small, as diagnostics are printed next to their text."""

    entries: list[str]  # the diagnostics, in the chosen format
    counts: Counts  # also of those past the limit, which have no entry
    safe_fixes: int
    unsafe_fixes: int
    release: int
    pipeline: str  # in words, with where it comes from

    def as_json(self) -> object:
        counts = [(code, severity, count) for (code, severity), count in self.counts.items()]
        return [self.entries, counts, self.safe_fixes, self.unsafe_fixes, self.release, self.pipeline]

    @staticmethod
    def from_json(value: Any) -> Outcome | None:
        """None for anything but what `as_json` gives."""
        try:
            entries, counts, safe_fixes, unsafe_fixes, release, pipeline = value
            by_code = Counts({(str(code), Severity(severity)): int(count) for code, severity, count in counts})
            numbers = int(safe_fixes), int(unsafe_fixes), int(release)
            return Outcome(list(map(str, entries)), by_code, *numbers, str(pipeline))
        except (TypeError, ValueError):
            return None
