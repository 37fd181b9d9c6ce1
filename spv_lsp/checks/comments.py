"""Comments that announce or silence a diagnostic, and the fixes that write them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from spv_lsp.checks.codes import all_codes
from spv_lsp.checks.plan import plan_of
from spv_lsp.checks.problem import Problem
from spv_lsp.ir.document import Document
from spv_lsp.ir.nodes import Region, Statement, order
from spv_lsp.syntax.assembling import DERIVATIONS
from spv_lsp.syntax.pieces import Kind
from spv_lsp.syntax.shapes import before_comment
from spv_lsp.text.diagnostic import Diagnostic, Fix, Severity
from spv_lsp.text.source import Position, Range, Source, TextEdit

Finding = tuple[Statement, Problem]

REACH = 100  # a comment counts up to this many lines from its statement
# Errors that come from a pass, and not from plain mlir-opt.
PASS_CODES = frozenset(
    {"missing-capability", "missing-extension", "version-too-low", "version-too-high", "not-convertible"}
)
# The parser reports these only when it has read the rest, since the definition may still follow.
_FORWARD_CODES = frozenset({"undefined-value", "undefined-block", "isolated-value"})

_expectation = re.compile(r"expected-(error|note|remark|warning)(?:-re)? *(?:@([+-]\d{1,9}|above|below))? *\{\{").search
_ignore = re.compile(r"//+ *spv-lsp: *ignore *\[([^\][]*)\]").search
_is_missing_token = re.compile(r"expected (?:(?:.* or )?'\W+'|a block|a value).*, found ").match
_is_isolated_op = re.compile(r'\s*"?(?:\w+\.)?(?:func|module)\b').match
_ends_in_type = re.compile(r"\s*:\s*(?:!?\w+|!?[\w.]+<[^{}/]*>)\s*(?://.*\s*)?").fullmatch
_prefix = re.compile(r"(\w+)\.").match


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
    causes = (op for op, problem in announced if not (problem.excuse and problem.excuse.form.faults))
    unclaimed = comments.announced.difference(*map(_lines_of, causes))
    announced += _announced_late(rest, unclaimed, source) + _announced_at_definition(rest, unclaimed)
    if announced:
        rest = _within_reach_of_mlir(rest, announced)
    return _without_echoes_of(ignored + announced, rest)


def _announced_late(findings: list[Finding], lines: set[int], source: Source) -> list[Finding]:
    """MLIR's parser reports some errors at the token after the statement, which is usually on the next line."""
    ends = {_previous_code(source, line) for line in lines if _has_code(source.line(line))}
    faulty = (one for one in findings if one[1].from_parser and one[0].form.faults) if ends else ()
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
    return [line for piece in statement.pieces for line in range(piece.line, piece.line + piece.text.count("\n") + 1)]


def _stretches(findings: list[Finding], count: int) -> Iterator[range]:
    """The lines in which a comment could matter."""
    if len(findings) * REACH > count:  # a search of the whole text is then quicker than finding out where to search
        yield range(count)
        return
    done = 0
    pieces = (piece for statement, _ in findings for piece in statement.pieces)
    for line, height in sorted((piece.line, piece.text.count("\n") + 1) for piece in pieces):
        stretch = range(max(done, line - REACH), min(count, line + height + REACH))
        done = max(done, stretch.stop)
        yield stretch


def _read(source: Source, stretches: Iterable[range]) -> _Comments:
    comments, lines = _Comments(set(), {}), source.lines
    for stretch in stretches:
        text = "".join(lines[stretch.start : stretch.stop])
        if "expected-error" in text:
            for number in stretch:
                if "expected-error" in lines[number] and (line := _announced_line(source, number)) is not None:
                    comments.announced.add(line)
        if "spv-lsp:" in text:
            for number in stretch:
                if "spv-lsp:" in lines[number] and (found := _ignore_comment(lines[number])):
                    codes = found[1].replace(",", " ").split()
                    comments.ignored.setdefault(_next_code(source, number), set()).update(codes)
    return comments


def _designator(line: str) -> re.Match[str] | None:
    """The start of an `expected-...` comment. MLIR takes it for one only if its pattern ends the line."""
    return _expectation(line) if "expected-" in line and line.rstrip().endswith("}}") else None


