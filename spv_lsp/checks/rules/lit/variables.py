"""FileCheck's variables."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from spv_lsp.checks.api import Severity, did_you_mean, shortened
from spv_lsp.checks.api.lit_test import CommentProblem
from spv_lsp.checks.codes.lit import UNDEFINED_CHECK_VARIABLE
from spv_lsp.dialect.model import Dialect
from spv_lsp.lit.check_file import CheckFile, Mention, Use
from spv_lsp.lit.comment_lines import CommentLines
from spv_lsp.lit.directives import FileCheckRun
from spv_lsp.text.spelling import closest

_MOST_VARIABLES = 100  # of one run; FileCheck stops at the first
_ROWS_NEARBY = 200  # in which a misspelt variable's name is looked for


def undefined_check_variable(comments: CommentLines, _: Dialect) -> Iterator[CommentProblem]:
    check_file = comments.check_file
    for run, uses in zip(check_file.runs, check_file.stray_uses, strict=True):
        if not run.must_pass:
            continue
        first_uses: dict[object, Use] = {}
        for use in uses:
            if (use.crosses_label or not use.definition) and use.mention.variable.name not in run.defined:
                first_uses.setdefault(use.definition or use.mention.variable.name, use)
        for use in islice(first_uses.values(), _MOST_VARIABLES):
            if use.definition:
                yield _of_other_prefix(use, run, check_file) or _forgotten(use.mention, use.definition, run)
            else:
                yield _undefined(use.mention, run, check_file)


def _of_other_prefix(use: Use, run: FileCheckRun, check_file: CheckFile) -> CommentProblem | None:
    """The definition that was meant is in this function. At best, the run takes the value of an earlier one."""
    row, variable = use.mention
    for prefix, other in check_file.definitions.get(variable.name, ()):
        if use.label_row < other.row < row and prefix not in run.prefixes:
            message = f"since the last label, {_only_under(prefix, variable.name, run)}"
            related = ((other.row, other.variable.span, "it is defined here"),)
            severity = Severity.ERROR if run.command.has_flag("enable-var-scope") else Severity.WARNING
            return CommentProblem(UNDEFINED_CHECK_VARIABLE, row, variable.span, message, severity, related=related)
    return None


def _only_under(prefix: str, name: str, run: FileCheckRun) -> str:
    return f"[[{shortened(name)}]] is defined only under {prefix}, which the run of {','.join(run.prefixes)} skips"


def _forgotten(use: Mention, definition: Mention, run: FileCheckRun) -> CommentProblem:
    is_certain = run.command.has_flag("enable-var-scope")
    name = shortened(use.variable.name)
    message = f"[[{name}]] is defined before the last label, where --enable-var-scope forgets it; define it again"
    return CommentProblem(
        UNDEFINED_CHECK_VARIABLE,
        use.row,
        use.variable.span,
        f"{message}, or name it ${name}",
        Severity.ERROR if is_certain else Severity.INFORMATION,
        related=((definition.row, definition.variable.span, "it is defined here"),),
    )


def _undefined(use: Mention, run: FileCheckRun, check_file: CheckFile) -> CommentProblem:
    name, span = use.variable.name, use.variable.span
    subject = f"[[{shortened(name)}]]"
    if others := check_file.definitions.get(name):
        prefix, other = min(others, key=lambda definition: abs(definition[1].row - use.row))
        if prefix in run.prefixes:
            message = f"{subject} is used before it is defined"
        else:
            message = _only_under(prefix, name, run)
        related = ((other.row, other.variable.span, "it is defined here"),)
        return CommentProblem(UNDEFINED_CHECK_VARIABLE, use.row, span, message, related=related)
    nearby = filter(None, map(check_file.directive_on, range(max(0, use.row - _ROWS_NEARBY), use.row + 1)))
    patterns = (directive.pattern for directive in nearby if directive.prefix in run.prefixes)
    meant = closest(name, {variable.name for pattern in patterns for variable in pattern.variables if variable.defines})
    advice = did_you_mean(meant) or f"; define it with [[{shortened(name)}:.*]]"
    return CommentProblem(UNDEFINED_CHECK_VARIABLE, use.row, span, f"{subject} is never defined{advice}", None, meant)
