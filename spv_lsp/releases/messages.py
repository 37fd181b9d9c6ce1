"""Reword the errors whose cause is that the text was written for another release."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from spv_lsp.checks.api.problem import Finding, Problem, suggesting
from spv_lsp.checks.codes.releases import AHEAD_OF_RELEASES, OUTDATED_SYNTAX
from spv_lsp.checks.engine.plan import plan_of
from spv_lsp.checks.engine.running import run_guarded
from spv_lsp.dialect import differences, source_dialects
from spv_lsp.dialect.differences import after, first_seen
from spv_lsp.dialect.model import Dialect
from spv_lsp.dialect.releases import RELEASES, prefix_of
from spv_lsp.ir.nodes import Statement
from spv_lsp.ir.parse_cache import visible_aliases
from spv_lsp.model.attributes import Keyword
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.releases.ahead import with_one_remark
from spv_lsp.releases.compatibility import DialectCache, is_clean, prefixes_in, read_alone
from spv_lsp.releases.detect import compatibility_of
from spv_lsp.spec import khronos
from spv_lsp.syntax.values.spirv_attributes import attribute_names
from spv_lsp.syntax.values.spirv_types import TYPE_SYNTAXES, type_names
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import shortened

_KINDS = {"unknown-op": "op", "unknown-type": "type", "unknown-attribute": "attribute", "unknown-key": "key"}
_prefixed = re.compile(r"[!#]?(spv|spirv)\.(.+)").fullmatch


class _Word(NamedTuple):
    """A word that the dialect in use does not know."""

    kind: str  # as in `differences`, or "type"
    noun: str
    written: str
    name: str  # without the dialect's prefix
    prefix: str | None = None

    @property
    def releases(self) -> list[int]:
        """Those that have it, with whatever prefix."""
        if self.kind == "op" and not self.prefix:
            return [release for release in RELEASES if source_dialects.shipped_op(release, self.name)]
        if self.kind != "type":
            return list(differences.releases_with(self.kind, self.name))
        ranges = [syntax.releases for syntax in TYPE_SYNTAXES if syntax.mnemonic == self.name]
        return [release for release in RELEASES if any(one.includes(release) for one in ranges)]


def explained(findings: Iterable[Finding], dialect: Dialect, dialects: DialectCache, is_auto: bool) -> list[Finding]:
    kept = []
    for statement, problem in findings:
        parsed = statement.parsed
        if parsed.errors and problem.from_parser:
            key = (explained, problem.span, problem.message)
            if key not in parsed.memo:
                is_own = any(problem is own for own in plan_of(parsed).problems)
                parsed.memo[key] = _guarded(parsed, problem, dialect, dialects, is_auto) if is_own else None
            kept.append((statement, parsed.memo[key] or problem))
        elif not (dialect.readings and problem.is_error and _passes_in_a_neighbour(statement, problem, dialect)):
            kept.append((statement, problem))
    return with_one_remark(kept, dialect.release, is_auto)


def _passes_in_a_neighbour(statement: Statement, problem: Problem, dialect: Dialect) -> bool:
    parsed = statement.parsed
    if not any(problem is own for own in plan_of(parsed).problems):
        return False
    if _passes_in_a_neighbour not in parsed.memo:
        others = (read_alone(parsed, other, visible_aliases(statement, parsed.aliases)) for other in dialect.readings)
        parsed.memo[_passes_in_a_neighbour] = any(
            is_clean(other) and not any(found.is_error for found in plan_of(other).problems) for other in others
        )
    return bool(parsed.memo[_passes_in_a_neighbour])


def _guarded(
    parsed: ParsedOp, problem: Problem, dialect: Dialect, dialects: DialectCache, is_auto: bool
) -> Problem | None:
    found = run_guarded(
        "the comparison with other releases",
        lambda _: filter(None, [_explain(parsed, problem, dialect, dialects, is_auto)]),
        parsed,
    )
    return found[0] if found else None


def _explain(
    parsed: ParsedOp, problem: Problem, dialect: Dialect, dialects: DialectCache, is_auto: bool
) -> Problem | None:
    if not (prefixes_in(parsed) or parsed.is_source) or problem.span is None:
        return None
    fit, current = compatibility_of(parsed, dialects), dialect.release
    word = _unknown_word(parsed, problem.code, problem.span)
    older = next((release for release in reversed(RELEASES) if release < current and fit.accepted_by(release)), None)
    change = word and _change_of(word, dialect)
    if older and not change and problem.code == "invalid-type":
        return replace(problem, message=f"{problem.message}; MLIR {older} still allowed it")
    if change or older:
        message = change or f"{first_seen(after(older or 0))} changed this syntax: {problem.message}"
        suggestion = None if older or not word or word.prefix in (None, dialect.prefix) else _respelt(word, dialect)
        fixes = suggesting(problem.span, suggestion)
        return replace(problem, code=OUTDATED_SYNTAX.name, message=message, fixes=fixes, slip=None)
    if word and word.prefix not in (None, dialect.prefix):
        if _respelt(word, dialect):
            since = min(release for release in RELEASES if prefix_of(release) == word.prefix)
            return replace(
                problem, message=f"'{word.prefix}.' is the prefix from MLIR {since} on: {problem.message}", slip=None
            )
    elif word and (newer := [release for release in word.releases if release > current]):
        message = f"MLIR {current} has no {word.noun} '{word.written}'; {first_seen(newer[0])} added it"
        return replace(problem, message=message, fixes=None)
    elif word and not word.releases and not dialect.imported and _only_khronos_has(word, dialect):
        return _ahead(problem, word, is_auto)
    newest = next((release for release in RELEASES if release > current and fit.accepted_by(release)), None)
    if newest and problem.code != "invalid-type":
        return replace(
            problem, message=f"this is the syntax of MLIR {newest}, not {current}: {problem.message}", slip=None
        )
    return None


def _unknown_word(parsed: ParsedOp, code: str, span: Span) -> _Word | None:
    if not code.startswith("unknown-"):
        return None
    written = parsed.template[span.start : span.end]
    if code in _KINDS:
        match = _prefixed(written)
        return _Word(_KINDS[code], _KINDS[code], written, match[2] if match else written, match and match[1])
    keyword: Keyword | None = next((mark.subject for mark in parsed.marked("keyword") if mark.span == span), None)
    return keyword and _Word(keyword.enum.name, keyword.enum.noun, written, written)


def _respelt(word: _Word, dialect: Dialect) -> str | None:
    """The word with the dialect's own prefix, if it has that word."""
    text = word.written.replace(word.prefix or "", dialect.prefix, 1)
    known = dialect.ops if word.kind == "op" else [*type_names(dialect), *attribute_names(dialect)]
    return text if text in known else None


