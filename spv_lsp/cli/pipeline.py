"""`spv-lsp pipeline`: print the passes that take a file to SPIR-V."""

from __future__ import annotations

import argparse
from contextlib import closing

from spv_lsp.cli.files import FileError, read_file, shown_name
from spv_lsp.cli.flags import Subparsers, add_settings_flags, not_empty, options_of
from spv_lsp.cli.terminal import Exit, complain, printable
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.spelling import counted, shortened


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "pipeline",
        help="print the passes that take a file to SPIR-V",
        description="Print a value for mlir-opt's --pass-pipeline that takes the file to a spirv.module which is ready "
        "to serialize. Exits 0, or 1 if an op stands in the way, or 2 if it could not run.",
    )
    parser.add_argument("file", metavar="FILE", type=not_empty, help="a file, or - for standard input")
    add_settings_flags(parser, without=("--pipeline", "--severity"))
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from dataclasses import replace

    from spv_lsp.analysis import Analysis
    from spv_lsp.reports.pipeline import NoPipeline, derive_pipeline

    try:
        text = read_file(arguments.file).text
    except FileError as error:
        complain(str(error))
        return Exit.COULD_NOT_RUN
    options = options_of(arguments.file, arguments)
    with closing(Analysis(text, replace(options, pipeline=None, follows_run_lines=False))) as analysis:
        derived = derive_pipeline(analysis)
        warnings = sum(diagnostic.severity is Severity.WARNING for diagnostic in analysis.diagnostics())
    if not isinstance(derived, NoPipeline):
        print(printable(str(derived)))
        if warnings:
            complain(f"the result may be invalid or wrong: 'spv-lsp check' has {counted(warnings, 'warning')}", "note")
        return Exit.OK
    place = shown_name(arguments.file)
    if derived.position:
        place += f":{derived.position.line + 1}:{derived.position.column + 1}"
    culprit = f"{shortened(derived.op)} stands in the way: " if derived.op else ""
    complain(f"{place}: {culprit}{derived.reason}")
    return Exit.FINDINGS
