"""Write the minimal triple as `requires`, with a version that the module still passes with.

The minimal triple is made of what ops and types need. Some rules are merely stricter in an older version: before 1.4,
a variable in Private cannot be NonWritable. Only the checks know those, so each version is tried on a copy of the text.
"""

from __future__ import annotations

from collections import Counter
from contextlib import closing
from functools import cache

from spv_lsp.analysis import Analysis
from spv_lsp.fixes.kept_comments import keeping_comments
from spv_lsp.reports.minimal_triple import Requirements, requirements_of
from spv_lsp.targets.requirement import highest_version
from spv_lsp.targets.target import requires_of, target_of
from spv_lsp.text.diagnostic import Fix, Severity
from spv_lsp.text.source import apply_edits


def minimal_triple_fix(analysis: Analysis, found: Requirements, may_try: bool = True) -> Fix | None:
    """Without `may_try` it costs no further analysis, and never lowers a version that is written."""
    fix = _lowest_that_passes(analysis, found, may_try)
    return fix and keeping_comments(fix, analysis.source)


def _lowest_that_passes(analysis: Analysis, found: Requirements, may_try: bool) -> Fix | None:
    module, untried = found.module, found.fix()
    written = requires_of(module)
    limit = written or target_of(module, analysis.default_target)
    ceiling = limit.version if limit and limit.version else highest_version(analysis.dialect)
    if untried is None or found.triple.version >= ceiling or not (may_try or written):
        return untried
    highest = requirements_of(analysis, module, ceiling).fix()
    unavoidable = cache(lambda: _problems_after(analysis, highest))
    for minor in range(found.triple.version[1], ceiling[1]) if may_try else ():
        fix = requirements_of(analysis, module, (1, minor)).fix()
        problems = _problems_after(analysis, fix)
        if not problems or problems <= unavoidable():
            return fix
    return highest


def _problems_after(analysis: Analysis, fix: Fix | None) -> Counter[str]:
    """The codes of errors and warnings, with those that a comment or a setting silences."""
    with closing(Analysis(apply_edits(analysis.source.text, list(fix.edits) if fix else []), analysis.options)) as copy:
        problems = (problem for _, problem in copy.checker.problems())
        return Counter(one.code for one in problems if one.severity in (Severity.ERROR, Severity.WARNING))
