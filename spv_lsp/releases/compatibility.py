"""Which releases can read a statement. That depends on its template alone, so aliases count as unknown here.

Reading under another release means loading it, so most answers are inferred: a release that has all the syntax that
another has for a statement reads it too, and one that has nothing more cannot.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Hashable

from spv_lsp.dialect import differences
from spv_lsp.dialect.model import Dialect
from spv_lsp.dialect.release_changes import SYNTAX_BY_WORD
from spv_lsp.dialect.releases import NEIGHBOURS, RELEASES, borrow, prefix_of
from spv_lsp.model.attributes import Attribute, UnknownAttr
from spv_lsp.model.parsed_op import Aliases, ParsedOp
from spv_lsp.model.types import UNKNOWN, Type
from spv_lsp.syntax.statements import parse_template
from spv_lsp.syntax.values.spirv_types import TYPE_SYNTAXES
from spv_lsp.text.span import Span

_log = logging.getLogger(__name__)
_words = re.compile(r"[A-Za-z_]\w*").findall
_prefixes = re.compile(r'"(?>(?:[^"\\\n]|\\.)*)"|//.*|[!#](spv|spirv)[.<]').findall
_UNKNOWN_ATTRIBUTE = UnknownAttr(Span(0, 0))


def prefixes_in(parsed: ParsedOp) -> set[str]:
    """Those of a statement's SPIR-V ops, types and attributes."""
    of_ops = (op.name.partition(".")[0] for op in (parsed, parsed.wrapped) if op and op.is_spirv)
    return {*of_ops, *filter(None, _prefixes(parsed.template))}


def is_clean(parsed: ParsedOp) -> bool:
    return parsed.complete and not parsed.errors


def is_read_as(parsed: ParsedOp, release: int) -> bool:
    """Whether the statement's errors are just those that its template has under a release."""
    dialect = parsed.dialect
    return dialect.release == release and not (dialect.imported or dialect.is_reading or parsed.aliases)


def read_alone(parsed: ParsedOp, dialect: Dialect, aliases: Aliases | None = None) -> ParsedOp:
    """A statement as another release reads it. An alias that is not given may stand for anything."""
    unknown: dict[str, Type | Attribute] = {
        name: UNKNOWN if name[0] == "!" else _UNKNOWN_ATTRIBUTE for name in parsed.aliases
    }
    try:
        return parse_template(parsed.template, dialect, {**unknown, **(aliases or {})}, parsed.bound_for_spirv)
    except Exception:
        _log.exception("could not read %.200r as MLIR %d", parsed.template, dialect.release)
        return ParsedOp(dialect, parsed.template)


class DialectCache:
    """Holds the releases that were needed for a comparison, so that the next keystroke finds them."""

    def __init__(self) -> None:
        self._held: dict[int, Dialect] = {}

    def __getitem__(self, release: int) -> Dialect:
        return self._held.get(release) or self._held.setdefault(release, borrow(release))

    def __len__(self) -> int:
        return len(self._held)

    def clear(self) -> None:
        self._held.clear()


class ReleaseCompatibility:
    """The verdicts on one template, found as they are asked for."""

    def __init__(self, parsed: ParsedOp, dialects: DialectCache) -> None:
        self._form, self._dialects = parsed, dialects
        self._prefixes = prefixes_in(parsed)
        self._verdicts: dict[int, bool] = {}
        self._syntax: dict[int, frozenset[Hashable]] = {}
        release = parsed.dialect.release
        if release in RELEASES and is_read_as(parsed, release):
            self._verdicts[release] = is_clean(parsed)

    def accepted_by(self, release: int) -> bool:
        if not self._prefixes and not self._form.is_source:  # the text of host code says nothing about the release
            return True
        if self._prefixes - {prefix_of(release)}:
            return False
        if release in NEIGHBOURS:
            return any(map(self.accepted_by, NEIGHBOURS[release]))
        if release not in self._verdicts:
            self._verdicts[release] = self._judge(release)
        return self._verdicts[release]

    def accepted_by_any(self) -> bool:
        return True in self._verdicts.values() or any(map(self.accepted_by, self._nearest_first()))

    def misspelt_in(self, release: int) -> bool:
        """For a template that a release refuses: whether that is for its spelling, and not for a rule about types."""
        if self._prefixes - {prefix_of(release)}:
            return True
        parsed = self._form if is_read_as(self._form, release) else read_alone(self._form, self._dialects[release])
        return not parsed.complete or any(fault.code != "invalid-type" for fault in parsed.errors)

    def _nearest_first(self) -> list[int]:
        return sorted(RELEASES, key=lambda release: abs(release - self._form.dialect.release))

    def _judge(self, release: int) -> bool:
        if self._form.is_source:  # the table of differences knows only SPIR-V
            return is_clean(read_alone(self._form, self._dialects[release]))
        if self._lacks_a_word(release):
            return False
        for other, accepted in self._verdicts.items():
            if prefix_of(other) == prefix_of(release):
                own, known = self._syntax_of(release), self._syntax_of(other)
                if own >= known if accepted else own <= known:
                    return accepted
        return is_clean(read_alone(self._form, self._dialects[release]))

    def _lacks_a_word(self, release: int) -> bool:
        """Whether the op, or a keyword that is unknown where it was read, is certainly unknown to a release."""
        parsed = self._form
        if parsed.dialect.imported:
            return False
        if parsed.is_spirv:
            name = parsed.name.partition(".")[2]
            having = differences.releases_with("op", name)
            if release not in having and (having or f"{parsed.dialect.prefix}.{name}" not in parsed.dialect.ops):
                return True
        if not parsed.errors or not parsed.complete:  # where the syntax differs, the word may be no keyword at all
            return False
        faulty = {fault.span for fault in parsed.errors}
        unknown = (mark.subject for mark in parsed.marked("keyword") if mark.span in faulty and not mark.subject.case)
        return any(release not in differences.releases_with(word.enum.name, word.name) for word in unknown)

    def _syntax_of(self, release: int) -> frozenset[Hashable]:
        """Of the syntax that not all releases share, what this one has and the template may use."""
        if release not in self._syntax:
            parsed, table, column = self._form, differences.words(), RELEASES.index(release)
            ops = [op.name.partition(".")[2] for op in (parsed, parsed.wrapped) if op and op.is_spirv]
            found: set[Hashable] = {
                (word, kind, variants[column])
                for word in table.keys() & {*ops, *_words(parsed.template)}
                for kind, variants in table[word].items()
                if variants[column] != differences.ABSENT
                and (kind != "op" or word in ops or "wraps" in parsed.template)
            }
            found.update(s for s in TYPE_SYNTAXES if s.releases.includes(release) and s.mnemonic in parsed.template)
            for word, ranges in SYNTAX_BY_WORD.items():
                found.update((word, one) for one in ranges if one.includes(release) and word in parsed.template)
            self._syntax[release] = frozenset(found)
        return self._syntax[release]
