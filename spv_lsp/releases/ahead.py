"""Turn the errors of a text that is newer than every release here into one remark.

Trunk changes daily, and an error on each line of its output would bury what is worth knowing. But a typo must stay an
error, so a text has to show that it is newer:

- What a compiler printed in its log is right, whatever we make of it.
- An op or a keyword that only Khronos's grammar has is no typo.
- A text that is checked as trunk, and has such a word or fails alike on several ops, has moved on. Then all that we
  cannot read in it goes into the remark, unless it is one slip away from a known word.
"""

from __future__ import annotations

from collections import Counter

from spv_lsp.checks.api.problem import Finding, Problem, Related
from spv_lsp.checks.codes.releases import AHEAD_OF_RELEASES, OUTDATED_SYNTAX
from spv_lsp.dialect.releases import NEWEST
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.logs.dumps import dump_in
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.spelling import counted

_TOO_MANY_FOR_A_TYPO = 3
_MOST_RELATED = 10


def with_one_remark(findings: list[Finding], release: int, is_auto: bool) -> list[Finding]:
    unread = [finding for finding in findings if _is_unread(*finding)]
    if not unread:
        return findings
    has_moved_on = is_auto and release > NEWEST and _has_moved_on(unread)
    ahead = [
        (statement, problem)
        for statement, problem in unread
        if problem.code == AHEAD_OF_RELEASES.name or _is_in_log(statement) or (has_moved_on and not problem.fixes)
    ]
    if not ahead:
        return findings
    ahead.sort(key=lambda finding: (order(finding[0]), finding[1].span or (0, 0)))
    folded = set(ahead)
    return [*(finding for finding in findings if finding not in folded), _remark(ahead, release)]


def _is_unread(statement: Statement, problem: Problem) -> bool:
    """`<<UNKNOWN SSA VALUE>>` and its like stand for what a pass broke, and are no syntax of any release."""
    is_about_reading = problem.code.startswith(("syntax-", "unknown-", AHEAD_OF_RELEASES.name, OUTDATED_SYNTAX.name))
    parsed = statement.parsed
    return is_about_reading and problem.from_parser and bool(parsed.errors) and "<<" not in parsed.template


def _has_moved_on(unread: list[Finding]) -> bool:
    if any(problem.code == AHEAD_OF_RELEASES.name for _, problem in unread):
        return True
    faults = Counter((statement.parsed.name, problem.message) for statement, problem in unread if not problem.fixes)
    return max(faults.values(), default=0) >= _TOO_MANY_FOR_A_TYPO


def _is_in_log(statement: Statement) -> bool:
    return dump_in(statement.block.region.chunk) is not None


def _remark(ahead: list[Finding], release: int) -> Finding:
    statement, first = ahead[0]
    count = len({statement for statement, _ in ahead})
    subject = "this statement goes" if count == 1 else f"this and {counted(count - 1, 'other statement')} go"
    message = (
        f"{subject} unchecked, as the text seems newer than MLIR {release}: {first.message}; "
        "'spv-lsp dialect import' can teach spv-lsp your build"
    )
    by_message = {problem.message: Related(other, problem.span, problem.message) for other, problem in reversed(ahead)}
    del by_message[first.message]
    related = tuple(sorted(by_message.values(), key=lambda one: order(one.statement or statement))[:_MOST_RELATED])
    severity = Severity.INFORMATION if release > NEWEST or _is_in_log(statement) else Severity.WARNING
    return statement, AHEAD_OF_RELEASES.at(first.span, message, severity=severity, related=related, from_parser=True)
