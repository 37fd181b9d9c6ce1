"""`spv-lsp check`: print the diagnostics of files."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial

from spv_lsp.cli.cache import Cache
from spv_lsp.cli.files import STDIN, FileError, TextFile, read_file, shown_name, write_file
from spv_lsp.cli.flags import Subparsers, add_paths, add_settings_flags, configuration_of, files_of, flag_settings
from spv_lsp.cli.formats import FORMATS
from spv_lsp.cli.outcome import Outcome, Request
from spv_lsp.cli.parallel import map_files
from spv_lsp.cli.report import Checked, Report
from spv_lsp.cli.terminal import Counter, wants_colour
from spv_lsp.config.resolver import Configuration
from spv_lsp.config.settings import Settings
from spv_lsp.dialect.releases import NEIGHBOURS, TRUNK, TRUNK_ORIGIN
from spv_lsp.text.spelling import listing


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "check",
        help="print the diagnostics of files",
        description="Print the diagnostics of files. Exits 0 without errors, 1 with errors, 2 if it could not run.",
    )
    add_paths(parser)
    styles = [*FORMATS, "sarif"]
    parser.add_argument("--format", choices=styles, default="full", help="how to print diagnostics (default: full)")
    parser.add_argument("--statistics", action="store_true", help="show how often each code occurs")
    parser.add_argument("--strict", action="store_true", help="exit 1 on warnings too")
    parser.add_argument("--fix", action="store_true", help="apply the safe fixes, then print what is left")
    unsafe = "with --fix, or in SARIF: also the fixes that may change results, or what the host relies on"
    parser.add_argument("--unsafe-fixes", action="store_true", help=unsafe)
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache of results")
    parser.add_argument("--verbose", action="store_true", help="show the MLIR release and the settings of each file")
    add_settings_flags(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    names, errors = files_of(arguments, will_write=arguments.fix)
    stream = sys.stderr if arguments.fix and STDIN in names else sys.stdout  # the fixed text takes stdout
    counter = Counter(len(names))
    report = Report(arguments.format, stream, counter, arguments.strict, arguments.verbose, arguments.statistics)
    request = Request(arguments.fix, arguments.unsafe_fixes, arguments.format, wants_colour(stream))
    checker = _FileChecker(flag_settings(arguments), request, None if arguments.no_cache else Cache.of_user())
    for error in errors:
        report.fail(error)
    with closing(checker.results(names, counter)) as results, closing(report):
        for done, result in enumerate(results, 1):
            if isinstance(result, FileError):
                report.fail(result)
            else:
                report.add(result)
            counter.show(done)
    report.finish()
    return report.exit_code()


@dataclass(frozen=True)
class _FileChecker:
    flags: Settings
    request: Request
    cache: Cache | None

    def results(self, names: list[str], counter: Counter) -> Generator[Checked | FileError, None, None]:
        """In the order of the names. Only the files that the cache lacks are analysed."""
        remembered = self._remembered(names)
        others = [name for name in names if name not in remembered]
        progress = counter.show_fraction if len(others) == 1 else None  # several may go to other processes
        with closing(map_files(partial(self._check, progress), others)) as checked:
            for name in names:
                yield remembered.get(name) or next(checked)

    def _remembered(self, names: list[str]) -> dict[str, Checked]:
        remembered: dict[str, Checked] = {}
        configurations: dict[str, Configuration] = {}  # by folder
        for name in names:
            if self.cache and name != STDIN and os.path.isfile(name):  # a pipe can be read only once
                with suppress(FileError, OSError, MemoryError):  # the check meets it again, and reports it
                    file, folder = read_file(name), os.path.dirname(name)
                    if folder not in configurations:
                        configurations[folder] = configuration_of(name, self.flags)
                    key = self._key(self.cache, file, configurations[folder])
                    if outcome := Outcome.from_json(self.cache.load(key)):
                        remembered[name] = _checked(file, configurations[folder], outcome, is_fixed=False)
        return remembered

    def _check(self, progress: Callable[[float], None] | None, name: str) -> Checked:
        from spv_lsp.cli.checking import check_text

        file = read_file(name)
        text = file.text
        try:
            configuration = configuration_of(name, self.flags)
            # The key is made again, of what is really analysed: a file may have changed since it was looked up.
            key = self._key(self.cache, file, configuration) if self.cache and file.stamp and name != STDIN else None
            text, outcome = check_text(file.text, name, configuration.options, self.request, progress)
        finally:
            if self.request.fix:  # also after a failure: an editor that pipes its buffer through must get it back
                write_file(file, text)
        has_crashed = any(code == "internal-error" for code, _ in outcome.counts)
        if self.cache and key and text == file.text and not has_crashed:
            self.cache.store(key, outcome.as_json())
        return _checked(file, configuration, outcome, is_fixed=text != file.text)

    def _key(self, cache: Cache, file: TextFile, configuration: Configuration) -> str:
        return cache.key(file.text, configuration, [self.request, self.request.shown_name(file.name)])


def _checked(file: TextFile, configuration: Configuration, outcome: Outcome, is_fixed: bool) -> Checked:
    return Checked(outcome, configuration.problems, _describe(file, configuration, outcome), is_fixed)


def _describe(file: TextFile, configuration: Configuration, outcome: Outcome) -> str:
    options, release = configuration.options, outcome.release
    how = "pinned" if options.release else "auto"
    chosen = f"MLIR {release} ({how})"
    if release in NEIGHBOURS:
        chosen = f"MLIR {release} ({how}; accepts what {listing(NEIGHBOURS[release])} accepts)"
    elif release == TRUNK:
        chosen = f"MLIR {release} ({how}; trunk as in {TRUNK_ORIGIN})"
    facts = [
        f"dialect {configuration.dialect_file}" if configuration.dialect_file else chosen,
        f"default target {options.target}" if options.target else "no default target",
        *([f"devices {listing((device.name for device in options.devices), 'and')}"] if options.devices else []),
        outcome.pipeline,
        f"settings from {configuration.file}" if configuration.file else "no spv-lsp.toml",
        file.encoding.codec,
    ]
    return f"{shown_name(file.name)}: {'; '.join(facts)}"