def _announced_line(source: Source, number: int) -> int | None:
    found = _designator(source.lines[number])
    if not found or found[1] != "error":
        return None
    if found[2] in ("above", "below"):
        step = 1 if found[2] == "below" else -1
        candidates = range(number + step, number + step * (REACH + 1), step)
        return next((line for line in candidates if not _designator(source.line(line))), None)
    offset = int(found[2] or 0)
    return number + offset if abs(offset) <= REACH else None


def _ignore_comment(line: str) -> re.Match[str] | None:
    code = before_comment(line)
    return _ignore(line, code.end() if code else 0)


def _has_code(line: str) -> bool:
    return line.lstrip(" \t\r\n\ufeff")[:2] not in ("", "//")


def _next_code(source: Source, number: int) -> int:
    """This line if it has code, else the next that has."""
    return next((line for line in range(number, number + REACH + 1) if _has_code(source.line(line))), number)


def _previous_code(source: Source, number: int) -> int:
    """The last line before this one that has code."""
    return next((line for line in range(number - 1, number - REACH, -1) if _has_code(source.line(line))), number)


def _phase(problem: Problem) -> _Phase:
    if not problem.is_error:
        return _Phase.LATER_TOOL
    return _Phase.PASS if problem.code in PASS_CODES else _Phase.PARSER if problem.from_parser else _Phase.VERIFIER


def _function_of(statement: Statement) -> Statement | None:
    return statement if statement.form.has("function") else statement.region.scope.owner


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
            side_by_side = all(op and op.form.has("function") for op in (function, *self.functions))
            return function in self.functions or not side_by_side
        return True


def _without_echoes_of(silenced: list[Finding], rest: list[Finding]) -> list[Finding]:
    """Or the next use of an undefined name, say, would take the place of the one that a comment has dealt with."""
    firsts: dict[object, tuple[int, int]] = {}
    for statement, problem in silenced:
        if problem.echo is not None:
            key = problem.code, problem.echo
            firsts[key] = min(order(statement), firsts.get(key, order(statement)))
    excuses = {op for op, problem in silenced if problem.from_parser}
    if not firsts and not excuses:
        return rest
    return [
        one
        for one in rest
        if one[1].excuse not in excuses
        and not (firsts and (first := firsts.get((one[1].code, one[1].echo))) and first < order(one[0]))
    ]


def comment_fixes(diagnostic: Diagnostic, source: Source, document: Document) -> list[Fix]:
    """Announce the diagnostic to `mlir-opt --verify-diagnostics`, if it gives it, and ignore it."""
    if diagnostic.code in ("not-text", "limit-exceeded", "internal-error"):  # no comment can silence these
        return []
    line, code = diagnostic.range.start.line, diagnostic.code
    ignore = Fix(f"Ignore {code} here", _ignoring(source, line, code))
    usual = all_codes().get(code)  # a setting may have raised a warning to an error
    if code in PASS_CODES or diagnostic.severity is not Severity.ERROR or (usual and usual.severity != Severity.ERROR):
        return [ignore]
    if _is_unpredictable(diagnostic, source, document):
        return [ignore]
    # The empty pattern matches any message. MLIR's wording differs from ours, and between its releases.
    erring, noted = _line_for_mlir(diagnostic, source), _line_of_mlirs_note(diagnostic, source)
    if code == "type-mismatch" and _parser_refuses_type(diagnostic, document):
        noted = None
    elif code == "type-mismatch" and noted is not None and noted > erring:  # it shows only at the later definition
        erring, noted = noted, erring
    comments = [(erring, "// expected-error @below {{}}")]
    if noted is not None:
        comments.append((noted, "// expected-note @below {{}}"))
    return [Fix("Announce with an expected-error comment", _inserting(source, comments)), ignore]


def _is_unpredictable(diagnostic: Diagnostic, source: Source, document: Document) -> bool:
    """Whether MLIR misreads what follows, and so reports something else, somewhere else."""
    start, end = diagnostic.range
    word, found = source.line(start.line)[start.column : end.column], document.locate(start)
    if diagnostic.code == "undefined-value" and found:  # it takes the next value of that name, even in another function
        chunk = found[0].region.chunk
        others = (region.values.first.get(word[1:]) for region in chunk.descendants(into_isolated=True))
        return any(other and other.start > start for other in others)
    return word in ("{", "}") and "has no matching" in diagnostic.message


