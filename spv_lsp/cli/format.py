"""`spv-lsp format`: indent and space files as mlir-opt prints them."""

from __future__ import annotations

import argparse
import sys
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from spv_lsp.analysis import Analysis
from spv_lsp.cli.files import STDIN, FileError, read_file, shown_name, write_file
from spv_lsp.cli.flags import Subparsers, add_paths, add_settings_flags, configuration_of, files_of, flag_settings
from spv_lsp.cli.parallel import map_files
from spv_lsp.cli.terminal import Exit, complain, printable
from spv_lsp.config.problems import SettingProblem
from spv_lsp.config.settings import Settings
from spv_lsp.text.source import apply_edits
from spv_lsp.text.spelling import counted


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "format",
        help="indent and space files as mlir-opt prints them",
        description="Indent and space files in place, as mlir-opt prints them. Only white space changes. "
        "Exits 0 when done, 1 if --check finds a file to change, 2 if a file could not be formatted.",
    )
    add_paths(parser)
    parser.add_argument("--check", action="store_true", help="change nothing; list the files that would change")
    add_settings_flags(parser, without=("--target", "--pipeline", "--device", "--severity"))
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    names, errors = files_of(arguments, will_write=not arguments.check)
    for error in errors:
        complain(str(error))
    done, changed, failed = 0, 0, len(errors)
    warned: set[SettingProblem] = set()
    with closing(map_files(partial(_format, flag_settings(arguments), arguments.check), names)) as results:
        for name, result in zip(names, results, strict=True):
            if isinstance(result, FileError):
                complain(str(result))
                failed += 1
                continue
            for problem in result.problems:
                if problem not in warned:
                    warned.add(problem)
                    complain(str(problem), "warning")
            done += 1
            changed += result.line is not None
            if arguments.check and result.line is not None:
                print(printable(f"{shown_name(name)}:{result.line + 1}: not formatted"))
    if done and names != [STDIN]:
        verb = "would change" if arguments.check else "changed"
        print(
            f"{changed} of {counted(done, 'file')} {verb}" + f"; {failed} more failed" * bool(failed), file=sys.stderr
        )
    return Exit.COULD_NOT_RUN if failed else Exit.FINDINGS if changed and arguments.check else Exit.OK


@dataclass(frozen=True)
class _Formatted:
    line: int | None  # the first that changes
    problems: tuple[SettingProblem, ...]


def _format(flags: Settings, only_check: bool, name: str) -> _Formatted:
    from spv_lsp.ide.formatting import CannotFormat, format_edits  # the other commands start faster without it

    file = read_file(name)
    edits = []
    try:
        configuration = configuration_of(name, flags)
        with closing(Analysis(file.text, configuration.options)) as analysis:
            edits = format_edits(analysis)
    except CannotFormat as reason:
        raise FileError(name, f"left as it was: {reason}") from None
    finally:
        if not only_check:  # also after a failure: an editor that pipes its buffer through must get it back
            write_file(file, apply_edits(file.text, edits))
    return _Formatted(edits[0].range.start.line if edits else None, configuration.problems)
