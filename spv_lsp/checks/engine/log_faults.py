"""Tell of each fault in a log once.

A log shows the same code after every pass, and the checks find a fault in each dump until some pass removes it. It is
shown where it first appears, with how far it gets. Code is followed from dump to dump by the name of its function.

A pass that fails leaves half-converted code, which MLIR prints without verifying it. There, only two things are worth
telling: what the target lacks, which may be why the pass failed, and text that cannot be read.

If we know the op that the compiler failed on, that is the error. What else a pass might fail on is then a warning.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple

from spv_lsp.checks.api.problem import Finding, Problem, Related
from spv_lsp.checks.codes import PASS_CODES
from spv_lsp.checks.codes.syntax import SYNTAX_ERROR
from spv_lsp.ir.nodes import Region, Statement, order
from spv_lsp.logs.dumps import Dump, function_name, symbol_ops
from spv_lsp.logs.log import Log
from spv_lsp.targets.target import target_scope_of, targets_of
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import shortened

_EVEN_IF_CUT_OFF = frozenset(["limit-exceeded", "internal-error", "older-release", "newer-release"])
_ABOUT_THE_LOG = _EVEN_IF_CUT_OFF | {"ahead-of-releases"}
_has_placeholder = re.compile(r"<<[A-Z ]++>>").search  # the printer's `<<UNKNOWN SSA VALUE>>` and the like
_COUNT = r" \(and [\d,]+ more uses?\)"
_without_count = re.compile(_COUNT).sub
_without_numbering = re.compile(rf"[%^][\w$.#-]+|{_COUNT}").sub
_MOST_NOTES = 20

_Course = dict[Dump, list[Finding]]  # the findings of one fault, in each dump that has it


class Failure(NamedTuple):
    """One of the compiler's errors."""

    finding: Finding
    cause: Problem | None = None  # what the checks found in that op, if the error's message already says so


def account_of(log: Log, findings: list[Finding], failures: list[Failure]) -> list[Finding]:
    """What a user is shown of all the findings in the dumps, and of the compiler's own errors."""
    account = [_cut_off(chunk, log) for chunk in log.cut_chunks]
    faults: defaultdict[Hashable, _Course] = defaultdict(dict)
    for statement, problem in sorted(findings, key=lambda finding: order(finding[0])):
        chunk = statement.block.region.chunk
        dump = log.dumps.get(chunk)
        if chunk in log.cut_chunks and problem.code not in _EVEN_IF_CUT_OFF:
            continue
        if dump is None or problem.code in _ABOUT_THE_LOG:
            account.append((statement, problem))
        elif not dump.banner.failed or _is_worth_telling(statement, problem):
            faults[_fault_of(statement, problem)].setdefault(dump, []).append((statement, problem))
    for (op, error), cause in failures:
        course = faults.pop(_fault_of(op, cause), {}) if cause else {}
        account.append((op, _with_its_origin(error, op, course)))
    has_failed = any(error.is_error and error.related for (_, error), _ in failures)
    showing = _dumps_by_function(log) if faults else {}
    alike: defaultdict[Hashable, list[Finding]] = defaultdict(list)
    for fault, course in faults.items():
        for op, problem in _with_its_course(course, showing, log):
            if has_failed and problem.is_error and problem.code in PASS_CODES:
                problem = log.replaced(problem, severity=Severity.WARNING)
            if problem.is_error:
                account.append((op, problem))
            else:  # one requirement throughout a function, or one code throughout an op
                alike[fault if problem.code in PASS_CODES else (op, problem.code, problem.severity)].append(
                    (op, problem)
                )
    return account + [_as_one(group, log) for group in alike.values()]


def _as_one(findings: list[Finding], log: Log) -> Finding:
    """Nobody mends a compiler's output line by line, so the first place is enough, with notes at the next ones."""
    (op, problem), *others = findings
    if not others:
        return op, problem
    notes = [Related(other, repeated.span, "and here") for other, repeated in others[:_MOST_NOTES]]
    message = f"{_without_count('', problem.message)} (with more like it)"
    return op, log.replaced(problem, message=message, related=(*problem.related, *notes))


def _cut_off(chunk: Region, log: Log) -> Finding:
    if dump := log.dumps.get(chunk):
        marker, message = dump.start, "the log ends in the middle of this dump, which is therefore not checked"
    else:
        marker = next(iter(log.dumps.values())).start
        message = "the log starts in the middle of a dump, so the text above this banner is not checked"
    banner = Span(0, len(marker.text))
    return marker, SYNTAX_ERROR.at(banner, message, severity=Severity.WARNING, from_parser=True)


def _fault_of(statement: Statement, problem: Problem) -> Hashable:
    """What is equal in each dump that has the fault."""
    return problem.code, _without_numbering("", problem.message), _function_of(statement)


def _with_its_origin(error: Problem, op: Statement, course: _Course) -> Problem:
    first = next(iter(course), None)
    if first is None or first.chunk is op.block.region.chunk:
        return error
    origin = Related(course[first][0][0], None, f"the cause is first seen here, {shortened(first.banner.when, 100)}")
    return replace(error, related=(*error.related, origin))


def _is_worth_telling(statement: Statement, problem: Problem) -> bool:
    is_unreadable = problem.from_parser and problem.code.startswith(("syntax-", "unknown-"))
    return problem.code in PASS_CODES or (is_unreadable and not _has_placeholder(statement.parsed.template))


def _function_of(statement: Statement) -> str | None:
    """A global variable, or a module itself, goes with the first function of the module."""
    around = [statement, *statement.ancestors()]
    if name := next(filter(None, map(function_name, around)), None):
        return name
    body = next((op.regions[0] for op in around if op.regions), statement.block.region.chunk)
    return next(filter(None, map(function_name, symbol_ops(body))), None)


def _dumps_by_function(log: Log) -> dict[str | None, list[Dump]]:
    showing: defaultdict[str | None, list[Dump]] = defaultdict(list)
    for dump in log.dumps.values():
        for name in () if dump.banner.failed or dump.chunk in log.cut_chunks else dump.functions:
            showing[name].append(dump)
    return showing


def _with_its_course(by_dump: _Course, showing: dict[str | None, list[Dump]], log: Log) -> Iterator[Finding]:
    first = next(iter(by_dump))
    last = next((dump for dump in reversed(by_dump) if not dump.banner.failed), first)
    statement = by_dump[last][0][0]
    function = _function_of(statement)
    dumps = showing.get(function, [])
    later = dumps[bisect_right(dumps, last.start.line, key=lambda dump: dump.start.line) :]
    gone_in = next((dump for dump in later if function and _can_show(dump.functions[function], statement)), None)
    if gone_in is None and first is last:
        yield from by_dump[first][:1] if first.banner.failed else by_dump[first]  # it may hold a copy of the code
        return
    end = gone_in or last
    when = shortened(end.banner.when, 100)
    ending = f"; it is gone {when}" if gone_in else f"; it is still there in the last dump of this code, {when}"
    note = Related(end.start, Span(0, len(end.start.text)), "it is gone here" if gone_in else "it is last shown here")
    for op, problem in by_dump[first]:
        if not gone_in or problem.severity in (Severity.ERROR, Severity.WARNING):
            severity = Severity.INFORMATION if gone_in else problem.severity
            related = (*problem.related, note)
            yield op, log.replaced(problem, message=problem.message + ending, severity=severity, related=related)


def _can_show(function: Statement, faulty: Statement) -> bool:
    """A dump of a function alone lacks the target around it, so its silence proves nothing about that."""
    return bool(targets_of(target_scope_of(function), None)) or not targets_of(target_scope_of(faulty), None)
