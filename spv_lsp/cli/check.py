"""`spv-lsp check`: print the diagnostics of files."""

from __future__ import annotations

import argparse
import sys
from contextlib import closing
from functools import partial

from spv_lsp.analysis import Analysis
from spv_lsp.cli.files import STDIN, FileError, TextFile, read_file, shown_name, write_file
from spv_lsp.cli.flags import Subparsers, add_paths, add_settings_flags, configuration_of, files_of, flag_settings
from spv_lsp.cli.formats import FORMATS, Page
from spv_lsp.cli.parallel import map_files
from spv_lsp.cli.report import Checked, Report
from spv_lsp.cli.repository import name_in_repository
from spv_lsp.cli.terminal import Counter, wants_colour
from spv_lsp.config.resolver import Configuration
from spv_lsp.config.settings import Settings
from spv_lsp.dialect.releases import NEIGHBOURS
from spv_lsp.text.diagnostic import Diagnostic, Fix
from spv_lsp.text.spelling import listing

_MOST_ROUNDS = 20  # of fixing; a real file needs two or three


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
    parser.add_argument("--fix", action="store_true", help="mend what has one right mend, then print what is left")
    parser.add_argument("--verbose", action="store_true", help="show the MLIR release and the settings of each file")
    add_settings_flags(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    names, errors = files_of(arguments)
    stream = sys.stderr if arguments.fix and STDIN in names else sys.stdout  # the fixed text takes stdout
    counter = Counter(len(names))
    report = Report(arguments.format, stream, counter, arguments.strict, arguments.verbose, arguments.statistics)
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
    return report.exit_code()


def _check(flags: Settings, fix: bool, style: str, colour: bool, name: str) -> Checked:
    file = read_file(name)
    text = file.text
    try:
        configuration = configuration_of(name, flags)
        with closing(Analysis(text, configuration.options)) as analysis:
            if fix:
                text = _fixed(analysis)
            return Checked(
                _entries(analysis, name, style, colour),
                analysis.counts(),
                configuration.problems,
                _describe(file, configuration, analysis.release),
                fixed=text != file.text,
            )
    finally:
        if fix:  # also after a failure: an editor that pipes its buffer through must get it back
            write_file(file, text)


def _entries(analysis: Analysis, name: str, style: str, colour: bool) -> list[str]:
    diagnostics = analysis.diagnostics()
    if style == "sarif":
        from spv_lsp.cli import sarif  # the other formats start faster without these
        from spv_lsp.fixes.fixer import Fixer
        from spv_lsp.fixes.kept_comments import keeping_comments

        fixer = Fixer(analysis)

        def fixes(one: Diagnostic) -> list[Fix]:
            return [keeping_comments(fix, analysis.source) for fix in (*one.fixes, *fixer.fixes(one))]

        return [sarif.result(name, one, fixes(one)) for one in diagnostics]
    shown = name_in_repository(name) if style == "github" else shown_name(name)
    return [FORMATS[style](Page(shown, analysis.source, colour), diagnostic) for diagnostic in diagnostics]


def _fixed(analysis: Analysis) -> str:
    from spv_lsp.fixes.fixer import fix_all  # a plain check starts faster without it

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
        *([f"devices {listing((device.name for device in options.devices), 'and')}"] if options.devices else []),
        f"settings from {configuration.file}" if configuration.file else "no spv-lsp.toml",
        file.encoding.codec,
    ]
    return f"{shown_name(file.name)}: {'; '.join(facts)}"