def _line_for_mlir(diagnostic: Diagnostic, source: Source) -> int:
    """MLIR reports a missing token at the end of the text before it, even if that is on an earlier line."""
    line, column = diagnostic.range.start
    if _is_missing_token(diagnostic.message) and not source.line(line)[:column].strip():
        return _previous_code(source, line)
    if diagnostic.code == "invalid-literal" and _is_float_with_type(source.line(line), diagnostic):
        return _next_code(source, line + 1)  # at the token after the type
    return line


def _is_float_with_type(line: str, diagnostic: Diagnostic) -> bool:
    is_scalar = "is a float" in diagnostic.message and "dense<" not in line
    return is_scalar and bool(_ends_in_type(line, diagnostic.range.end.column))


def _parser_refuses_type(diagnostic: Diagnostic, document: Document) -> bool:
    """A type that another is derived from is held to its constraint at once, before any operand is looked up."""
    found = document.locate(diagnostic.range.start)
    form = found[0].form if found else None
    if form is None or form.spec is None or form.spec.format is None or form.is_generic:
        return False
    derives = any(relation.kind in DERIVATIONS for relation in form.spec.relations)
    return derives and any(problem.code == "type-not-allowed" for problem in plan_of(form).problems)


def _line_of_mlirs_note(diagnostic: Diagnostic, source: Source) -> int | None:
    """MLIR attaches a note to a few errors, and --verify-diagnostics wants that announced too."""
    code, line = diagnostic.code, diagnostic.range.start.line
    if code in ("redefined-value", "redefined-symbol", "type-mismatch", "use-before-definition"):  # at the definition
        return next((note.range.start.line for note in diagnostic.notes if note.message != "the cause is here"), None)
    if code == "isolated-value":  # at the op that hides the value
        return next((above for above in range(line, -1, -1) if _is_isolated_op(source.line(above))), None)
    if code == "invalid-literal" and "decimal point" in diagnostic.message:
        return line
    prefix = _prefix(source.line(line), diagnostic.range.start.column)
    own = ("spirv", "spv") if code == "unknown-op" else ("spirv",)
    is_unknown_dialect = code in ("unknown-op", "outdated-syntax") and prefix and prefix[1] not in own
    return line if is_unknown_dialect else None


def _ignoring(source: Source, line: int, code: str) -> tuple[TextEdit, ...]:
    top = line
    while top > max(0, line - REACH) and not _has_code(source.line(top - 1)):
        top -= 1
    for number in range(line, top - 1, -1):
        if found := _ignore_comment(source.line(number)):
            listed = found[1].rstrip(", ")
            end = Position(number, found.start(1) + len(listed))
            return (TextEdit(Range(end, end), f", {code}" if listed else code),)
    above = line
    while above > top and _designator(source.line(above - 1)):  # or an `@below` would point at the new comment
        above -= 1
    return _inserting(source, [(above, f"// spv-lsp: ignore[{code}]")])


def _inserting(source: Source, comments: list[tuple[int, str]]) -> tuple[TextEdit, ...]:
    """Put each comment above its line, and keep every `@+N` and `@-N` pointing where it did."""
    edits = []
    for line, comment in comments:
        text = source.line(line)
        start = Position(line, int(text.startswith("\ufeff")))
        indentation = text[start.column : len(text) - len(text.lstrip(" \t\ufeff"))]
        edits.append(TextEdit(Range(start, start), indentation + comment + source.newline))
    for number in sorted({near for line, _ in comments for near in range(line - REACH, line + REACH)}):
        found = _designator(source.line(number))
        if found and found[2] and found[2][0] in "+-":
            offset = int(found[2])
            shift = sum((line <= number + offset) - (line <= number) for line, _ in comments)
            if shift:
                where = Range(Position(number, found.start(2)), Position(number, found.end(2)))
                edits.append(TextEdit(where, f"{offset + shift:+}"))
    return tuple(edits)
