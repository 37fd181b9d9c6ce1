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
_ESCAPE = r"\\.?" if os.sep == "/" else r"(?!)"  # on Windows a backslash parts folders
_SET = r"\[[!^]?+\]?+[^\]]*+\]"
_pieces = re.compile(rf"{_ESCAPE}|{_SET}|(?<![^/{{,])\*\*/|.", re.DOTALL).findall
_FAULTS = {
    "[": "has a [ that is not closed; write [[] for the character itself",
    "}": "has a } that closes nothing; write [}] for the character itself",
    **({"\\": "ends in a backslash"} if os.sep == "/" else {}),
}
_ranges = re.compile(r"(.)-(.)", re.DOTALL).findall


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
        base = _literal(str(self.base))
        names = (pattern for pattern in self.patterns if "/" not in pattern)
        return _any_of(names), _any_of(os.path.normpath(os.path.join(base, pattern)) for pattern in self.patterns)


def parse_exclusion(value: object, base: Path) -> Exclusion:
    """From a list of globs. Raises ValueError."""
    if not isinstance(value, list) or not all(isinstance(glob, str) for glob in value):
        raise ValueError('expected a list of globs, such as ["test/invalid", "*-broken.mlir"]')
    return Exclusion(base, tuple(pattern for glob in value if glob for pattern in _expanded(glob)))


def split_globs(text: str) -> list[str]:
    """A flag lists its globs with commas: `build,*.{a,b}.mlir` is two."""
    globs, depth = [""], 0
    for piece in _pieces(text):
        depth += (piece == "{") - (piece == "}")
        if piece == "," and not depth:
            globs.append("")
        else:
            globs[-1] += piece
    return globs


def _expanded(glob: str) -> list[str]:
    """fnmatch has no `{a,b}`, and no `**/` that stands for no folder. So `**/{a,b}` gives `a`, `b`, `*/a` and `*/b`."""
    patterns = [""]  # of the alternative that is being read
    braces: list[tuple[list[str], list[str]]] = []  # for each open one: what precedes it, and its alternatives so far
    for piece in _pieces(glob):
        endings = [""]
        if piece == "{":
            braces.append((patterns, []))
            patterns = [""]
        elif piece in (",", "}") and braces:
            braces[-1][1].extend(patterns if patterns != [""] else ())  # to ruff, `k{,1}` is only `k1`
            patterns = [""]
            if piece == "}":
                patterns, endings = braces.pop()
        else:
            endings = _for_fnmatch(piece, glob)
        if len(patterns) * len(endings) > _MOST_CHOICES:
            raise ValueError(f"'{shortened(glob)}' stands for more than {_MOST_CHOICES:,} patterns")
        patterns = [pattern + ending for pattern in patterns for ending in endings or [""]]
    if braces:
        raise ValueError(f"'{shortened(glob)}' has a {{ that is not closed; write [{{] for the character itself")
    return patterns


def _for_fnmatch(piece: str, glob: str) -> list[str]:
    if fault := _FAULTS.get(piece):
        raise ValueError(f"'{shortened(glob)}' {fault}")
    if piece == "**/":
        return ["", "*/"]
    if piece.startswith("["):
        is_negated = piece[1] in "!^"
        members = piece[1 + is_negated : -1]
        if any(first > last for first, last in _ranges(members)):
            raise ValueError(f"'{shortened(glob)}' has a range that runs backwards")
        return [f"[{'!' * is_negated}{members}]"]
    return [_literal(piece[1]) if len(piece) == 2 else piece]


def _literal(text: str) -> str:
    return re.sub(r"[*?[]", r"[\g<0>]", text)


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(fnmatch.translate(os.path.normcase(pattern)) for pattern in patterns) or "(?!)")
