"""Which releases can read a statement. That depends on its shape alone, so aliases count as unknown here.

Reading under another release means loading it, so most answers are inferred: a release that has all the syntax that
another has for a statement reads it too, and one that has nothing more cannot.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Hashable

from spv_lsp.dialect import differences
from spv_lsp.dialect.model import Dialect
from spv_lsp.dialect.releases import RELEASES, borrow, prefix_of
from spv_lsp.syntax.attributes import Attribute, UnknownAttr
from spv_lsp.syntax.form import Aliases, Form
from spv_lsp.syntax.history import ERAS_BY_WORD
from spv_lsp.syntax.items import Span
from spv_lsp.syntax.read_spirv_types import TYPE_SYNTAXES
from spv_lsp.syntax.statements import read_form
from spv_lsp.syntax.types import UNKNOWN, Type

_log = logging.getLogger(__name__)
_words = re.compile(r"[A-Za-z_]\w*").findall
_prefixes = re.compile(r'"(?>(?:[^"\\\n]|\\.)*)"|//.*|[!#](spv|spirv)[.<]').findall
_UNKNOWN_ATTRIBUTE = UnknownAttr(Span(0, 0))


def prefixes_in(form: Form) -> set[str]:
    """Those of a statement's SPIR-V ops, types and attributes."""
    of_ops = (op.name.partition(".")[0] for op in (form, form.wrapped) if op and op.is_spirv)
    return {*of_ops, *filter(None, _prefixes(form.shape))}


def is_clean(form: Form) -> bool:
    return form.complete and not form.faults


def read_alone(form: Form, dialect: Dialect, aliases: Aliases | None = None) -> Form:
    """A statement as another release reads it. An alias that is not given may stand for anything."""
    unknown: dict[str, Type | Attribute] = {
        name: UNKNOWN if name[0] == "!" else _UNKNOWN_ATTRIBUTE for name in form.aliases
    }
    try:
        return read_form(form.shape, dialect, {**unknown, **(aliases or {})})
    except Exception:
        _log.exception("could not read %.200r as MLIR %d", form.shape, dialect.release)
        return Form(dialect, form.shape)


class Shelf:
    """Holds the releases that were needed for a comparison, so that the next keystroke finds them."""

    def __init__(self) -> None:
        self._held: dict[int, Dialect] = {}

    def __getitem__(self, release: int) -> Dialect:
        return self._held.get(release) or self._held.setdefault(release, borrow(release))

    def clear(self) -> None:
        self._held.clear()


class Fit:
    """The verdicts on one shape, found as they are asked for."""

    def __init__(self, form: Form, shelf: Shelf) -> None:
        self._form, self._shelf = form, shelf
        self._prefixes = prefixes_in(form)
        self._verdicts: dict[int, bool] = {}
        self._syntax: dict[int, frozenset[Hashable]] = {}
        dialect = form.dialect
        if dialect.release in RELEASES and not dialect.imported and not form.aliases:
            self._verdicts[dialect.release] = is_clean(form)

    def accepted_by(self, release: int) -> bool:
        if not self._prefixes:  # other dialects' text says nothing about ours
            return True
        if self._prefixes != {prefix_of(release)}:
            return False
        if release not in self._verdicts:
            self._verdicts[release] = self._judge(release)
        return self._verdicts[release]

    def accepted_by_any(self) -> bool:
        return True in self._verdicts.values() or any(map(self.accepted_by, self._nearest_first()))

    def misspelt_in(self, release: int) -> bool:
        """For a shape that a release refuses: whether that is for its spelling, and not for a rule about types."""
        if self._prefixes != {prefix_of(release)}:
            return True
        own = self._form.dialect.release == release and not self._form.aliases
        form = self._form if own else read_alone(self._form, self._shelf[release])
        return not form.complete or any(fault.code != "invalid-type" for fault in form.faults)

    def _nearest_first(self) -> list[int]:
        return sorted(RELEASES, key=lambda release: abs(release - self._form.dialect.release))

    def _judge(self, release: int) -> bool:
        if self._lacks_a_word(release):
            return False
        for other, accepted in self._verdicts.items():
            if prefix_of(other) == prefix_of(release):
                own, known = self._syntax_of(release), self._syntax_of(other)
                if own >= known if accepted else own <= known:
                    return accepted
        return is_clean(read_alone(self._form, self._shelf[release]))

    def _lacks_a_word(self, release: int) -> bool:
        """Whether the op, or a keyword that is unknown where it was read, is certainly unknown to a release."""
        form = self._form
        if form.dialect.imported:
            return False
        if form.is_spirv:
            name = form.name.partition(".")[2]
            having = differences.releases_with("op", name)
            if release not in having and (having or f"{form.dialect.prefix}.{name}" not in form.dialect.ops):
                return True
        if not form.faults or not form.complete:  # where the syntax differs, the word may be no keyword at all
            return False
        faulty = {fault.span for fault in form.faults}
        unknown = (mark.subject for mark in form.marked("keyword") if mark.span in faulty and not mark.subject.case)
        return any(release not in differences.releases_with(word.enum.name, word.name) for word in unknown)

    def _syntax_of(self, release: int) -> frozenset[Hashable]:
        """Of the syntax that not all releases share, what this one has and the shape may use."""
        if release not in self._syntax:
            form, table, column = self._form, differences.words(), RELEASES.index(release)
            ops = [op.name.partition(".")[2] for op in (form, form.wrapped) if op and op.is_spirv]
            found: set[Hashable] = {
                (word, kind, variants[column])
                for word in table.keys() & {*ops, *_words(form.shape)}
                for kind, variants in table[word].items()
                if variants[column] != differences.ABSENT and (kind != "op" or word in ops or "wraps" in form.shape)
            }
            found.update(s for s in TYPE_SYNTAXES if s.era.includes(release) and s.mnemonic in form.shape)
            for word, eras in ERAS_BY_WORD.items():
                found.update((word, era) for era in eras if era.includes(release) and word in form.shape)
            self._syntax[release] = frozenset(found)
        return self._syntax[release]
