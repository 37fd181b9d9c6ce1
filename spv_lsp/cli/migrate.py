"""`spv-lsp migrate`: rewrite files for a newer release of MLIR."""

from __future__ import annotations

import argparse
import sys
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from spv_lsp.cli.files import FileError, read_file, shown_name, write_file
from spv_lsp.cli.flags import Subparsers, add_paths, configuration_of, files_of
from spv_lsp.cli.parallel import map_files
from spv_lsp.cli.terminal import Exit, complain, printable
from spv_lsp.config.problems import SettingProblem
from spv_lsp.config.resolver import NO_SETTINGS
from spv_lsp.dialect.releases import SUPPORTED
from spv_lsp.text.spelling import counted


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "migrate",
        help="rewrite files for a newer release of MLIR",
        description="Rewrite files in place for a newer release of MLIR, and list what is left to do by hand. "
        "Exits 0 if nothing is left, 1 if something is, 2 if it could not run.",
    )
    add_paths(parser)
    add = partial(parser.add_argument, type=int, choices=SUPPORTED, metavar="N")
    add("--to", required=True, help="the release to move to")
    add("--from", dest="source", help="the release that the files are written for (default: the one that fits each)")
    parser.add_argument("--check", action="store_true", help="write nothing, and exit 1 if a file would change")
    parser.set_defaults(run=run)


@dataclass(frozen=True)
class _Outcome:
    name: str
    changed: bool
    left: list[str]
    problems: tuple[SettingProblem, ...]


def run(arguments: argparse.Namespace) -> int:
    if arguments.source and arguments.source > arguments.to:
        complain(f"cannot migrate from MLIR {arguments.source} back to {arguments.to}")
        return Exit.COULD_NOT_RUN
    names, errors = files_of(arguments, will_write=not arguments.check)
    for error in errors:
        complain(str(error))
    changed = left = done = 0
    warned: set[SettingProblem] = set()
    with closing(map_files(partial(_migrate, arguments.to, arguments.source, arguments.check), names)) as outcomes:
        for outcome in outcomes:
            if isinstance(outcome, FileError):
                errors.append(outcome)
                complain(str(outcome))
                continue
            for problem in outcome.problems:
                if problem not in warned:
                    warned.add(problem)
                    complain(str(problem), "warning")
            if outcome.changed and arguments.check:
                print(printable(f"{shown_name(outcome.name)}: would change"), file=sys.stderr)
            for line in outcome.left:
                print(printable(line), file=sys.stderr)
            changed, left, done = changed + outcome.changed, left + len(outcome.left), done + 1
    if done:
        summary = f"{changed} of {counted(done, 'file')} {'would change' if arguments.check else 'changed'}"
        print(summary + (f"; {counted(left, 'error')} to mend by hand" if left else ""), file=sys.stderr)
    if errors:
        return Exit.COULD_NOT_RUN
    return Exit.FINDINGS if left or (changed and arguments.check) else Exit.OK


def _migrate(to: int, source: int | None, check: bool, name: str) -> _Outcome:
    from spv_lsp.fixes.migration import migrate  # other commands should not wait for it

    file = read_file(name)
    text = file.text
    try:
        problems = configuration_of(name, NO_SETTINGS).problems
        migration = migrate(text, to, source)
        text = migration.text
    finally:
        if not check:  # also after a failure: an editor that pipes its buffer through must get it back
            write_file(file, text)
    left = [
        f"{shown_name(name)}:{error.range.start.line + 1}:{error.range.start.column + 1}: "
        f"not converted: {error.message} [{error.code}]"
        for error in migration.left
    ]
    return _Outcome(name, text != file.text, left, problems)
