"""Turn problems into the diagnostics that a user sees."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace

from spv_lsp.checks.api.citations import citation_for
from spv_lsp.checks.api.problem import Finding, Problem, suggesting
from spv_lsp.checks.codes.syntax import LIMIT_EXCEEDED
from spv_lsp.checks.engine.failed_dumps import without_failed_dumps
from spv_lsp.checks.engine.suppressions import honour_comments
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.text.diagnostic import Diagnostic, Note, Origin, Severity
from spv_lsp.text.source import Source
from spv_lsp.text.spelling import did_you_mean

MAX_DIAGNOSTICS = 1000
_MOST_DUPLICATES_LINKED = 20
_MOST_LATE_SUGGESTIONS = 25  # each costs a search of the names in scope
_LONGEST_MESSAGE = 1000
_RANKS = {severity: rank for rank, severity in enumerate(Severity)}

Severities = Mapping[str, Severity | None]  # what the settings say, by code; None turns one off


def slips_in(findings: Iterable[Finding], source: Source, severities: Severities) -> list[list[Finding]]:
    """The findings of each slip that the user wants to hear of, in the order of the text. The one to show is first."""
    wanted = [finding for finding in findings if severities.get(finding[1].code, True)]
    wanted = honour_comments(without_failed_dumps(wanted), source)
    wanted.sort(key=lambda finding: (order(finding[0]), finding[1].span or (0, 0), finding[1].message))
    return _without_duplicates(wanted)


def count(slips: list[list[Finding]], severities: Severities) -> Counter[tuple[str, Severity]]:
    return Counter((slip[0][1].code, _severity(slip, severities)) for slip in slips)


def report(slips: list[list[Finding]], source: Source, severities: Severities, unread: int = 0) -> list[Diagnostic]:
    """One for each slip. Past the limit, the least severe are left out. `unread` later statements have problems too."""
    left_out: list[list[Finding]] = []
    if len(slips) > MAX_DIAGNOSTICS:
        ranked = sorted(slips, key=lambda slip: _RANKS[_severity(slip, severities)])
        slips, left_out = ranked[:MAX_DIAGNOSTICS], ranked[MAX_DIAGNOSTICS:]
    diagnostics: list[Diagnostic] = []
    suggestions = 0
    for (statement, problem), *duplicates in slips:
        if problem.suggest and suggestions < _MOST_LATE_SUGGESTIONS:
            suggestions, meant = suggestions + 1, problem.suggest(statement)
            message = problem.message + did_you_mean(meant)
            problem = replace(problem, message=message, fixes=suggesting(problem.span, meant))
        diagnostic = _place(statement, problem, duplicates, source)
        severity = severities.get(problem.code)
        diagnostics.append(replace(diagnostic, severity=severity) if severity else diagnostic)
    diagnostics.sort(key=lambda diagnostic: diagnostic.range.start)
    if left_out:
        statement, problem = left_out[0][0]
        more = f"{'about ' if unread else ''}{len(left_out) + unread:,} more"
        message = f"only {MAX_DIAGNOSTICS:,} diagnostics are shown, errors before the rest; there are {more}"
        worst = Severity.ERROR if _severity(left_out[0], severities) is Severity.ERROR else Severity.INFORMATION
        where = max(statement.range(problem.span), diagnostics[-1].range)
        diagnostics.append(Diagnostic(LIMIT_EXCEEDED.name, worst, message, where))
    return diagnostics


def _severity(slip: list[Finding], severities: Severities) -> Severity:
    problem = slip[0][1]
    return severities.get(problem.code) or problem.severity


def _without_duplicates(findings: list[Finding]) -> list[list[Finding]]:
    """Each slip's findings, the one to show first."""
    causes = {problem.caused_by for _, problem in findings}
    misparsed = {op for op, problem in findings if op in causes and _casts_doubt_on_types(problem, op)}
    slips: dict[Hashable, list[Finding]] = {}
    for index, (statement, problem) in enumerate(findings):
        caused_by = problem.caused_by
        if caused_by is None or caused_by not in misparsed or order(caused_by) >= order(statement):
            # A missing symbol is an error in some ops and a warning in others. It is one slip, shown as the error.
            code = "undefined-symbol" if problem.code == "dangling-symbol" else problem.code
            slip = slips.setdefault(index if problem.duplicate_key is None else (code, problem.duplicate_key), [])
            slip.insert(0 if slip and problem.is_error and not slip[0][1].is_error else len(slip), findings[index])
    return list(slips.values())


def _casts_doubt_on_types(problem: Problem, op: Statement) -> bool:
    is_a_word_alone = problem.code == "unknown-keyword" and op.parsed.complete
    return problem.code == "type-mismatch" or (problem.is_error and not op.parsed.is_verifiable and not is_a_word_alone)


def _bounded(message: str) -> str:
    """A message that quotes a huge type loses its middle, as the end says what would mend it."""
    if len(message) <= _LONGEST_MESSAGE:
        return message
    return f"{message[: _LONGEST_MESSAGE // 2]} ... {message[-_LONGEST_MESSAGE // 4 :]}"


def _place(statement: Statement, problem: Problem, duplicates: list[Finding], source: Source) -> Diagnostic:
    word = where = statement.range(problem.span)
    notes = [Note((other or statement).range(span), message) for other, span, message in problem.related]
    if problem.is_error and not problem.from_parser and word.start.line != (name := statement.range()).start.line:
        where = name
        notes.insert(0, Note(word, "the cause is here", is_culprit=True))
    notes += [
        Note(other.range(duplicate_key.span), "it is also used here")
        for other, duplicate_key in duplicates[:_MOST_DUPLICATES_LINKED]
    ]
    return Diagnostic(
        problem.code,
        problem.severity,
        _bounded(problem.message),
        where,
        tuple(notes),
        problem.unnecessary,
        Origin(statement, problem, source),
        problem.slip,
        citation_for(statement.parsed, problem.spec) if problem.spec else None,
    )
