"""Analyse one text for `spv-lsp check`. A run that finds every file in its cache never imports this."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing

from spv_lsp.analysis import Analysis
from spv_lsp.cli.formats import FORMATS, Page
from spv_lsp.cli.outcome import Outcome, Request
from spv_lsp.ir.parse_cache import SharedTemplates
from spv_lsp.options import Options
from spv_lsp.pipeline.passes import UNREAD_FLAGS
from spv_lsp.text.diagnostic import Fix


class _Templates:
    """Those of the files that this process has checked, for as long as their options stay the same."""

    def __init__(self) -> None:
        self._options, self._shared = Options(), SharedTemplates()

    def under(self, options: Options) -> SharedTemplates:
        if options != self._options:
            self._options, self._shared = options, SharedTemplates()
        return self._shared


_templates = _Templates()


def check_text(
    text: str, name: str, options: Options, request: Request, progress: Callable[[float], None] | None
) -> tuple[str, Outcome]:
    """The text, fixed if the request says so, and what is then found in it."""
    with closing(Analysis(text, options, shared=_templates.under(options))) as analysis:
        for done in analysis.work():
            if progress:
                progress(done)
        if request.fix:
            from spv_lsp.fixes.bulk import fix_in_place  # a plain check starts faster without it

            fix_in_place(analysis, request.unsafe_fixes)
            text = analysis.source.text
        fixes = _bulk_fixes(analysis)
        entries = _entries(analysis, name, request, fixes)
        safeties = [fix.safe for fix in fixes if fix]
        fix_counts = safeties.count(True), safeties.count(False)
        return text, Outcome(entries, analysis.counts(), *fix_counts, analysis.release, _describe_pipeline(analysis))


def _describe_pipeline(analysis: Analysis) -> str:
    pipeline = analysis.pipeline
    if pipeline is None:
        return "no pipeline"
    if UNREAD_FLAGS in pipeline.passes:
        return "no pipeline, as the flags in its RUN lines cannot be read"
    return f"pipeline {pipeline} ({'from its RUN lines' if pipeline.is_from_run_lines else 'from the settings'})"


def _bulk_fixes(analysis: Analysis) -> list[Fix | None]:
    """One for each diagnostic."""
    if not analysis.diagnostics():
        return []
    from spv_lsp.fixes.fixer import Fixer

    fixer = Fixer(analysis)
    return [fixer.bulk_fix(diagnostic, unsafe_too=True) for diagnostic in analysis.diagnostics()]


def _entries(analysis: Analysis, name: str, request: Request, fixes: list[Fix | None]) -> list[str]:
    if request.style == "sarif":
        from spv_lsp.cli import sarif  # the other formats start faster without it

        wanted = (fix if fix and (fix.safe or request.unsafe_fixes) else None for fix in fixes)
        return [sarif.result(name, *pair) for pair in zip(analysis.diagnostics(), wanted, strict=True)]
    page = Page(request.shown_name(name), analysis.source, request.colour)
    return [FORMATS[request.style](page, diagnostic) for diagnostic in analysis.diagnostics()]
