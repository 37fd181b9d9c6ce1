"""Run the rules for the comments of a lit test, and turn what they find into diagnostics."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse, islice, takewhile
from typing import Any

from spv_lsp.checks.api.lit_test import CommentProblem, LitTest
from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.codes.syntax import INTERNAL_ERROR
from spv_lsp.checks.engine.checker import Checker
from spv_lsp.checks.engine.listing import MAX_DIAGNOSTICS
from spv_lsp.checks.engine.report import Severities
from spv_lsp.checks.engine.running import crashed
from spv_lsp.checks.rules.lit import RULES_OF_COMMENTS, RULES_OF_TESTS
from spv_lsp.ir.document import Document
from spv_lsp.lit.comment_lines import CommentLines
from spv_lsp.lit.script_lines import ScriptLines
from spv_lsp.syntax.comments import REACH, designator, has_code, ignored_codes
from spv_lsp.text.diagnostic import Diagnostic, Fix, Note, Origin
from spv_lsp.text.source import Source, TextEdit
from spv_lsp.text.span import Span


class LitCheck:
    """What follows from the comments alone is kept until one of them changes."""

    def __init__(self, source: Source, script_lines: ScriptLines) -> None:
        self._source = source
        self.comments = CommentLines(source, script_lines)
        self._checked: object = None
        self._problems: list[CommentProblem] = []
        self._expectations: list[tuple[int, Span]] = []

    def added_to(
        self, of_code: list[Diagnostic], document: Document, checker: Checker, severities: Severities
    ) -> list[Diagnostic]:
        """All diagnostics of the test, in the order of the text."""
        comments = self.comments
        if comments.check_file.script.is_expected_to_fail or len(of_code) >= MAX_DIAGNOSTICS:
            return of_code
        if self._checked != (comments.check_file, document.dialect):
            self._checked = (comments.check_file, document.dialect)
            self._problems = _run(RULES_OF_COMMENTS, comments, document.dialect)
            self._expectations = list(_expectations_in(comments.rows))
        test = LitTest(
            comments, document.chunks, list(checker.problems()), self._expectations, document.dialect.release
        )
        problems = (*self._problems, *_run(RULES_OF_TESTS, test))
        heeded = (problem for problem in problems if severities.get(problem.code.name, True))
        wanted = list(islice(filterfalse(self._is_ignored, heeded), MAX_DIAGNOSTICS - len(of_code)))
        doubted = {problem.unless_in_code for problem in wanted}
        in_code = {word for word in doubted if word and self._is_in_code(word)}
        shown = (problem for problem in wanted if problem.unless_in_code not in in_code)
        of_comments = [self._placed(problem, document, severities) for problem in shown]
        return sorted(of_code + of_comments, key=lambda diagnostic: diagnostic.range.start)

    def _is_ignored(self, problem: CommentProblem) -> bool:
        """By a comment above it with no code between, since one on its own line would be a part of the pattern."""
        line = self.comments.numbers[problem.row]
        above = map(self._source.line, range(line - 1, max(-1, line - REACH), -1))
        comments = takewhile(lambda text: not has_code(text), above)
        return any(problem.code.name in ignored_codes(comment) for comment in comments)

    def _is_in_code(self, word: str) -> bool:
        return any(word in line.partition("//")[0] for line in self._source.lines if word in line)

    def _placed(self, problem: CommentProblem, document: Document, severities: Severities) -> Diagnostic:
        code, where = problem.code, self.comments.range(problem.row, problem.span)
        notes = tuple(Note(self.comments.range(row, span), message) for row, span, message in problem.related)
        fixes = []
        if problem.suggestion is not None:
            edits = (TextEdit(where, problem.suggestion),)
            fixes.append(Fix(f"Change to '{problem.suggestion}'", edits, preferred=True, is_guess=True))
        fixable = Problem(code.name, problem.message, fixes=lambda *_: fixes)
        severity = severities.get(code.name) or problem.severity or code.severity
        origin = Origin(document.sequence.origin, fixable, self._source)
        return Diagnostic(code.name, severity, problem.message, where, notes, origin=origin)


def _run(rules: Iterable[Callable[..., Iterable[CommentProblem]]], *arguments: Any) -> list[CommentProblem]:
    """Several runs of FileCheck can meet the same slip, which is told once."""
    problems: dict[object, CommentProblem] = {}
    for rule in rules:
        try:
            for problem in islice(rule(*arguments), MAX_DIAGNOSTICS):
                problems.setdefault((problem.code, problem.row, problem.span), problem)
        except Exception as error:  # a crash in one rule must not silence the others
            (crash,) = crashed(rule.__name__, error, None)
            problems[rule] = CommentProblem(INTERNAL_ERROR, 0, Span(0, 2), crash.message)
    return list(problems.values())


def _expectations_in(rows: list[str]) -> Iterator[tuple[int, Span]]:
    for row, line in enumerate(rows):
        if "expected-error" in line and (comment := designator(line)) and comment[1] == "error":
            yield row, Span(comment.start(), comment.end(1))
