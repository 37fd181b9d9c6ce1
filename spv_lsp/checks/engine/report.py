"""Choose the findings that a user sees, and place them in the text. listing.py keeps the result between edits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence

from spv_lsp.checks.api.citations import citation_for
from spv_lsp.checks.api.problem import Finding, Problem, text_order
from spv_lsp.checks.codes.environments import API_NOT_NAMED
from spv_lsp.checks.engine.suppressions import honour_comments
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.text.diagnostic import Diagnostic, Note, Origin, Severity
from spv_lsp.text.source import Range, Source

MOST_DUPLICATES_LINKED = 20
_LONGEST_MESSAGE = 1000

Severities = Mapping[str, Severity | None]  # what the settings say, by code; None turns one off


def slips_in(findings: Iterable[Finding], source: Source | None, severities: Severities) -> list[list[Finding]]:
    """The findings of each slip that the user wants to hear of, in the order of the text. The one to show is first.

    The source is searched for comments that silence a finding. Give None if it is known to have none.
    """
    wanted = [finding for finding in findings if severities.get(finding[1].code, True) and not finding[1].is_unknown]
    wanted = honour_comments(wanted, source) if source else wanted
    wanted.sort(key=text_order)
    return _without_duplicates(wanted)


def count(slips: list[list[Finding]], severities: Severities) -> Counter[tuple[str, Severity]]:
    return Counter((slip[0][1].code, severity_of(slip[0][1], severities)) for slip in slips)


def severity_of(problem: Problem, severities: Severities) -> Severity:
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


def shown_range(statement: Statement, problem: Problem) -> Range:
    """The word at fault, but the op's name where MLIR's verifier would report an earlier line."""
    word = statement.range(problem.span)
    if problem.is_error and not problem.from_parser and word.start.line != (name := statement.range()).start.line:
        return name
    return word


def place(slip: Sequence[Finding], severity: Severity, source: Source) -> Diagnostic:
    (statement, problem), *duplicates = slip
    word, where = statement.range(problem.span), shown_range(statement, problem)
    notes = [Note((other or statement).range(span), message) for other, span, message in problem.related]
    if where != word:
        notes.insert(0, Note(word, "the cause is here", is_culprit=True))
    also = "they would find more here" if problem.code == API_NOT_NAMED.name else "it is also used here"
    notes += [Note(other.range(duplicate.span), also) for other, duplicate in duplicates[:MOST_DUPLICATES_LINKED]]
    return Diagnostic(
        problem.code,
        severity,
        _bounded(problem.message),
        where,
        tuple(notes),
        problem.unnecessary,
        Origin(statement, problem, source),
        problem.slip,
        citation_for(statement.parsed, problem.spec) if problem.spec else None,
    )
