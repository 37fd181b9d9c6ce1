"""Move a statement, or a whole text, to a newer release."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from spv_lsp.analysis import Analysis
from spv_lsp.checks.codes import PASS_CODES
from spv_lsp.checks.codes.releases import OUTDATED_SYNTAX
from spv_lsp.dialect.model import Dialect
from spv_lsp.dialect.releases import RELEASES, load
from spv_lsp.ir.nodes import Statement
from spv_lsp.options import Options
from spv_lsp.releases.compatibility import DialectCache
from spv_lsp.releases.detect import compatibility_of
from spv_lsp.releases.edits import upgrade
from spv_lsp.releases.messages import older_reading
from spv_lsp.text.diagnostic import Diagnostic, Fix, Severity
from spv_lsp.text.source import TextEdit, apply_edits

_MOST_PASSES = 4  # in a text of mixed releases, a statement may have to wait for the aliases that it uses


class Migration(NamedTuple):
    text: str  # with the same lines and comments
    release: int  # the one that the text was written for
    left: list[Diagnostic]  # the new text's errors, but for those about a target that the old text had too


def migrate(text: str, to: int, release: int | None = None) -> Migration:
    """`release` is the one that the text is written for; None takes the one that fits. It never moves a text back."""
    target, dialects = load(to), DialectCache()
    with closing(Analysis(text, Options(release=release))) as analysis:
        release = analysis.release
        # Any other error may be one that the text's real release, older than its spelling shows, does not have.
        before = _errors(analysis)
        known = {_place(error) for error in before if error.code in PASS_CODES}
        text = apply_edits(text, _edits(analysis, target, dialects))
    for passes_left in reversed(range(_MOST_PASSES)):
        with closing(Analysis(text, Options(release=to))) as analysis:
            edits = _edits(analysis, target, dialects) if passes_left else []
            if not edits:
                left = [error for error in _errors(analysis) if _place(error) not in known]
                break
        text = apply_edits(text, edits)
    old = {_place(error) for error in before}
    if release > to and (first := next((error for error in left if _place(error) not in old), None)):
        message = f"this is written for a release after MLIR {to}, and a file is never moved back: {first.message}"
        left = [replace(first, message=message)]
    return Migration(text, release, left)


def _errors(analysis: Analysis) -> list[Diagnostic]:
    return [found for found in analysis.diagnostics() if found.severity is Severity.ERROR]


def _place(error: Diagnostic) -> tuple[int, str]:
    return error.range.start.line, error.code


def _edits(analysis: Analysis, target: Dialect, dialects: DialectCache) -> list[TextEdit]:
    statements = (statement for statement in analysis.document.statements() if statement.parsed.is_code)
    return [edit for statement in statements for edit in _upgraded(statement, target, dialects)[0]]


def rewrite_fixes(analysis: Analysis, diagnostic: Diagnostic) -> list[Fix]:
    """Made on request: in a file for an older release, every statement has one."""
    found = analysis.document.locate(diagnostic.range.start) if diagnostic.code == OUTDATED_SYNTAX.name else None
    edits, is_accepted = _upgraded(found[0], analysis.dialect, DialectCache()) if found else ([], False)
    return [Fix(f"Rewrite for MLIR {analysis.release}", tuple(edits), preferred=True)] if is_accepted else []


def _upgraded(statement: Statement, target: Dialect, dialects: DialectCache) -> tuple[list[TextEdit], bool]:
    parsed = statement.parsed
    if parsed.errors:
        fit = compatibility_of(parsed, dialects)
        own = next((n for n in reversed(RELEASES) if n <= target.release and fit.accepted_by(n)), None)
        parsed = older_reading(statement, own, dialects) if own else parsed
    return upgrade(statement, parsed, target) if parsed.dialect.release < target.release else ([], False)
