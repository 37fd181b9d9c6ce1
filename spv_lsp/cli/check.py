"""`spv-lsp check`: print the diagnostics of files."""

from __future__ import annotations

import argparse
import collections
import sys
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import TextIO

from spv_lsp.analysis import Analysis
from spv_lsp.cli.files import STDIN, FileError, TextFile, find_files, read_file, shown_name, write_file
from spv_lsp.cli.flags import Subparsers, add_paths, add_settings_flags, configuration_of, flag_settings
from spv_lsp.cli.formats import FORMATS, Page, github_failure, json_document
from spv_lsp.cli.parallel import map_files
from spv_lsp.cli.terminal import Counter, Exit, complain, wants_colour
from spv_lsp.config.resolver import Configuration
from spv_lsp.config.settings import Settings
from spv_lsp.dialect.releases import NEIGHBOURS
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.spelling import counted, listing

_MOST_ROUNDS = 20  # of fixing; a real file needs two or three
_NOUNS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFORMATION: "remark", Severity.HINT: "hint"}


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "check",
        help="print the diagnostics of files",
        description="Print the diagnostics of files. Exits 0 without errors, 1 with errors, 2 if it could not run.",
    )
    add_paths(parser)
    parser.add_argument("--format", choices=FORMATS, default="full", help="how to print diagnostics (default: full)")
    parser.add_argument("--strict", action="store_true", help="exit 1 on warnings too")
    parser.add_argument("--fix", action="store_true", help="add what triples lack, then print what is left")
    parser.add_argument("--verbose", action="store_true", help="show the MLIR release and the settings of each file")
    add_settings_flags(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    names, errors = find_files(arguments.paths)
    stream = sys.stderr if arguments.fix and STDIN in names else sys.stdout  # the fixed text takes stdout
    report = _Report(arguments.format, stream, arguments.verbose, Counter(len(names)))
    work = partial(_check, flag_settings(arguments), arguments.fix, arguments.format, wants_colour(stream))
    for error in errors:
        report.fail(error)
    with closing(map_files(work, names)) as results, closing(report):
        for done, result in enumerate(results, 1):
            if isinstance(result, FileError):
                report.fail(result)
            else:
                report.add(result)
            report.counter.show(done)
    report.finish()
    return report.exit_code(arguments.strict)


@dataclass(frozen=True)
class _Checked:
    """What a worker hands back: small, as diagnostics are printed next to their text."""

    entries: list[str]
    severities: list[Severity]
    problems: tuple[str, ...]  # with the settings
    description: str
    fixed: bool


def _check(flags: Settings, fix: bool, style: str, colour: bool, name: str) -> _Checked:
    file = read_file(name)
    text = file.text
    try:
        configuration = configuration_of(name, flags)
        with closing(Analysis(text, configuration.options)) as analysis:
            if fix:
                text = _fixed(analysis)
            diagnostics = analysis.diagnostics()
            page = Page(shown_name(name), analysis.source, colour)
            return _Checked(
                [FORMATS[style](page, diagnostic) for diagnostic in diagnostics],
                [diagnostic.severity for diagnostic in diagnostics],
                configuration.problems,
                _describe(file, configuration, analysis.release),
                fixed=text != file.text,
            )
    finally:
        if fix:  # also after a failure: an editor that pipes its buffer through must get it back
            write_file(file, text)


def _fixed(analysis: Analysis) -> str:
    from spv_lsp.ide.actions.fixes import fix_all  # a plain check starts faster without it

    for _ in range(_MOST_ROUNDS):
        edits = sorted(fix_all(analysis), key=lambda edit: edit.range)
        if not edits:
            break
        for edit in reversed(edits):
            analysis.edit(edit.range, edit.text)
    return analysis.source.text


def _describe(file: TextFile, configuration: Configuration, release: int) -> str:
    options = configuration.options
    chosen = f"MLIR {release} ({'pinned' if options.release else 'auto'})"
    if release in NEIGHBOURS:
        chosen = f"MLIR {release} (pinned; accepts what {listing(NEIGHBOURS[release])} accepts)"
    facts = [
        f"dialect {configuration.dialect_file}" if configuration.dialect_file else chosen,
        f"default target {options.target}" if options.target else "no default target",
        f"settings from {configuration.file}" if configuration.file else "no spv-lsp.toml",
        file.encoding.codec,
    ]
    return f"{shown_name(file.name)}: {'; '.join(facts)}"


@dataclass
class _Report:
    """Prints results as they come, and keeps the tally."""

    style: str
    stream: TextIO
    verbose: bool
    counter: Counter
    files: int = 0
    fixed: int = 0
    counts: collections.Counter[Severity] = field(default_factory=collections.Counter)
    problems: set[str] = field(default_factory=set)
    failures: list[tuple[str, str]] = field(default_factory=list)
    records: list[str] = field(default_factory=list)

    def add(self, checked: _Checked) -> None:
        self.files += 1
        self.fixed += checked.fixed
        self.counts.update(checked.severities)
        for problem in checked.problems:
            if problem not in self.problems:
                self.problems.add(problem)
                self._say(problem, "warning")
        if self.verbose:
            self._say(checked.description, "note")
        if self.style == "json":
            self.records += checked.entries
        elif checked.entries:
            self._print("\n".join(checked.entries))

    def fail(self, error: FileError) -> None:
        self.failures.append((shown_name(error.name), error.reason))
        if self.style == "github":
            self._print(github_failure(*self.failures[-1]))
        else:
            self._say(str(error), "error")

    def close(self) -> None:
        self.counter.clear()

    def finish(self) -> None:
        if self.style == "json":
            self._print(json_document(self.records, self.failures))
        elif self.files:
            tally = {noun: self.counts[kind] for kind, noun in _NOUNS.items()} | {"bad setting": len(self.problems)}
            found = ", ".join(counted(number, noun) for noun, number in tally.items() if number)
            parts = [
                f"{found or 'No problems'} in {counted(self.files, 'file')}",
                self.fixed and f"{counted(self.fixed, 'file')} fixed",
                self.failures and f"{len(self.failures)} more failed",
            ]
            print("; ".join(str(part) for part in parts if part), file=sys.stderr)

    def exit_code(self, strict: bool) -> Exit:
        if self.failures:
            return Exit.COULD_NOT_RUN
        warned = self.counts[Severity.WARNING] or self.problems
        return Exit.FINDINGS if self.counts[Severity.ERROR] or (strict and warned) else Exit.OK

    def _print(self, text: str) -> None:
        self.counter.clear()
        print(text, file=self.stream, flush=True)

    def _say(self, message: str, kind: str) -> None:
        self.counter.clear()
        complain(message, kind)
