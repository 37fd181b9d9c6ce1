"""Tell of each fault in a log once.

A log shows the same code after every pass, and the checks find a fault in each dump until some pass removes it. It is
shown where it first appears, with how far it gets. Code is followed from dump to dump by the name of its function.

A pass that fails leaves half-converted code, which MLIR prints without verifying it. There, only two things are worth
telling: what the target lacks, which may be why the pass failed, and text that cannot be read.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace

from spv_lsp.checks.api.problem import Finding, Problem, Related
from spv_lsp.checks.codes import PASS_CODES
from spv_lsp.checks.codes.logs import COMPILER_ERROR
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.logs.dumps import Dump, function_name, symbol_ops
from spv_lsp.logs.log import Log
from spv_lsp.targets.target import target_scope_of, targets_of
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import shortened

_ABOUT_THE_LOG = frozenset(
    [COMPILER_ERROR.name, "limit-exceeded", "internal-error", "older-release", "newer-release", "ahead-of-releases"]
)
_has_placeholder = re.compile(r"<<[A-Z ]++>>").search  # the printer's `<<UNKNOWN SSA VALUE>>` and the like
_without_numbering = re.compile(r"[%^][\w$.#-]+| \(and [\d,]+ more uses?\)").sub


def told_once(findings: list[Finding], log: Log) -> list[Finding]:
    kept: list[Finding] = []
    faults: defaultdict[Hashable, dict[Dump, list[Finding]]] = defaultdict(dict)
    for statement, problem in sorted(findings, key=lambda finding: order(finding[0])):
        dump = log.dumps.get(statement.block.region.chunk)
        if dump is None or problem.code in _ABOUT_THE_LOG:
            kept.append((statement, problem))
        elif not dump.banner.failed or _is_worth_telling(statement, problem):
            fault = problem.code, _without_numbering("", problem.message), _function_of(statement)
            faults[fault].setdefault(dump, []).append((statement, problem))
    showing = _dumps_by_function(log) if faults else {}
    for by_dump in faults.values():
        kept += _with_its_course(by_dump, showing)
    return kept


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
        for name in dump.functions if not dump.banner.failed else ():
            showing[name].append(dump)
    return showing


def _with_its_course(by_dump: dict[Dump, list[Finding]], showing: dict[str | None, list[Dump]]) -> Iterator[Finding]:
    first, last = next(iter(by_dump)), next(reversed(by_dump))
    statement = by_dump[last][0][0]
    function = _function_of(statement)
    later = (dump for dump in showing.get(function, ()) if dump.start.line > last.start.line)
    gone_in = next((dump for dump in later if function and _can_show(dump.functions[function], statement)), None)
    if gone_in is None and first is last:
        yield from by_dump[first]
        return
    end = gone_in or last
    when = shortened(end.banner.title[:1].lower() + end.banner.title[1:], 100)
    ending = f"; it is gone {when}" if gone_in else f"; it is still there in the last dump of this code, {when}"
    note = Related(end.start, Span(0, len(end.start.text)), "it is gone here" if gone_in else "it is last shown here")
    for op, problem in by_dump[first]:
        if not gone_in or problem.severity in (Severity.ERROR, Severity.WARNING):
            severity = Severity.INFORMATION if gone_in else problem.severity
            related = (*problem.related, note)
            yield op, replace(problem, message=problem.message + ending, severity=severity, related=related)


def _can_show(function: Statement, faulty: Statement) -> bool:
    """A dump of a function alone lacks the target around it, so its silence proves nothing about that."""
    return bool(targets_of(target_scope_of(function), None)) or not targets_of(target_scope_of(faulty), None)
