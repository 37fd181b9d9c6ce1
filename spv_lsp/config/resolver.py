"""Find the spv-lsp.toml of a file, and combine it with the other sources of settings."""

from __future__ import annotations

import os
import stat
import tomllib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from spv_lsp.config.settings import Settings, parse_settings
from spv_lsp.dialect.files import DialectError, read_dialect
from spv_lsp.dialect.model import Dialect
from spv_lsp.options import Options
from spv_lsp.text.decoding import NotText, decode

FILE_NAME = "spv-lsp.toml"
NO_SETTINGS = Settings()

_Stamp = tuple[int, ...]


@dataclass(frozen=True)
class Configuration:
    """All that is in force for the files of one folder."""

    options: Options
    file: Path | None  # the spv-lsp.toml that was used
    dialect_file: Path | None
    problems: tuple[str, ...]


def resolve(folder: Path | None, flags: Settings = NO_SETTINGS, editor: Settings = NO_SETTINGS) -> Configuration:
    """Flags win over the nearest spv-lsp.toml, and that over the editor.

    Files are read again only when they have changed, so a call costs a few `stat`s and can be made on every keystroke.
    """
    file, project = _nearest(folder) if folder else (None, NO_SETTINGS)
    settings = flags.over(project).over(editor)
    dialect, problem = load_dialect(settings.dialect) if settings.dialect else (None, None)
    problems = (*settings.problems, f"dialect: {problem}") if problem else settings.problems
    return Configuration(settings.options(dialect), file, settings.dialect if dialect else None, problems)


def load_dialect(file: Path) -> tuple[Dialect | None, str | None]:
    """The dialect in a file, or why there is none."""
    return _dialect(file, _stamp(file))


def _nearest(folder: Path) -> tuple[Path | None, Settings]:
    for file in _candidates(folder):
        if stamp := _stamp(file):
            return file, _project_settings(file, stamp)
    return None, NO_SETTINGS


@lru_cache(maxsize=256)
def _candidates(folder: Path) -> tuple[Path, ...]:
    return tuple(parent / FILE_NAME for parent in (folder, *folder.parents))


def _stamp(file: Path) -> _Stamp | None:
    """Something that changes when the file does; None unless it is a regular file."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    regular = stat.S_ISREG(status.st_mode)
    return (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino) if regular else None


@lru_cache(maxsize=64)
def _project_settings(file: Path, _: _Stamp) -> Settings:
    try:
        table = tomllib.loads(decode(file.read_bytes()).text)
    except OSError as error:
        return Settings(problems=(f"{file}: cannot be read: {error.strerror}",))
    except (NotText, ValueError, RecursionError) as error:
        return Settings(problems=(f"{file}: not valid TOML, so none of it applies: {error}",))
    return parse_settings(table, str(file), file.parent)


@lru_cache(maxsize=4)
def _dialect(file: Path, stamp: _Stamp | None) -> tuple[Dialect | None, str | None]:
    if stamp is None:
        return None, f"{file} is not a file; 'spv-lsp dialect import' makes one"
    try:
        return read_dialect(file), None
    except (DialectError, OSError) as error:
        return None, str(error)
