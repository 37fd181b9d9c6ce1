"""Turn problems into the diagnostics that a user sees."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace

from spv_lsp.checks.api.citations import citation
from spv_lsp.checks.api.problem import Finding, Problem
from spv_lsp.checks.codes.syntax import LIMIT_EXCEEDED
from spv_lsp.checks.engine.suppressions import honour_comments
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.text.diagnostic import Diagnostic, Fix, Note, Severity
from spv_lsp.text.source import Source, TextEdit
from spv_lsp.text.spelling import did_you_mean

MAX_DIAGNOSTICS = 1000
_MOST_DUPLICATES_LINKED = 20
_MOST_LATE_SUGGESTIONS = 25  # each costs a search of the names in scope


def report(
    findings: Iterable[Finding], source: Source, severities: Mapping[str, Severity | None], unread: int = 0
) -> list[Diagnostic]:
    """In the order of the text, one for each slip, up to the limit. `unread` later statements have problems too."""
    wanted = [finding for finding in findings if severities.get(finding[1].code, True)]
    wanted = honour_comments(wanted, source)
    wanted.sort(key=lambda finding: (order(finding[0]), finding[1].span or (0, 0), finding[1].message))
    diagnostics: list[Diagnostic] = []
    suggestions = 0
    slips = _without_duplicates(wanted)
    for index, ((statement, problem), *duplicates) in enumerate(slips):
        if len(diagnostics) == MAX_DIAGNOSTICS:
            more = f"{'about ' if unread else ''}{len(slips) - index + unread:,} more follow"
            message = f"only the first {MAX_DIAGNOSTICS:,} diagnostics are shown; {more}"
            worst = Severity.ERROR if any(slip[0][1].is_error for slip in slips[index:]) else Severity.INFORMATION
            return [*diagnostics, Diagnostic(LIMIT_EXCEEDED.name, worst, message, statement.range(problem.span))]
        if problem.suggest and suggestions < _MOST_LATE_SUGGESTIONS:
            suggestions, meant = suggestions + 1, problem.suggest()
            problem = replace(problem, message=problem.message + did_you_mean(meant), suggestion=meant)
        diagnostic = _place(statement, problem, duplicates)
        severity = severities.get(problem.code)
        diagnostics.append(replace(diagnostic, severity=severity) if severity else diagnostic)
    return sorted(diagnostics, key=lambda diagnostic: diagnostic.range.start)


def _without_duplicates(findings: list[Finding]) -> list[list[Finding]]:
    """Each slip's findings, the one to show first."""
    misparsed = {op for op, problem in findings if _casts_doubt_on_types(problem, op)}
    slips: dict[Hashable, list[Finding]] = {}
    for index, (statement, problem) in enumerate(findings):
        caused_by = problem.caused_by
        if caused_by is None or caused_by not in misparsed or order(caused_by) >= order(statement):
            slips.setdefault(
                index if problem.duplicate_key is None else (problem.code, problem.duplicate_key), []
            ).append(findings[index])
    return list(slips.values())


def _casts_doubt_on_types(problem: Problem, op: Statement) -> bool:
    is_a_word_alone = problem.code == "unknown-keyword" and op.parsed.complete
    return problem.code == "type-mismatch" or (problem.is_error and not op.parsed.is_verifiable and not is_a_word_alone)


def _place(statement: Statement, problem: Problem, duplicates: list[Finding]) -> Diagnostic:
    word = where = statement.range(problem.span)
    notes = [Note((other or statement).range(span), message) for other, span, message in problem.related]
    if problem.is_error and not problem.from_parser and word.start.line != (name := statement.range()).start.line:
        where = name
        notes.insert(0, Note(word, "the cause is here", is_culprit=True))
    notes += [
        Note(other.range(duplicate_key.span), "it is also used here")
        for other, duplicate_key in duplicates[:_MOST_DUPLICATES_LINKED]
    ]
    fixes = problem.fixes(statement) if problem.fixes else ()
    if problem.suggestion is not None:
        fixes = (Fix(f"Change to '{problem.suggestion}'", (TextEdit(word, problem.suggestion),), True), *fixes)
    return Diagnostic(
        problem.code,
        problem.severity,
        problem.message,
        where,
        tuple(notes),
        problem.unnecessary,
        fixes,
        problem.slip,
        citation(problem.spec) if problem.spec else None,
    )
