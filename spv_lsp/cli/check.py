"""`spv-lsp check`: print the diagnostics of files."""

from __future__ import annotations

import argparse
import sys
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from spv_lsp.analysis import Analysis
from spv_lsp.cli.files import STDIN, FileError, TextFile, read_file, shown_name, write_file
from spv_lsp.cli.flags import Subparsers, add_paths, add_settings_flags, configuration_of, files_of, flag_settings
from spv_lsp.cli.formats import FORMATS, Page
from spv_lsp.cli.parallel import map_files
from spv_lsp.cli.report import Checked, Fixable, Report
from spv_lsp.cli.repository import name_in_repository
from spv_lsp.cli.terminal import Counter, wants_colour
from spv_lsp.config.resolver import Configuration
from spv_lsp.config.settings import Settings
from spv_lsp.dialect.releases import NEIGHBOURS, TRUNK, TRUNK_ORIGIN
from spv_lsp.text.spelling import listing


@dataclass(frozen=True)
class _Request:
    """What the flags ask for each file."""

    settings: Settings
    fix: bool
    unsafe_fixes: bool
    style: str
    colour: bool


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
    parser.add_argument("--verbose", action="store_true", help="show the MLIR release and the settings of each file")
    add_settings_flags(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    names, errors = files_of(arguments, will_write=arguments.fix)
    stream = sys.stderr if arguments.fix and STDIN in names else sys.stdout  # the fixed text takes stdout
    counter = Counter(len(names))
    report = Report(arguments.format, stream, counter, arguments.strict, arguments.verbose, arguments.statistics)
    request = _Request(
        flag_settings(arguments), arguments.fix, arguments.unsafe_fixes, arguments.format, wants_colour(stream)
    )
    for error in errors:
        report.fail(error)
    with closing(map_files(partial(_check, request), names)) as results, closing(report):
        for done, result in enumerate(results, 1):
            if isinstance(result, FileError):
                report.fail(result)
            else:
                report.add(result)
            report.counter.show(done)
    report.finish()
    return report.exit_code()


def _check(request: _Request, name: str) -> Checked:
    file = read_file(name)
    text = file.text
    try:
        configuration = configuration_of(name, request.settings)
        with closing(Analysis(text, configuration.options)) as analysis:
            if request.fix:
                text = _fixed(analysis, request.unsafe_fixes)
            return Checked(
                _entries(analysis, name, request),
                analysis.counts(),
                _fixable(analysis),
                configuration.problems,
                _describe(file, configuration, analysis.release),
                fixed=text != file.text,
            )
    finally:
        if request.fix:  # also after a failure: an editor that pipes its buffer through must get it back
            write_file(file, text)


def _entries(analysis: Analysis, name: str, request: _Request) -> list[str]:
    diagnostics = analysis.diagnostics()
    if request.style == "sarif":
        from spv_lsp.cli import sarif  # the other formats start faster without these
        from spv_lsp.fixes.fixer import Fixer

        fixer = Fixer(analysis)
        return [sarif.result(name, one, fixer.bulk_fix(one, request.unsafe_fixes)) for one in diagnostics]
    shown = name_in_repository(name) if request.style == "github" else shown_name(name)
    return [
        FORMATS[request.style](Page(shown, analysis.source, request.colour), diagnostic) for diagnostic in diagnostics
    ]


def _fixed(analysis: Analysis, unsafe_too: bool) -> str:
    from spv_lsp.fixes.bulk import fix_in_place  # a plain check starts faster without it

    fix_in_place(analysis, unsafe_too)
    return analysis.source.text


def _fixable(analysis: Analysis) -> Fixable:
    if not analysis.diagnostics():
        return Fixable()
    from spv_lsp.fixes.fixer import Fixer

    fixer = Fixer(analysis)
    fixes = [fix for diagnostic in analysis.diagnostics() if (fix := fixer.bulk_fix(diagnostic, unsafe_too=True))]
    return Fixable(sum(fix.safe for fix in fixes), sum(not fix.safe for fix in fixes))


def _describe(file: TextFile, configuration: Configuration, release: int) -> str:
    options = configuration.options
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
        f"settings from {configuration.file}" if configuration.file else "no spv-lsp.toml",
        file.encoding.codec,
    ]
    return f"{shown_name(file.name)}: {'; '.join(facts)}"
