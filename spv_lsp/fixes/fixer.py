"""All the fixes of a diagnostic. The editor, `check --fix` and SARIF get theirs from here.

A rule gives its own fixes (`Problem.fixes`). Those that must look at the whole text are added here, by the problem that
a diagnostic came from. All are made on request, so that a keystroke does not pay for them.
"""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from spv_lsp.analysis import Analysis
from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.queries.layout_faults import LayoutProblem
from spv_lsp.checks.queries.miscompilation import Remedies
from spv_lsp.checks.queries.shortfalls import Shortfall
from spv_lsp.fixes.buffer_layout import LayoutFixer
from spv_lsp.fixes.instruction_sets import foreign_op_fixes
from spv_lsp.fixes.kept_comments import keeping_comments
from spv_lsp.fixes.triples import TripleFixer
from spv_lsp.text.diagnostic import Diagnostic, Fix, Severity

_log = logging.getLogger(__name__)


class Fixer:
    """For the diagnostics of one version of a text. No fix that it gives loses a comment."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._layouts = LayoutFixer(analysis)

    def fixes(self, diagnostic: Diagnostic) -> list[Fix]:
        """The ways to mend a diagnostic, the best first."""
        try:
            fixes = list(diagnostic.fixes)
            match diagnostic.origin:
                case (statement, Shortfall() as problem, _):
                    fixes += self._triples.fixes(statement, problem)
                case (statement, Problem(fixes=Remedies() as remedies), _):
                    fixes += self._triples.remedy_fixes(statement, remedies)
                case (statement, LayoutProblem() as problem, _):
                    fixes += self._layouts.fixes(statement, problem)
        except Exception:  # `check` asks only to count them, and must still print the diagnostics
            _log.exception("the fix of %s failed", diagnostic.code)
            return []
        return self._keeping_comments(fixes)

    def quick_fixes(self, diagnostics: Sequence[Diagnostic]) -> Iterator[tuple[Fix, Diagnostic]]:
        """An editor's menu. It ends with the comments that silence a diagnostic, which are never preferred."""
        from spv_lsp.fixes.api_name import api_fixes  # `check` starts faster without these
        from spv_lsp.fixes.migration import rewrite_fixes
        from spv_lsp.fixes.silencing import comment_fixes

        analysis = self._analysis
        for diagnostic in diagnostics:
            for_a_person = rewrite_fixes(analysis, diagnostic) + api_fixes(analysis, diagnostic)
            fixes = self.fixes(diagnostic) + self._keeping_comments(for_a_person)
            yield from ((fix, diagnostic) for fix in fixes)
        for diagnostic in diagnostics:
            match diagnostic.origin:
                case (statement, Shortfall() as problem, _) if fix := self._triples.whole_fix(statement, problem):
                    yield replace(fix, preferred=False), diagnostic
        for diagnostic in diagnostics:
            yield from ((fix, diagnostic) for fix in comment_fixes(diagnostic, analysis))

    def bulk_fixes(self, unsafe_too: bool) -> list[Fix]:
        """Those of the next round. Triples get one to themselves, since a new version changes what else is wrong."""
        if fixes := self._triples.whole_fixes(unsafe_too):
            return self._keeping_comments(fixes)
        fixes = [fix for fix in foreign_op_fixes(self._analysis, self._triples.shown) if fix.safe or unsafe_too]
        return fixes + [fix for found in self._analysis.diagnostics() if (fix := self.bulk_fix(found, unsafe_too))]

    def bulk_fix(self, diagnostic: Diagnostic, unsafe_too: bool) -> Fix | None:
        """The one that may be applied with nobody there to choose. What is only a hint is harmless, and stays."""
        if diagnostic.origin is None or diagnostic.origin.problem.severity is Severity.HINT:
            return None
        certain = (fix for fix in self.fixes(diagnostic) if fix.preferred and fix.edits and not fix.is_guess)
        return next((fix for fix in certain if fix.safe or unsafe_too), None)

    @cached_property
    def _triples(self) -> TripleFixer:
        return TripleFixer(self._analysis)

    def _keeping_comments(self, fixes: Sequence[Fix]) -> list[Fix]:
        return [keeping_comments(fix, self._analysis.source) for fix in fixes]
