"""Comments that announce or silence a diagnostic."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from spv_lsp.checks.api.problem import Finding, Problem
from spv_lsp.checks.codes import PASS_CODES
from spv_lsp.ir.nodes import Region, Statement, order
from spv_lsp.syntax.comments import REACH, announced_line, has_code, ignored_codes, next_code, previous_code
from spv_lsp.syntax.split import Kind
from spv_lsp.text.source import Source

# The parser reports these only when it has read the rest, since the definition may still follow.
_FORWARD_CODES = frozenset({"undefined-value", "undefined-block", "isolated-value"})


class _Phase(IntEnum):
    """MLIR goes on to a phase only if the one before it found nothing."""

    PARSER = 0
    VERIFIER = 1
    PASS = 2
    LATER_TOOL = 3


class _Comments(NamedTuple):
    announced: set[int]  # the lines that an expected-error points at
    ignored: dict[int, set[str]]  # codes by line


def honour_comments(findings: list[Finding], source: Source) -> list[Finding]:
    """Without what is ignored, what is announced, and what MLIR does not reach after an announced error."""
    comments = _read(source, _stretches(findings, len(source.lines)))
    if not comments.announced and not comments.ignored:
        return findings
    marked, plain = comments.announced | comments.ignored.keys(), Kind.PLAIN
    announced: list[Finding] = []
    ignored, rest = [], []
    for finding in findings:
        statement, problem = finding
        if statement.kind is plain and statement.line not in marked and "\n" not in statement.text:
            rest.append(finding)  # nearly all of a long list
        elif not comments.announced.isdisjoint(lines := _lines_of(statement)):
            announced.append(finding)
        elif any(problem.code in comments.ignored.get(line, ()) for line in lines):
            ignored.append(finding)
        else:
            rest.append(finding)
    causes = (op for op, problem in announced if not (problem.caused_by and problem.caused_by.parsed.errors))
    unclaimed = comments.announced.difference(*map(_lines_of, causes))
    announced += _announced_late(rest, unclaimed, source) + _announced_at_definition(rest, unclaimed)
    if announced:
        rest = _within_reach_of_mlir(rest, announced)
    return _without_duplicates_of(ignored + announced, rest)


def _announced_late(findings: list[Finding], lines: set[int], source: Source) -> list[Finding]:
    """MLIR's parser reports some errors at the token after the statement, which is usually on the next line."""
    ends = {previous_code(source, line) for line in lines if has_code(source.line(line))}
    faulty = (one for one in findings if one[1].from_parser and one[0].parsed.errors) if ends else ()
    return [one for one in faulty if one[0].line + one[0].text.count("\n") in ends]


def _announced_at_definition(findings: list[Finding], lines: set[int]) -> list[Finding]:
    """MLIR sees that a use has the wrong type only at the definition, if that comes later."""
    mistyped = (one for one in findings if one[1].code == "type-mismatch") if lines else ()
    return [
        (op, problem)
        for op, problem in mistyped
        if any(other and other.line > op.line and other.line in lines for other, _, _ in problem.related)
    ]


def _within_reach_of_mlir(findings: list[Finding], announced: list[Finding]) -> list[Finding]:
    by_chunk: dict[Region, list[Finding]] = {}
    for finding in announced:
        by_chunk.setdefault(finding[0].region.chunk, []).append(finding)
    stops, dealt_with = {chunk: _Stop(found) for chunk, found in by_chunk.items()}, {op for op, _ in announced}
    return [
        (op, problem)
        for op, problem in findings
        if op not in dealt_with and not ((stop := stops.get(op.block.region.chunk)) and stop.hides(op, problem))
    ]


def _lines_of(statement: Statement) -> list[int]:
    """Those of the statement's own text, which leaves out what its regions hold."""
    return [
        line
        for segment in statement.segments
        for line in range(segment.line, segment.line + segment.text.count("\n") + 1)
    ]


def _stretches(findings: list[Finding], count: int) -> Iterator[range]:
    """The lines in which a comment could matter."""
    if len(findings) * REACH > count:  # a search of the whole text is then quicker than finding out where to search
        yield range(count)
        return
    done = 0
    segments = (segment for statement, _ in findings for segment in statement.segments)
    for line, height in sorted((segment.line, segment.text.count("\n") + 1) for segment in segments):
        stretch = range(max(done, line - REACH), min(count, line + height + REACH))
        done = max(done, stretch.stop)
        yield stretch


def _read(source: Source, stretches: Iterable[range]) -> _Comments:
    comments, lines = _Comments(set(), {}), source.lines
    for stretch in stretches:
        text = "".join(lines[stretch.start : stretch.stop])
        if "expected-error" in text:
            for number in stretch:
                if "expected-error" in lines[number] and (line := announced_line(source, number)) is not None:
                    comments.announced.add(line)
        if "spv-lsp:" in text:
            for number in stretch:
                if "spv-lsp:" in lines[number] and (codes := ignored_codes(lines[number])):
                    comments.ignored.setdefault(next_code(source, number), set()).update(codes)
    return comments


def _phase(problem: Problem) -> _Phase:
    if not problem.is_error:
        return _Phase.LATER_TOOL
    return _Phase.PASS if problem.code in PASS_CODES else _Phase.PARSER if problem.from_parser else _Phase.VERIFIER


def _function_of(statement: Statement) -> Statement | None:
    return statement if statement.parsed.has("function") else statement.region.scope.owner


class _Stop:
    """Where MLIR gives up on a chunk that is meant to fail. Whatever lies beyond does not break the test."""

    def __init__(self, announced: list[Finding]) -> None:
        self.phase = min(_phase(problem) for _, problem in announced)
        first = [finding for finding in announced if _phase(finding[1]) is self.phase]
        # Also at an undefined name, after which MLIR reads on: the comment may mean another error on that line.
        self.first = min(order(statement) for statement, _ in first)
        self.functions = {_function_of(statement) for statement, _ in first}

    def hides(self, statement: Statement, problem: Problem) -> bool:
        phase = _phase(problem)
        if phase is not self.phase or phase is _Phase.LATER_TOOL:
            return phase > self.phase
        if phase is _Phase.PARSER:
            return problem.code in _FORWARD_CODES or order(statement) > self.first
        if phase is _Phase.VERIFIER:  # each function is verified by itself, up to its first error
            function = _function_of(statement)
            side_by_side = all(op and op.parsed.has("function") for op in (function, *self.functions))
            return function in self.functions or not side_by_side
        return True


def _without_duplicates_of(silenced: list[Finding], rest: list[Finding]) -> list[Finding]:
    """Or the next use of an undefined name, say, would take the place of the one that a comment has dealt with."""
    firsts: dict[object, tuple[int, int]] = {}
    for statement, problem in silenced:
        if problem.duplicate_key is not None:
            key = problem.code, problem.duplicate_key
            firsts[key] = min(order(statement), firsts.get(key, order(statement)))
    causes = {op for op, problem in silenced if problem.from_parser}
    if not firsts and not causes:
        return rest
    return [
        one
        for one in rest
        if one[1].caused_by not in causes
        and not (firsts and (first := firsts.get((one[1].code, one[1].duplicate_key))) and first < order(one[0]))
    ]
