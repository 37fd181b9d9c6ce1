"""From the paths on a command line to the files to work on."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from spv_lsp.cli.files import STDIN, FileError, reason_of
from spv_lsp.config.exclusion import Exclusion
from spv_lsp.config.resolver import doubts_about_exclusion, exclusion_in

SUFFIX = ".mlir"


@dataclass(frozen=True)
class Selection:
    """What the flags say about leaving files out."""

    exclude: Exclusion | None = None  # in place of the one in spv-lsp.toml
    extend_exclude: Exclusion | None = None  # beside it
    force: bool = False  # also leave out what is named on the command line

    def excludes_in(self, folder: Path) -> Callable[[str], bool]:
        """A test for the names of the files and folders directly in a folder."""
        exclusions = [one for one in (self.exclude or exclusion_in(folder), self.extend_exclude) if one]
        return lambda name: any(exclusion.matches(folder / name) for exclusion in exclusions)

    def excludes(self, path: Path) -> bool:
        """Whether a search from above would leave a path out, for its own name or for that of a folder around it."""
        return any(self.excludes_in(one.parent)(one.name) for one in (path, *path.parents[:-1]))


NO_FLAGS = Selection()


def find_files(paths: Iterable[str], selection: Selection = NO_FLAGS) -> tuple[list[str], list[FileError]]:
    """The paths in their order, each folder replaced by its .mlir files in the order of their names, each file once."""
    found: dict[str, str] = {}
    errors: list[FileError] = []
    for path in paths:
        names = [path]
        if path != STDIN and selection.force and selection.excludes(absolute_path(path)):
            continue
        if path != STDIN and os.path.isdir(path):
            search = _Search(selection)
            names = sorted(search.walk(path), key=lambda name: name.split(os.sep))
            errors += search.errors
            if not (names or search.errors or search.excluded_any):
                errors.append(FileError(path, f"this folder has no {SUFFIX} files"))
        for name in names:
            found.setdefault(name if name == STDIN else os.path.realpath(name), name)
    return list(found.values()), errors


def certainly_included(names: list[str]) -> tuple[list[str], list[FileError]]:
    """Without the files that a faulty spv-lsp.toml may be meant to exclude, and with one error for each such fault."""
    doubts_in = cache(lambda folder: list(doubts_about_exclusion(folder)))
    doubts = {name: [] if name == STDIN else doubts_in(absolute_path(name).parent) for name in names}
    problems = dict.fromkeys(problem for own in doubts.values() for problem in own)
    refusal = "no file under it is rewritten, since what it excludes is unclear"
    errors = [FileError(str(problem.file), f"{refusal}: {problem.message}") for problem in problems]
    return [name for name in names if not doubts[name]], errors


def absolute_path(name: str) -> Path:
    """The path as an editor would have it, which is with its symbolic links still in it."""
    path = Path(name) if os.path.isabs(name) else _current_folder() / name
    if os.pardir not in path.parts:
        return path
    stop = len(path.parts) - path.parts[::-1].index(os.pardir)  # `link/..` lies above the link's target
    return Path(os.path.realpath(Path(*path.parts[:stop])), *path.parts[stop:])


def _current_folder() -> Path:
    """After `cd proj/link`, the system names the link's target, and only the shell's PWD still says `proj/link`."""
    typed = os.environ.get("PWD", "")
    is_right = os.path.isabs(typed) and os.path.isdir(typed) and os.path.samefile(typed, os.curdir)
    return Path(typed) if is_right else Path.cwd()


class _Search:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self.errors: list[FileError] = []
        self.excluded_any = False

    def walk(self, top: str) -> Iterator[str]:
        for folder, folders, names in os.walk(top, onerror=self._unreadable):
            is_excluded = self._selection.excludes_in(absolute_path(folder))
            folders[:] = self._kept(sorted(folders), is_excluded)
            for name in self._kept([name for name in names if name.lower().endswith(SUFFIX)], is_excluded):
                path = os.path.join(folder, name)
                if os.path.isfile(path) or not os.path.exists(path):  # reading a named pipe would hang
                    yield path.removeprefix(os.curdir + os.sep)

    def _kept(self, names: list[str], is_excluded: Callable[[str], bool]) -> list[str]:
        visible = [name for name in names if not name.startswith(".")]
        kept = [name for name in visible if not is_excluded(name)]
        self.excluded_any |= len(kept) < len(visible)
        return kept

    def _unreadable(self, error: OSError) -> None:
        self.errors.append(FileError(error.filename, f"cannot read it: {reason_of(error)}"))
