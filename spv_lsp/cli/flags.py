"""The arguments that commands share: paths, and the flags that stand for settings."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from spv_lsp.cli.files import STDIN, FileError
from spv_lsp.cli.finding import Selection, absolute_path, certainly_included, find_files
from spv_lsp.cli.terminal import complain
from spv_lsp.config.exclusion import Exclusion, parse_exclusion, split_globs
from spv_lsp.config.resolver import Configuration, load_dialect, resolve
from spv_lsp.config.settings import (
    Settings,
    parse_mlir_version,
    parse_path,
    parse_pipeline,
    parse_severity,
    parse_target,
)
from spv_lsp.options import Options
from spv_lsp.text.diagnostic import Severity

if TYPE_CHECKING:
    Subparsers: TypeAlias = argparse._SubParsersAction[argparse.ArgumentParser]  # noqa: SLF001 (it has no public name)
else:
    Subparsers = argparse._SubParsersAction  # noqa: SLF001


def add_paths(parser: argparse.ArgumentParser) -> None:
    """Adds what `files_of` reads."""
    meaning = "a file, a folder to search for .mlir files, or - for standard input"
    parser.add_argument("paths", nargs="+", metavar="PATH", help=meaning)
    group = parser.add_argument_group("leaving files out")
    globs: dict[str, Any] = {"metavar": "GLOBS", "type": _explained(_globs), "action": "extend"}
    group.add_argument("--exclude", help="skip these, in place of what spv-lsp.toml excludes; a,b are two", **globs)
    group.add_argument("--extend-exclude", help="skip these too", **globs)
    group.add_argument("--force-exclude", action="store_true", help="skip an excluded file even if it is named here")


def files_of(arguments: argparse.Namespace, will_write: bool = False) -> tuple[list[str], list[FileError]]:
    """The files to work on, and the paths that could not be searched."""

    def exclusion(globs: list[str] | None) -> Exclusion | None:
        return None if globs is None else parse_exclusion(globs, absolute_path(""))

    selection = Selection(exclusion(arguments.exclude), exclusion(arguments.extend_exclude), arguments.force_exclude)
    names, errors = find_files(arguments.paths, selection)
    if will_write:
        names, refusals = certainly_included(names)
        errors += refusals
    if not names and not errors:
        complain("nothing to do: every file is excluded", "note")
    return names, errors


def add_settings_flags(parser: argparse.ArgumentParser, without: Collection[str] = ()) -> None:
    """Adds what `flag_settings` reads, `without` flags that would do nothing. A bad value gives exit code 2."""
    group = parser.add_argument_group("settings (these win over spv-lsp.toml)")

    def add(flag: str, metavar: str, parse: Callable[[str], object], meaning: str, **more: Any) -> None:
        if flag in without:
            return
        # With no default, a flag that stands before the command's name is not reset by the command's own parser.
        group.add_argument(
            flag, metavar=metavar, type=_explained(parse), default=argparse.SUPPRESS, help=meaning, **more
        )

    add("--target", "TARGET", parse_target, "for code under no target: a triple, a target_env, or a preset (vulkan1.1)")
    passes = "the text of --pass-pipeline, flags of mlir-opt in one argument, vulkan-runner or sycl-runner"
    add("--pipeline", "PASSES", parse_pipeline, passes)
    exports = "an export of 'vulkaninfo --json' or 'clinfo --json', a Vulkan profile, or a folder of them; repeatable"
    add("--device", "FILE", _device_source, exports, action="append")
    add("--mlir-version", "N", parse_mlir_version, "the MLIR release that the text is written for, or auto")
    add("--dialect", "FILE", _dialect_file, "a dialect file from 'spv-lsp dialect import'")
    add("--severity", "CODE=LEVEL", _severity, "error, warning, information, hint or off; repeatable", action="append")


def flag_settings(arguments: argparse.Namespace) -> Settings:
    given = vars(arguments)
    severities = dict(given.get("severity", ()))
    devices = tuple(given.get("device", ())) or None
    return Settings(
        given.get("mlir_version"),
        given.get("target"),
        given.get("dialect"),
        severities,
        devices=devices,
        pipeline=given.get("pipeline"),
    )


def configuration_of(name: str, flags: Settings) -> Configuration:
    """What is in force for a file. For standard input, spv-lsp.toml is sought from the current folder."""
    return resolve(absolute_path("") if name == STDIN else absolute_path(name).parent, flags)


def options_of(name: str, arguments: argparse.Namespace) -> Options:
    """For a command on one file. It warns of bad settings, and goes on without them."""
    configuration = configuration_of(name, flag_settings(arguments))
    for problem in configuration.problems:
        complain(str(problem), "warning")
    return configuration.options


def not_empty(path: str) -> str:
    """An empty argument comes from an unset variable, and would mean the current folder."""
    if not path:
        raise argparse.ArgumentTypeError("expected a file or a folder, not ''")
    return path


def _globs(text: str) -> list[str]:
    globs = split_globs(text)
    parse_exclusion(globs, Path())  # to refuse a bad one now
    return globs


def _dialect_file(text: str) -> Path:
    path = parse_path(text, Path.cwd(), trusted=True)
    _, problem = load_dialect(path)
    if problem:
        raise ValueError(problem)
    return path


def _device_source(text: str) -> Path:
    """A folder may hold other JSON files too, which then get a warning."""
    from spv_lsp.devices.files import load_devices

    path = parse_path(not_empty(text), Path.cwd(), trusted=True)
    devices, problems = load_devices([path])
    if not devices:
        raise ValueError(problems[0])
    return path


def _severity(text: str) -> tuple[str, Severity | None]:
    code, equals, level = text.partition("=")
    if not equals:
        raise ValueError("expected CODE=LEVEL, such as missing-extension=off")
    return code, parse_severity(code, level)


def _explained(parse: Callable[[str], object]) -> Callable[[str], object]:
    """argparse hides the message of a ValueError."""

    def convert(text: str) -> object:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return convert
