"""The globs of `exclude`, which mean what they mean to ruff.

A pattern without a slash, such as `invalid-*.mlir` or `build`, matches a name at any depth. Any pattern also matches
the path from its base folder, such as `test/*.mlir`; there a `*` matches slashes too.
"""

from __future__ import annotations

import fnmatch
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from spv_lsp.text.spelling import shortened

_MOST_CHOICES = 1000
# What fnmatch lacks: `{a,b}`, and a `**/` that stands for no folder at all. A set such as `[{]` is stepped over.
_choices = re.compile(r"\[!?\]?[^\]]*+\]|\{(?P<listed>[^{}]*+)\}|(?<![^/])(?P<folders>\*\*/)").finditer
_split_at_commas = re.compile(r"(?:\{[^{}]*+\}|[^,])+").findall


@dataclass(frozen=True)
class Exclusion:
    base: Path  # the folder of the spv-lsp.toml, or the current one for a flag
    patterns: tuple[str, ...]  # in fnmatch's syntax

    def matches(self, path: Path) -> bool:
        """Whether a file or a folder is itself excluded, whatever holds for the folders around it."""
        if not self.patterns or self.base.is_relative_to(path):
            return False
        by_name, by_path = self._expressions
        return bool(by_name.match(os.path.normcase(path.name)) or by_path.match(os.path.normcase(path)))

    @cached_property
    def _expressions(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        base = re.sub(r"[*?[]", r"[\g<0>]", str(self.base))
        names = (pattern for pattern in self.patterns if "/" not in pattern)
        return _any_of(names), _any_of(os.path.normpath(os.path.join(base, pattern)) for pattern in self.patterns)


def parse_exclusion(value: object, base: Path) -> Exclusion:
    """From a list of globs. Raises ValueError."""
    if not isinstance(value, list) or not all(isinstance(glob, str) for glob in value):
        raise ValueError('expected a list of globs, such as ["test/invalid", "*-broken.mlir"]')
    return Exclusion(base, tuple(pattern for glob in value if glob for pattern in _expanded(glob)))


def split_globs(text: str) -> list[str]:
    """A flag lists its globs with commas: `build,*.{a,b}.mlir` is two."""
    return _split_at_commas(text)


def _expanded(glob: str) -> list[str]:
    """`**/{a,b}` gives `a`, `b`, `*/a` and `*/b`."""
    pending, patterns = [glob], []
    while pending:
        pattern = pending.pop()
        if choice := next((found for found in _choices(pattern) if found.lastgroup), None):
            options = ["", "*/"] if choice["folders"] else choice["listed"].split(",")
            pending += [pattern[: choice.start()] + option + pattern[choice.end() :] for option in options]
        else:
            patterns.append(pattern)
        if len(pending) + len(patterns) > _MOST_CHOICES:
            raise ValueError(f"'{shortened(glob)}' stands for more than {_MOST_CHOICES:,} patterns")
    return patterns


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(fnmatch.translate(os.path.normcase(pattern)) for pattern in patterns) or "(?!)")
