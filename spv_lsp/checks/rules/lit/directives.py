"""Which directives a run of FileCheck must find, and in which order."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import shortened
from spv_lsp.checks.api.lit_test import CommentProblem, place_of
from spv_lsp.checks.codes.lit import MISPLACED_DIRECTIVE, PREFIX_WITHOUT_DIRECTIVE
from spv_lsp.dialect.model import Dialect
from spv_lsp.lit.comment_lines import CommentLines


def misplaced_directive(comments: CommentLines, _: Dialect) -> Iterator[CommentProblem]:
    check_file = comments.check_file
    for run, directives in zip(check_file.runs, check_file.directives, strict=True):
        ordered = ((row, directive) for row, directive in directives if directive.suffix not in ("-DAG", "-NOT"))
        row, first = next(ordered, (0, None))
        if run.must_pass and first and first.suffix in ("-NEXT", "-SAME", "-EMPTY"):
            message = f"{first.prefix}{first.suffix} goes on from a match, but no {first.prefix} comes before it"
            suggestion = None if first.suffix == "-EMPTY" else first.prefix
            yield CommentProblem(MISPLACED_DIRECTIVE, row, first.span, message, suggestion=suggestion)


def prefix_without_directive(comments: CommentLines, _: Dialect) -> Iterator[CommentProblem]:
    check_file = comments.check_file
    for run, directives in zip(check_file.runs, check_file.directives, strict=True):
        command, used = run.command, {directive.prefix for _, directive in directives}
        if not run.must_pass or (used and command.is_on("allow-unused-prefixes")):
            continue
        for prefix, argument in run.prefixes.items():
            is_optional = argument is None and command.has_flag("implicit-check-not")
            if prefix not in used and not is_optional and (place := place_of(argument or command.name, comments)):
                message = f"FileCheck fails, as the test has no directive with the prefix {shortened(prefix)}"
                yield CommentProblem(PREFIX_WITHOUT_DIRECTIVE, *place, message)
