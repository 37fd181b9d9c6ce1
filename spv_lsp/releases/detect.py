"""Choose the release that fits a text: the one that misreads the fewest statements, and of those the newest.

A statement that no release reads counts against none. The choice is a function of the text, but it is found lazily:
nothing is counted while the newest release has no rival, and a rival is examined only until it has lost.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from spv_lsp.checks.api.problem import Finding
from spv_lsp.checks.codes.releases import OLDER_RELEASE
from spv_lsp.dialect import differences
from spv_lsp.dialect.releases import NEWEST, RELEASES, load, prefix_of
from spv_lsp.ir.document import SLICE, Document
from spv_lsp.ir.index import Changes
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.releases.compatibility import DialectCache, ReleaseCompatibility, is_clean
from spv_lsp.syntax.statements import parse_template
from spv_lsp.syntax.templates import without_names

_LIKELY = 8
_SAMPLE = 500  # lines that the first guess looks at, at the start and again in the middle
_line_of_op = re.compile(r'^[ \t]*+(?>(?:%\S++ = )?)"?(spv|spirv)\.([\w.]++)(?! *=).*', re.MULTILINE).finditer


def first_guess(lines: Sequence[str]) -> int:
    """The release to start with. It only saves analysing a text twice, and never decides the choice."""
    examples: dict[str, str] = {}
    middle = max(len(lines) // 2, _SAMPLE)  # a long function starts with thousands of constants
    for match in _line_of_op("".join([*lines[:_SAMPLE], *lines[middle : middle + _SAMPLE]])):
        if match[1] != prefix_of(NEWEST):
            return max(release for release in RELEASES if prefix_of(release) == match[1])
        if len(lines) < SLICE:
            return NEWEST
        examples.setdefault(match[2], match[0])
    guess, dialects = NEWEST, DialectCache()
    for name, line in examples.items():
        if len(set(differences.words().get(name, {}).get("op", "")) - {differences.ABSENT}) > 1:
            fit = ReleaseCompatibility(parse_template(without_names(line.strip())[0], load(NEWEST), {}), dialects)
            guess = next((n for n in reversed(RELEASES) if n <= guess and fit.accepted_by(n)), guess)
    return guess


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
        self._unexamined: dict[int, dict[_Shape, None]] = {release: {} for release in RELEASES}
        self._misread: dict[int, dict[_Shape, None]] = {release: {} for release in RELEASES}
        self._decider: Statement | None = None

    def choose(self, changes: Changes) -> int:
        current = self._document.dialect.release
        if self._counting:
            self._remove(changes.removed)
            self._add(changes.stale)
        elif current == NEWEST and not any(
            self._misreads(NEWEST, parsed)
            for parsed in {op.parsed for op in changes.stale if op.live and op.parsed.errors}
        ):
            return NEWEST
        else:
            self._counting = True
            self._add(self._document.statements())
        best, fewest = current, self._count(current, len(self._shape_of))
        for release in reversed(RELEASES):
            most = fewest - (release < best)
            if release != current and most >= 0 and (count := self._count(release, most)) <= most:
                best, fewest = release, count
        return best

    def remark(self) -> list[Finding]:
        """Where an older release was chosen: on the first statement that it reads, and the next one does not."""
        release = self._document.dialect.release
        if release == NEWEST:
            return []
        self._decider = self._decider or next(filter(self._decides, self._document.statements()), None)
        message = (
            f"checking this file as MLIR {release}, as {differences.first_seen(differences.after(release))} changed "
            f"the spelling of this statement; to pin a release, set mlirVersion or pass --mlir-version"
        )
        problem = OLDER_RELEASE.at(None, message, from_parser=True)
        return [(self._decider, problem)] if self._decider else []

    def _decides(self, statement: Statement) -> bool:
        release, fit = self._document.dialect.release, compatibility_of(statement.parsed, self._dialects)
        return fit.accepted_by(release) and self._misreads(differences.after(release), statement.parsed)

    def _misreads(self, release: int, parsed: ParsedOp) -> bool:
        if parsed.dialect.release == release and not parsed.aliases and is_clean(parsed):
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
                    for templates in (*self._unexamined.values(), *self._misread.values()):
                        templates.pop(template, None)