def _change_of(word: _Word, dialect: Dialect) -> str | None:
    """What became of a word that older releases have."""
    had = [release for release in word.releases if release < dialect.release]
    if word.prefix not in (None, dialect.prefix) and _respelt(word, dialect):
        last = max(release for release in RELEASES if prefix_of(release) == word.prefix)
        if last < dialect.release:
            return f"{first_seen(after(last))} renamed the prefix '{word.prefix}.' to '{dialect.prefix}.'"
    if not had or dialect.release in word.releases or (dialect.imported and after(had[-1]) > dialect.release):
        return None
    from spv_lsp.releases.upgrade.words import heir_of  # a mere typo should not wait for it

    heir = heir_of(word.kind, word.name, dialect)
    if heir is None:
        return f"{first_seen(after(had[-1]))} removed the {word.noun} '{word.written}'"
    new = f"{word.written[: word.written.index('sp')]}{dialect.prefix}.{heir}" if word.prefix else heir
    return f"{first_seen(after(had[-1]))} renamed the {word.noun} '{word.written}' to '{new}'"


def _only_khronos_has(word: _Word, dialect: Dialect) -> bool:
    if word.kind == "op":
        entry = khronos.instruction_named(word.written)
        return entry is not None and not any(op.instruction == entry.name for op in dialect.ops.values())
    if not khronos.knows_keyword(word.kind, word.name) or khronos.spelling_in(dialect, word.kind, word.name):
        return False
    entry = khronos.enumerant(word.kind, word.name)
    return not entry or not any(differences.releases_with(word.kind, name) for name in (entry.name, *entry.aliases))


def _ahead(problem: Problem, word: _Word, is_auto: bool) -> Problem:
    written = shortened(word.written)
    message = f"Khronos defines the {word.noun} '{written}', but no release of MLIR up to {RELEASES[-1]} has it"
    if is_auto:
        return replace(problem, message=message, fixes=None, code=AHEAD_OF_RELEASES.name)
    advice = "if your build does, import it with 'spv-lsp dialect import'"
    return replace(problem, message=f"{message}; {advice}", fixes=None)


def older_reading(statement: Statement, release: int, dialects: DialectCache) -> ParsedOp:
    parsed, key = statement.parsed, (older_reading, release)
    if key not in parsed.memo:
        parsed.memo[key] = read_alone(parsed, dialects[release], visible_aliases(statement, parsed.aliases))
    found: ParsedOp = parsed.memo[key]
    return found
