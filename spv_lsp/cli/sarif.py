"""`spv-lsp check --format sarif`: SARIF 2.1.0, which code scanning services and IDEs import."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from spv_lsp import __version__
from spv_lsp.cli.explain import as_markdown, as_plain_text
from spv_lsp.cli.files import STDIN, FileError
from spv_lsp.cli.repository import real_path, repository_root
from spv_lsp.cli.terminal import printable
from spv_lsp.config.problems import SettingProblem
from spv_lsp.text.diagnostic import Diagnostic, Fix, Severity
from spv_lsp.text.source import Range

Json = dict[str, Any]

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
MOST_RESULTS = 25_000  # GitHub refuses a run with more
_ROOT = "SRCROOT"
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFORMATION: "note", Severity.HINT: "note"}


def result(name: str, diagnostic: Diagnostic, fix: Fix | None) -> str:
    artifact = artifact_of(name)
    found: Json = {
        "ruleId": diagnostic.code,
        "level": _LEVELS[diagnostic.severity],
        "message": _message(diagnostic.message),
        "locations": [_location(artifact, diagnostic.range)],
    }
    if diagnostic.notes:
        found["relatedLocations"] = [
            {"id": number, **_location(artifact, note.range), "message": _message(note.message)}
            for number, note in enumerate(diagnostic.notes, 1)
        ]
    if fix:
        found["fixes"] = [_fix(artifact, fix)]
    return json.dumps(found)


def document(records: list[str], failures: Sequence[FileError], bad_settings: Iterable[SettingProblem]) -> str:
    """One run, from what `result` gave for each diagnostic."""
    every_result = [json.loads(record) for record in records]
    results = _most_severe(every_result)
    codes = sorted({found["ruleId"] for found in results})
    notifications = [_notification("error", str(error), error.name) for error in failures]
    if cut := cut_notice(len(records)):
        notifications.append(_notification("warning", cut, None))
    invocation = {
        "executionSuccessful": not failures and all(found["ruleId"] != "internal-error" for found in every_result),
        "toolExecutionNotifications": notifications,
        "toolConfigurationNotifications": [
            _notification("warning", problem.message, str(problem.file or ""), problem.range)
            for problem in bad_settings
        ],
    }
    run = {
        "tool": {"driver": {"name": "spv-lsp", "version": __version__, "rules": _rules(codes)}},
        "originalUriBaseIds": {_ROOT: {"uri": _root().as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],  # by default a lone CR ends no line
        "invocations": [invocation],
        "results": [found | {"ruleIndex": codes.index(found["ruleId"])} for found in results],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def cut_notice(count: int) -> str | None:
    """What to tell the user, if a log cannot hold that many results."""
    kept = f"the SARIF log holds {MOST_RESULTS:,} of {count:,} results, errors first, since GitHub takes no more"
    return kept if count > MOST_RESULTS else None


def _most_severe(results: list[Json]) -> list[Json]:
    """They stay in the order of their files."""
    levels = list(_LEVELS.values())
    ranked = sorted(range(len(results)), key=lambda index: levels.index(results[index]["level"]))
    return [results[index] for index in sorted(ranked[:MOST_RESULTS])]


def _notification(level: str, text: str, name: str | None, where: Range | None = None) -> Json:
    places = [_location(artifact_of(name), where)] if name else []
    return {"level": level, "message": _message(text), "locations": places}


def _rules(names: list[str]) -> list[Json]:
    from spv_lsp.checks.rules import all_codes

    codes = all_codes()
    return [
        {
            "id": code.name,
            "shortDescription": {"text": code.name.replace("-", " ").capitalize()},
            "fullDescription": {"text": code.explanation},
            "help": {"text": as_plain_text(code), "markdown": as_markdown(code)},
            **({"helpUri": code.citations[0].url} if code.citations else {}),
            "defaultConfiguration": {"level": _LEVELS[code.severity]},
        }
        for code in (codes[name] for name in names)
    ]


def _root() -> Path:
    return repository_root(Path.cwd()) or Path.cwd()


def artifact_of(name: str) -> Json:
    if name == STDIN:
        return {"uri": "stdin"}
    path, root = real_path(name), _root()
    if not path.is_relative_to(root):
        return {"uri": path.as_uri()}
    return {"uri": quote(os.fsencode(path.relative_to(root).as_posix())), "uriBaseId": _ROOT}


def _message(text: str) -> Json:
    """SARIF takes `{0}` for a placeholder and `[a](b)` for a link, and a symbol's name can hold either."""
    text = printable(text).replace("{", "{{").replace("}", "}}")
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text}


def _region(where: Range) -> Json:
    (line, column), (end_line, end_column) = where
    return {"startLine": line + 1, "startColumn": column + 1, "endLine": end_line + 1, "endColumn": end_column + 1}


def _location(artifact: Json, where: Range | None) -> Json:
    return {"physicalLocation": {"artifactLocation": artifact, **({"region": _region(where)} if where else {})}}


def _fix(artifact: Json, fix: Fix) -> Json:
    replacements = [{"deletedRegion": _region(where), "insertedContent": {"text": text}} for where, text in fix.edits]
    return {
        "description": _message(fix.title),
        "artifactChanges": [{"artifactLocation": artifact, "replacements": replacements}],
    }
