"""Find the spv-lsp.toml of a file, and combine it with the other sources of settings."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from spv_lsp.config.exclusion import Exclusion
from spv_lsp.config.problems import SettingProblem, not_toml, range_of_key
from spv_lsp.config.settings import Settings, parse_settings
from spv_lsp.devices.device import Device
from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.files import read_dialect
from spv_lsp.dialect.model import Dialect
from spv_lsp.options import Options
from spv_lsp.text.decoding import NotText, decode
from spv_lsp.text.source import Source
from spv_lsp.text.spelling import closest

FILE_NAME = "spv-lsp.toml"
NO_SETTINGS = Settings()

_MOST_PROBLEMS_PLACED = 100  # each costs a search of the file

_Stamp = tuple[int, ...]


@dataclass(frozen=True)
class Configuration:
    """All that is in force for the files of one folder."""

    options: Options
    file: Path | None  # the spv-lsp.toml that was used
    dialect_file: Path | None
    problems: tuple[SettingProblem, ...]


@dataclass(frozen=True)
class _Project:
    """An spv-lsp.toml, or the lack of one."""

    file: Path | None = None
    settings: Settings = NO_SETTINGS
    source: Source | None = None

    def placed(self, problem: SettingProblem) -> SettingProblem:
        where = range_of_key(self.source, problem.key) if self.source else None
        return replace(problem, file=self.file, range=where)


def resolve(folder: Path | None, flags: Settings = NO_SETTINGS, editor: Settings = NO_SETTINGS) -> Configuration:
    """Flags win over the nearest spv-lsp.toml, and that over the editor.

    Files are read again only when they have changed, so a call costs a few `stat`s and can be made on every keystroke.
    """
    project = _nearest(folder) if folder else _Project()
    settings = flags.over(project.settings).over(editor)
    problems = list(settings.problems)
    dialect, failure = load_dialect(settings.dialect) if settings.dialect else (None, None)
    if failure:
        problem = SettingProblem(f"dialect: {failure}", ("dialect",))
        problems.append(project.placed(problem) if settings.dialect == project.settings.dialect else problem)
    devices: tuple[Device, ...] = ()
    if settings.devices:
        from spv_lsp.devices.files import load_devices  # others need not wait for Vulkan's data

        devices, failures = load_devices(settings.devices)
        found = (SettingProblem(f"devices: {failure}", ("devices",)) for failure in failures)
        problems += map(project.placed, found) if settings.devices == project.settings.devices else found
    return Configuration(
        settings.options(dialect, devices), project.file, settings.dialect if dialect else None, tuple(problems)
    )


def settings_over_editor(folder: Path | None, flags: Settings) -> Settings:
    """Those of the flags and of the nearest spv-lsp.toml."""
    return flags.over(_nearest(folder).settings) if folder else flags


def exclusion_in(folder: Path) -> Exclusion | None:
    """What the nearest spv-lsp.toml excludes among the files and folders directly in a folder."""
    return _nearest(folder).settings.exclude


def doubts_about_exclusion(folder: Path) -> Iterator[SettingProblem]:
    """The faults of any spv-lsp.toml above a folder that may have been meant to exclude something in it."""
    for file in _candidates(folder):
        for problem in _project(file, stamp).settings.problems if (stamp := _stamp(file)) else ():
            key = problem.key[-1] if problem.key else "exclude"  # with no key, nothing in the file could be read
            if "exclude" in key.lower() or closest(key, ["exclude"]):
                yield problem


def load_dialect(file: Path) -> tuple[Dialect | None, str | None]:
    """The dialect in a file, or why there is none."""
    return _dialect(file, _stamp(file))


def _nearest(folder: Path) -> _Project:
    for file in _candidates(folder):
        if stamp := _stamp(file):
            return _project(file, stamp)
    return _Project()


@lru_cache(maxsize=256)
def _candidates(folder: Path) -> tuple[Path, ...]:
    """Upward from the folder as it is named, and then, if a symbolic link leads to it, from where it really is."""
    try:
        real = Path(os.path.realpath(folder))
    except ValueError:  # a NUL in a client's URI
        real = folder
    return tuple(parent / FILE_NAME for parent in dict.fromkeys((folder, *folder.parents, real, *real.parents)))


def _stamp(file: Path) -> _Stamp | None:
    """Something that changes when the file does; None unless it is a regular file."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    regular = stat.S_ISREG(status.st_mode)
    return (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino) if regular else None


@lru_cache(maxsize=64)
def _project(file: Path, _: _Stamp) -> _Project:
    import tomllib  # a run without the file starts faster without it

    text = ""
    try:
        text = decode(file.read_bytes()).text
        table = tomllib.loads(text)
    except OSError as error:
        problem = SettingProblem(f"cannot be read: {error.strerror}", (), str(file), file)
        return _Project(file, Settings(problems=(problem,)))
    except (NotText, ValueError, RecursionError) as error:
        return _Project(file, Settings(problems=(not_toml(file, Source(text), error),)))
    project = _Project(file, parse_settings(table, str(file), file.parent, is_project_file=True), Source(text))
    problems = tuple(
        project.placed(problem) if number < _MOST_PROBLEMS_PLACED else replace(problem, file=file)
        for number, problem in enumerate(project.settings.problems)
    )
    return replace(project, settings=replace(project.settings, problems=problems))


@lru_cache(maxsize=4)
def _dialect(file: Path, stamp: _Stamp | None) -> tuple[Dialect | None, str | None]:
    if stamp is None:
        return None, f"{file} is not a file; 'spv-lsp dialect import' makes one"
    try:
        return read_dialect(file), None
    except (DialectError, OSError) as error:
        return None, str(error)
