"""Mark the op that a compiler's error names, in the dump before the failure."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice

from spv_lsp.checks.api.problem import Finding, Problem, Related
from spv_lsp.checks.codes.logs import COMPILER_ERROR
from spv_lsp.checks.engine.failure_reasons import reason_for
from spv_lsp.checks.engine.log_faults import Failure
from spv_lsp.ir.nodes import Statement
from spv_lsp.logs.dumps import CompilerError, Dump, function_name, ops_in
from spv_lsp.logs.log import Log
from spv_lsp.targets.target import Target, device_target_around, target_of
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import shortened

_MOST_ERRORS = 20  # each costs a search of some dumps
_LONGEST_QUOTE = 300
_takes_a_constant = re.compile(r" %c(?:st|\d)").search
_types_in = re.compile(r"\b(?:\w+<[^<>]*|[su]?i\d+|b?f\d+\w*|index)").findall


def compiler_errors(log: Log, findings: list[Finding], default_target: Target | None) -> list[Failure]:
    """After the first error, a compiler says for each op around the culprit that it failed too. Those are left out."""
    failures: dict[Statement, Failure] = {}
    for error in islice(log.errors, _MOST_ERRORS):
        op = _named_op(error, log)
        if op in failures or (failures and (op is None or op.parsed.symbol)):
            continue
        if op is None:
            failures[error.statement] = Failure((error.statement, _where_it_stands(error, log)))
            continue
        failed = log.failed_pass(error)
        banner = failed.banner if failed and _shows(failed, op) else None
        problems = [problem for statement, problem in findings if statement is op]
        reason, cause = reason_for(error.message, op, banner, problems, _target_for(op, log) or default_target)
        message = f"the compiler says: {shortened(error.message.text, _LONGEST_QUOTE)}"
        if opening := reason or (banner and f"{shortened(banner.pass_name, 100)} fails on this op"):
            message = f"{opening}; {message}"
        note = Related(error.statement, _span_of(error), "the compiler's error")
        failures[op] = Failure((op, COMPILER_ERROR.at(None, message, related=(note,))), cause)
    return list(failures.values())


def _where_it_stands(error: CompilerError, log: Log) -> Problem:
    message = shortened(error.message.text, _LONGEST_QUOTE)
    if error.message.is_crash:
        message = ": ".join(filter(None, [f"the compiler crashed{_time_of_crash(error, log)}", message]))
    severity = Severity.INFORMATION if error.message.op else None  # it is about code that this log lacks
    return COMPILER_ERROR.at(_span_of(error), message, severity=severity, from_parser=True)


def _time_of_crash(crash: CompilerError, log: Log) -> str:
    if failed := log.failed_pass(crash):
        return f" in {shortened(failed.banner.pass_name, 100)}"
    latest = log.dumps.get(crash.statement.block.region.chunk)
    return f" {shortened(latest.banner.when, 100)}" if latest else ""


def _target_for(op: Statement, log: Log) -> Target | None:
    """A dump of a spirv.module alone lacks the target around it. Another dump of the same function may show it."""
    name = _function_around(op)
    others = (dump for dump in reversed(log.dumps.values()) if name in dump.functions)
    bodies = (body for dump in others for body in dump.functions[name].regions)
    scopes = (region.target_scope for region in chain([op.block.region], bodies))
    return next(filter(None, (target_of(scope, None) or device_target_around(scope) for scope in scopes)), None)


def _shows(dump: Dump, op: Statement) -> bool:
    """With threads, the dump next to an error can be of other code. One in generic form may name no function."""
    return _function_around(op) in dump.functions or not dump.functions or not _function_around(op)


def _function_around(op: Statement) -> str:
    return next(filter(None, map(function_name, [op, *op.ancestors()])), "")


def _span_of(error: CompilerError) -> Span:
    return Span(*map(error.statement.template_offset, (error.message.start, error.message.end)))


def _named_op(error: CompilerError, log: Log) -> Statement | None:
    """The failing pass may have made the op itself. Then only its own dump can show it."""
    message = error.message
    if not message.op:
        return None
    wanted = set(_types_in(message.quoted.rpartition(" : (")[2]))
    result = message.quoted.partition(" ")[0]

    def likeness(op: Statement) -> tuple[int, bool, bool]:
        written = set(_types_in(op.text))
        same_types = len(wanted & written) - len(written - wanted)
        return same_types, op.text.startswith(f"{result} "), not _takes_a_constant(op.text)  # which would be folded

    for code in _latest_code(error, log):
        if candidates := [op for op in ops_in(code) if _has_name(op, message.op)]:
            return max(candidates, key=likeness)
    return None


def _has_name(op: Statement, name: str) -> bool:
    return op.parsed.name in (name, name.removeprefix("func."), name.removeprefix("builtin."))


def _latest_code(error: CompilerError, log: Log) -> Iterator[list[Statement]]:
    """First each function as the last dump before the error shows it, then the failed pass's dump, then all code."""
    failed = log.failed_pass(error)
    line = error.statement.line
    earlier = [dump for dump in log.dumps.values() if dump.start.line < line and not dump.banner.failed]
    latest = {name: op for dump in earlier for name, op in dump.functions.items()}
    concerned = [op for name, op in latest.items() if failed and name in failed.functions]
    yield concerned or (_top_level(earlier[-1]) if earlier else [])
    if concerned:
        yield _top_level(earlier[-1])
    if failed:
        yield _top_level(failed)
    yield list(latest.values())


def _top_level(dump: Dump) -> list[Statement]:
    return list(dump.chunk.all_blocks[0].ops())
