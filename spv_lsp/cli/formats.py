"""The ways to print a diagnostic. Lines and columns start at 1 here, and columns count code points."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from spv_lsp.cli.repository import name_in_repository
from spv_lsp.cli.terminal import printable, width
from spv_lsp.config.problems import SettingProblem
from spv_lsp.text.diagnostic import Diagnostic, Note, Severity
from spv_lsp.text.source import Position, Range, Source

_EXCERPT = 160  # characters of a long line that are shown
_LEAD = 60  # of them, before the culprit
_TAB = "    "
_BOLD, _GUTTER = "1", "1;34"
_COLOURS = {Severity.ERROR: "1;31", Severity.WARNING: "1;33", Severity.INFORMATION: "1;36", Severity.HINT: "1;32"}
_GITHUB_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning"}
_GITHUB_DATA = str.maketrans({"%": "%25", "\n": "%0A"})
_GITHUB_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


@dataclass(frozen=True)
class Page:
    """The file that diagnostics are about, and how to show it."""

    name: str
    source: Source
    colour: bool = False

    def place(self, position: Position) -> str:
        return printable(f"{self.name}:{position.line + 1}:{position.column + 1}")

    def paint(self, style: str, text: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour else text


def full(page: Page, diagnostic: Diagnostic) -> str:
    start = diagnostic.range.start
    number = str(start.line + 1)
    margin = " " * len(number)
    text, indent, length = _excerpt(page.source, diagnostic.range)
    carets = page.paint(_COLOURS[diagnostic.severity], "^" * length)
    lines = [
        f"{_label(page, diagnostic)}: {page.paint(_BOLD, printable(diagnostic.message))}",
        f"{margin} {page.paint(_GUTTER, '-->')} {page.place(start)}",
        f"{page.paint(_GUTTER, f' {number} |')} {text}".rstrip(),
        f"{page.paint(_GUTTER, f' {margin} |')} {' ' * indent}{carets}",
        *(f"{margin} {page.paint(_BOLD, 'note')}: {_note(page, note)}" for note in diagnostic.notes),
    ]
    return "\n".join(lines) + "\n"


def concise(page: Page, diagnostic: Diagnostic) -> str:
    place = page.paint(_BOLD, page.place(diagnostic.range.start))
    return f"{place}: {_label(page, diagnostic)}: {printable(diagnostic.message)}"


def github(page: Page, diagnostic: Diagnostic) -> str:
    start = diagnostic.range.start
    properties = {"file": page.name, **_github_range(diagnostic.range), "title": f"spv-lsp ({diagnostic.code})"}
    lines = [f"{page.place(start)}: {printable(diagnostic.message)}"]  # the log shows the message but not the place
    lines += [f"note: {_note(page, note)}" for note in diagnostic.notes]
    return _workflow_command(_GITHUB_LEVELS.get(diagnostic.severity, "notice"), properties, "\n".join(lines))


def github_failure(name: str, reason: str) -> str:
    name = name_in_repository(name)
    return _workflow_command("error", {"file": name, "title": "spv-lsp"}, printable(f"{name}: {reason}"))


def github_bad_setting(problem: SettingProblem, strict: bool) -> str:
    properties: dict[str, object] = {}
    message = problem.message
    if problem.file:
        name = name_in_repository(str(problem.file))
        properties, message = {"file": name, **_github_range(problem.range)}, f"{name}: {message}"
    properties["title"] = "spv-lsp (bad setting)"
    return _workflow_command("error" if strict else "warning", properties, printable(message))


def json_record(page: Page, diagnostic: Diagnostic) -> str:
    return json.dumps(
        {
            "path": page.name,
            **_json_range(diagnostic.range),
            "severity": diagnostic.severity.value,
            "code": diagnostic.code,
            "message": diagnostic.message,
            "notes": [{**_json_range(note.range), "message": note.message} for note in diagnostic.notes],
        }
    )


def json_document(arrays: Mapping[str, list[str]]) -> str:
    """One record a line, so that the output also suits grep and diff."""

    def array(items: list[str]) -> str:
        return "[" + ",".join(f"\n    {item}" for item in items) + ("\n  ]" if items else "]")

    return "{\n" + ",\n".join(f'  "{key}": {array(items)}' for key, items in arrays.items()) + "\n}"


FORMATS: Mapping[str, Callable[[Page, Diagnostic], str]] = {
    "full": full,
    "concise": concise,
    "json": json_record,
    "github": github,
}


def _label(page: Page, diagnostic: Diagnostic) -> str:
    return page.paint(_COLOURS[diagnostic.severity], f"{diagnostic.severity.value}[{diagnostic.code}]")


def _note(page: Page, note: Note) -> str:
    return f"{printable(note.message.removesuffix(' here'))} at {page.place(note.range.start)}"


def _excerpt(source: Source, where: Range) -> tuple[str, int, int]:
    """The first line of a range as it is shown, and the cells before and under the range."""
    line = source.lines[min(where.start.line, len(source.lines) - 1)]
    first = 0 if len(line) <= _EXCERPT or where.start.column <= _LEAD + 3 else where.start.column - _LEAD
    text = line[first : first + _EXCERPT].rstrip("\r\n")
    start = where.start.column - first
    end = where.end.column - first if where.end.line == where.start.line else len(text)
    opening = "..." if first else ""
    closing = "..." if line[first + _EXCERPT : first + _EXCERPT + 1].strip("\r\n") else ""

    def shown(stop: int) -> str:
        return opening + printable(text[:stop].replace("\t", _TAB))

    indent = width(shown(start))
    return shown(len(text)) + closing, indent, max(width(shown(end)) - indent, 1)


def _json_range(where: Range) -> dict[str, dict[str, int]]:
    return {name: {"line": line + 1, "column": column + 1} for name, (line, column) in where._asdict().items()}


def _github_range(where: Range | None) -> dict[str, int]:
    if where is None:
        return {}
    start, end = where
    lines = {"line": start.line + 1, "endLine": end.line + 1}
    # GitHub takes columns only within one line.
    return lines | {"col": start.column + 1, "endColumn": end.column + 1} if start.line == end.line else lines


def _workflow_command(level: str, properties: Mapping[str, object], message: str) -> str:
    listed = ",".join(f"{key}={printable(str(value)).translate(_GITHUB_PROPERTY)}" for key, value in properties.items())
    return f"::{level} {listed}::{message.translate(_GITHUB_DATA)}"
