"""`spv-lsp requirements`: print the smallest triple that each module needs, and the devices that run it."""

from __future__ import annotations

import argparse
import json
from contextlib import closing
from functools import partial
from typing import Any

from spv_lsp.analysis import Analysis
from spv_lsp.cli.files import FileError, read_file, shown_name
from spv_lsp.cli.flags import Subparsers, add_paths, add_settings_flags, configuration_of, files_of, flag_settings
from spv_lsp.cli.parallel import map_files
from spv_lsp.cli.terminal import Exit, complain, printable, printable_json
from spv_lsp.config.settings import Settings

Json = dict[str, Any]


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "requirements",
        help="print what each module needs, and which devices run it",
        description="Print the smallest triple that each module needs, with the lines that cause each item; "
        "what the host program must enable and bind; and, given devices, what each of them lacks. "
        "Exits 0, or 1 if an error hides what some op needs, or 2 if it could not run.",
    )
    add_paths(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text", help="how to print (default: text)")
    add_settings_flags(parser, without=("--severity",))
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from spv_lsp.reports.module import as_lines

    names, failures = files_of(arguments)
    report: dict[str, list[Json]] = {"modules": [], "gpu_modules": []}
    problems: dict[str, None] = {}
    with closing(map_files(partial(_deduce, flag_settings(arguments)), names)) as results:
        for result in results:
            if isinstance(result, FileError):
                failures.append(result)
            else:
                for kind, modules in result[0].items():
                    report[kind] += modules
                problems |= dict.fromkeys(result[1])
    for problem in problems:
        complain(problem, "warning")
    for failure in failures:
        complain(str(failure))
    if arguments.format == "json":
        failed = [{"path": shown_name(failure.name), "message": failure.reason} for failure in failures]
        print(printable_json(json.dumps({**report, "failures": failed}, indent=2)))
    elif modules := [*report["modules"], *report["gpu_modules"]]:
        print("\n\n".join("\n".join(map(printable, as_lines(module, module["path"]))) for module in modules))
    elif names and not failures:
        complain("there is no spirv.module or gpu.module", "note")
    if failures:
        return Exit.COULD_NOT_RUN
    return Exit.OK if all(module["complete"] for module in report["modules"]) else Exit.FINDINGS


def _deduce(flags: Settings, name: str) -> tuple[dict[str, list[Json]], tuple[str, ...]]:
    """A file's modules, and the problems with its settings."""
    from spv_lsp.reports.module import as_json

    text, configuration = read_file(name).text, configuration_of(name, flags)
    with closing(Analysis(text, configuration.options)) as analysis:
        report = {kind: [{"path": shown_name(name), **one} for one in some] for kind, some in as_json(analysis).items()}
        return report, tuple(map(str, configuration.problems))
