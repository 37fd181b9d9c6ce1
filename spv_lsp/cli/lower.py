"""`spv-lsp lower`: lower a file with the user's own mlir-opt, and check the result."""

from __future__ import annotations

import argparse
import sys
import threading
from contextlib import closing

from spv_lsp.cli.files import FileError, read_file, shown_name
from spv_lsp.cli.flags import Subparsers, add_settings_flags, not_empty, options_of
from spv_lsp.cli.terminal import Exit, complain, printable, wants_colour
from spv_lsp.compiler.process import CannotRun, Compiler
from spv_lsp.text.diagnostic import Severity


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "lower",
        help="lower a file with your mlir-opt, and check the result",
        description="Run mlir-opt with the file's pipeline, or with the one that `spv-lsp pipeline` gives, and print "
        "the SPIR-V. Faults go to standard error, at the file's own lines. Exits 0 without errors, 1 with errors, 2 if "
        "it could not run.",
    )
    parser.add_argument("file", metavar="FILE", type=not_empty, help="a file, or - for standard input")
    parser.add_argument(
        "--mlir-opt", metavar="PROGRAM", type=not_empty, default=Compiler().program, help="such as iree-opt, or a path"
    )
    parser.add_argument("--tools", metavar="FOLDER", type=not_empty, help="look for it here, and then on PATH")
    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=float,
        default=Compiler().seconds,
        help="stop it after this (default: %(default)g)",
    )
    add_settings_flags(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from spv_lsp.analysis import Analysis
    from spv_lsp.cli.formats import Page, full
    from spv_lsp.compiler.lowered import Order, lower

    options = options_of(arguments.file, arguments)
    try:
        with closing(Analysis(read_file(arguments.file).text, options)) as analysis:
            order, page = (
                Order.of(analysis),
                Page(shown_name(arguments.file), analysis.source, wants_colour(sys.stderr)),
            )
            own = [found for found in analysis.diagnostics() if found.severity in (Severity.ERROR, Severity.WARNING)]
        lowered = lower(order, Compiler(arguments.mlir_opt, arguments.tools, arguments.timeout), threading.Event())
    except (FileError, CannotRun) as reason:
        complain(str(reason))
        return Exit.COULD_NOT_RUN
    for line in lowered.text.splitlines():
        print(printable(line) if sys.stdout.isatty() else line)
    for diagnostic in sorted([*own, *lowered.diagnostics], key=lambda diagnostic: diagnostic.range):
        print(full(page, diagnostic), file=sys.stderr)
    if lowered.remark:
        complain(lowered.remark, "note")
    has_errors = any(diagnostic.severity is Severity.ERROR for diagnostic in lowered.diagnostics)
    return Exit.FINDINGS if has_errors else Exit.OK
