"""Choose the release that fits a text: the one that misreads the fewest statements.

In a tie, the newest that LLVM has released wins, so a text is checked as trunk only if that reads more of it. A text
of IREE's is the exception: IREE follows trunk, so there a tie goes to trunk.

A statement that no release reads counts against none. The choice is a function of the text, but it is found lazily:
nothing is counted while the newest release has no rival, and a rival is examined only until it has lost.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from spv_lsp.checks.api.problem import Finding
from spv_lsp.checks.codes.releases import NEWER_RELEASE, OLDER_RELEASE
from spv_lsp.dialect import differences
from spv_lsp.dialect.releases import NEWEST, RELEASES, SUPPORTED, TRUNK, load, prefix_of
from spv_lsp.ir.document import Document
from spv_lsp.ir.index import Changes
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.releases.compatibility import DialectCache, ReleaseCompatibility, is_clean, is_read_as
from spv_lsp.syntax.statements import parse_template
from spv_lsp.syntax.templates import without_names

_LIKELY = 8
_LONG = 2000  # lines. A shorter text is quicker to analyse twice than to guess at.
_SAMPLE = 500  # lines that the first guess looks at, at the start and again in the middle
_NEWER = tuple(release for release in reversed(SUPPORTED) if release > NEWEST)
_OLDER = tuple(release for release in reversed(RELEASES) if release < NEWEST)
_PREFERRED = (NEWEST, *_NEWER, *_OLDER)
_PREFERRED_FOR_IREE = (*_NEWER, NEWEST, *_OLDER)
_names_iree = re.compile(r"#iree_\w+\.|[#!]hal\.|\bhal\.interface\.").search
_line_of_op = re.compile(r'^[ \t]*+(?>(?:%\S++ = )?)"?(spv|spirv)\.([\w.]++)(?! *=).*', re.MULTILINE).finditer


def first_guess(lines: Sequence[str]) -> int:
    """The release to start with. It only saves analysing a text twice, and never decides the choice."""
    examples: dict[str, str] = {}
    middle = max(len(lines) // 2, _SAMPLE)  # a long function starts with thousands of constants
    sample = "".join([*lines[:_SAMPLE], *lines[middle : middle + _SAMPLE]])
    if _is_from_iree(sample):
        return TRUNK
    for match in _line_of_op(sample):
        if match[1] != prefix_of(NEWEST):
            return max(release for release in RELEASES if prefix_of(release) == match[1])
        if len(lines) < _LONG:
            return NEWEST
        examples.setdefault(match[2], match[0])
    guess, dialects = NEWEST, DialectCache()
    for name, line in examples.items():
        if len(set(differences.words().get(name, {}).get("op", "")) - {differences.ABSENT}) > 1:
            fit = ReleaseCompatibility(parse_template(without_names(line.strip())[0], load(NEWEST), {}), dialects)
            guess = next((n for n in reversed(RELEASES) if n <= guess and fit.accepted_by(n)), guess)
    return guess


def _is_from_iree(text: str) -> bool:
    return ("hal." in text or "#iree_" in text) and bool(_names_iree(text))


@dataclass(eq=False, slots=True)
class _Shape:
    parsed: ParsedOp
    count: int = 0


def _key(parsed: ParsedOp) -> tuple[str, bool]:
    """One template can fit every release in host code, and only some in a kernel."""
    return parsed.template, parsed.is_source


def compatibility_of(parsed: ParsedOp, dialects: DialectCache) -> ReleaseCompatibility:
    parsed = parsed.original or parsed  # copies differ only in names
    found: ReleaseCompatibility = parsed.memo.get(ReleaseCompatibility) or parsed.memo.setdefault(
        ReleaseCompatibility, ReleaseCompatibility(parsed, dialects)
    )
    return found


class Chooser:
    """Follows one document."""

    def __init__(self, document: Document, dialects: DialectCache) -> None:
        self._document, self._dialects = document, dialects
        self._counting = False
        self._shape_of: dict[Statement, _Shape] = {}
        self._templates: dict[tuple[str, bool], _Shape] = {}
        self._unexamined: dict[int, dict[_Shape, None]] = {release: {} for release in _PREFERRED}
        self._misread: dict[int, dict[_Shape, None]] = {release: {} for release in _PREFERRED}
        self._decider: Statement | None = None
        self._templates_from_iree = 0

    def choose(self, changes: Changes) -> int:
        current = self._document.dialect.release
        if self._counting:
            self._remove(changes.removed)
            self._add(changes.stale)
        elif current == NEWEST and not any(
            _is_from_iree(parsed.template) or (parsed.errors and self._misreads(NEWEST, parsed))
            for parsed in changes.parsed_ops
        ):
            return NEWEST
        else:
            self._counting = True
            self._add(self._document.statements())
        best, fewest = current, self._count(current, len(self._shape_of))
        preferred = _PREFERRED_FOR_IREE if self._templates_from_iree else _PREFERRED
        for release in preferred:
            most = fewest - (preferred.index(release) > preferred.index(best))
            if release != current and most >= 0 and (count := self._count(release, most)) <= most:
                best, fewest = release, count
        return best

    def remark(self) -> list[Finding]:
        """Stands on the first statement that the chosen release reads, and its rival does not."""
        release = self._document.dialect.release
        if release == NEWEST or (release > NEWEST and self._templates_from_iree):
            return []
        self._decider = self._decider or next(filter(self._decides, self._document.statements()), None)
        if release > NEWEST:
            code, reason = NEWER_RELEASE, f"MLIR {NEWEST} cannot read this statement"
        else:
            newer = differences.first_seen(differences.after(release))
            code, reason = OLDER_RELEASE, f"{newer} changed the spelling of this statement"
        advice = "to pin a release, set mlirVersion or pass --mlir-version"
        message = f"checking this file as MLIR {release}, as {reason}; {advice}"
        return [(self._decider, code.at(None, message, from_parser=True))] if self._decider else []

    def _decides(self, statement: Statement) -> bool:
        release, fit = self._document.dialect.release, compatibility_of(statement.parsed, self._dialects)
        rival = NEWEST if release > NEWEST else differences.after(release)
        return self._misreads(rival, statement.parsed) and fit.accepted_by(release)

    def _misreads(self, release: int, parsed: ParsedOp) -> bool:
        if is_read_as(parsed, release) and is_clean(parsed):
            return False
        fit = compatibility_of(parsed, self._dialects)
        if fit.accepted_by(release) or not fit.accepted_by_any():
            return False
        return release != NEWEST or fit.misspelt_in(release)  # a rule that is new is no reason to go back

    def _count(self, release: int, most: int) -> int:
        """How many statements a release misreads. It stops as soon as they are more than `most`."""
        count, misread, unexamined = 0, self._misread[release], self._unexamined[release]
        for template in misread:
            count += template.count
            if count > most:
                return count
        for others in self._misread.values():  # what one release misreads, its neighbours are likely to
            for template in unexamined.keys() & islice(others, _LIKELY):
                unexamined[template] = unexamined.pop(template)
        while unexamined and count <= most:
            template, _ = unexamined.popitem()
            if self._misreads(release, template.parsed):
                misread[template] = None
                count += template.count
        return count

    def _add(self, statements: Iterable[Statement]) -> None:
        shape_of, templates, decider = self._shape_of, self._templates, self._decider
        for statement in statements:
            if statement.live and statement not in shape_of:
                template = templates.get(_key(statement.parsed))
                if template is None:
                    template = templates[_key(statement.parsed)] = _Shape(statement.parsed)
                    self._templates_from_iree += _is_from_iree(statement.parsed.template)
                    for unexamined in self._unexamined.values():
                        unexamined[template] = None
                template.count += 1
                shape_of[statement] = template
                if decider and order(statement) < order(decider) and self._decides(statement):
                    self._decider = decider = statement

    def _remove(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            if statement is self._decider:
                self._decider = None
            if template := self._shape_of.pop(statement, None):
                template.count -= 1
                if not template.count:
                    del self._templates[_key(template.parsed)]
                    self._templates_from_iree -= _is_from_iree(template.parsed.template)
                    for templates in (*self._unexamined.values(), *self._misread.values()):
                        templates.pop(template, None)
