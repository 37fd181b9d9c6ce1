"""The fixes that edit a triple or a layout. They are made on request, so that a keystroke does not pay for them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from spv_lsp.analysis import Analysis
from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.queries.shortfalls import Shortfall
from spv_lsp.checks.rules.target.triples import Surplus
from spv_lsp.fixes.buffer_layout import LayoutFixer
from spv_lsp.fixes.instruction_sets import counterpart_edits
from spv_lsp.fixes.rule_fixes import with_rule_fixes
from spv_lsp.ir.nodes import Statement
from spv_lsp.requirements.solving import grown, ranked
from spv_lsp.targets.requirement import Requirement, at_least, highest_version, spell
from spv_lsp.targets.target import Target
from spv_lsp.targets.triple import Triple
from spv_lsp.targets.triple_edits import growing_edits, removing_edits
from spv_lsp.text.diagnostic import Diagnostic, Fix
from spv_lsp.text.source import Source, TextEdit
from spv_lsp.text.spelling import listing


@dataclass
class _Lacking:
    """One written triple, with all that it lacks. Several modules can share it through an alias."""

    writer: Statement
    target: Target
    requirements: list[Requirement] = field(default_factory=list)  # what the shown diagnostics name
    related: list[Requirement] = field(default_factory=list)  # those, and what the same ops will ask for next

    def mended(self) -> Triple:
        requirements = [requirement for requirement in self.requirements if requirement.kind != "max-version"]
        related = [requirement for requirement in self.related if _overlaps(requirement, requirements)]
        return grown(self.target.listed, [*requirements, *related])


def _overlaps(requirement: Requirement, others: list[Requirement]) -> bool:
    return requirement.kind == "capability" and any(
        not set(requirement.names).isdisjoint(other.names) for other in others
    )


class Fixer:
    """The fixes for the diagnostics of one version of a text."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._source: Source = analysis.source
        self._findings: dict[Diagnostic, tuple[Statement, Problem]] = {}
        self.layouts = LayoutFixer(analysis)
        self._triples: dict[object, _Lacking] = {}
        shown: dict[tuple[str, str], list[Diagnostic]] = {}
        for diagnostic in analysis.diagnostics():  # what a comment or a setting silences is not mended
            shown.setdefault((diagnostic.code, diagnostic.message), []).append(diagnostic)
        for statement, problem in analysis.checker.problems():
            if isinstance(problem, Shortfall | Surplus) and (alike := shown.get((problem.code, problem.message))):
                places = (statement.range(problem.span), statement.range())
                self._findings |= {one: (statement, problem) for one in alike if one.range in places}
        for diagnostic in analysis.diagnostics():
            found = self._findings.get(diagnostic)
            if found and isinstance(found[1], Shortfall) and (lacking := self._lacking(found[0], found[1])):
                if not found[1].crosses_sides:
                    lacking.requirements.append(found[1].requirement)
                lacking.related += found[1].related_requirements

    def _lacking(self, statement: Statement, problem: Shortfall) -> _Lacking | None:
        """None for a target from the settings, and for a triple with a misspelling, which is to be mended first."""
        target = problem.target
        writer = statement if target.is_requires and not target.owner else target.writer
        if writer is None or not target.is_whole:
            return None
        lacking = self._triples.setdefault((writer, target.triple.version.span), _Lacking(writer, target))
        if target.owner and not lacking.target.owner:  # this one knows whether the triple is a target's
            lacking.target = target
        return lacking

    def fixes(self, diagnostic: Diagnostic) -> list[Fix]:
        """One for each way to mend a diagnostic in its triple or its layout. The first is the preferred one."""
        if diagnostic not in self._findings:
            return self.layouts.fixes(diagnostic)
        statement, problem = self._findings[diagnostic]
        if isinstance(problem, Surplus):
            edits = removing_edits(self._source, statement, problem.target, problem.keyword)
            return [Fix(f"Remove {problem.keyword.name} from 'requires'", edits, preferred=True)]
        if not isinstance(problem, Shortfall) or not (lacking := self._lacking(statement, problem)):
            return []
        found = [self._fix(lacking, wanted) for wanted in _ways(problem.requirement, lacking)]
        # A lower version can break other ops, and Kernel breaks a shader, so these are only offered.
        is_safe = problem.requirement.kind != "max-version" and not problem.crosses_sides
        return [replace(fix, preferred=is_safe and not n) for n, fix in enumerate(found)]

    def whole_fix(self, diagnostic: Diagnostic) -> Fix | None:
        """Mend all that the triple of this diagnostic lacks, if that is more than the diagnostic's own fixes do."""
        statement, problem = self._findings.get(diagnostic, (None, None))
        lacking = self._lacking(statement, problem) if statement and isinstance(problem, Shortfall) else None
        if lacking is None or (wanted := lacking.mended()) == lacking.target.listed:
            return None
        edits = growing_edits(self._source, lacking.writer, lacking.target, wanted)
        is_new = all(edits != fix.edits for fix in self.fixes(diagnostic))
        return Fix(f"Add everything that {lacking.target.name} lacks", edits) if is_new else None

    def all_edits(self) -> list[TextEdit]:
        return counterpart_edits(self._analysis, self._findings.values()) + [
            edit
            for lacking in self._triples.values()
            for edit in growing_edits(self._source, lacking.writer, lacking.target, lacking.mended())
        ]

    def _fix(self, lacking: _Lacking, wanted: Triple) -> Fix:
        return Fix(_title(lacking.target, wanted), growing_edits(self._source, lacking.writer, lacking.target, wanted))


def fix_all(analysis: Analysis) -> list[TextEdit]:
    """Add what each triple lacks, and mend each warning that has one right mend.

    A mend can reveal more, so apply these and ask again until there are none.
    """
    fixer = Fixer(analysis)
    offers = ((one, (*one.fixes, *fixer.layouts.fixes(one))) for one in analysis.diagnostics())
    return with_rule_fixes(fixer.all_edits(), offers, analysis.source)


def _ways(requirement: Requirement, lacking: _Lacking) -> Iterator[Triple]:
    triple = lacking.target.listed
    if requirement.kind == "max-version":
        yield replace(triple, version=requirement.version)
    elif requirement.kind == "min-version":
        yield grown(triple, [requirement])
    else:
        for name in ranked(triple, requirement, {*lacking.requirements, *lacking.related}):
            yield grown(triple, [Requirement(requirement.kind, (name,))])
        if requirement.core and requirement.core <= highest_version(triple.dialect):
            yield grown(triple, [at_least(requirement.core)])


def _title(target: Target, wanted: Triple) -> str:
    old, version = target.listed, spell(wanted.version)
    added = [*wanted.capabilities[len(old.capabilities) :], *wanted.extensions[len(old.extensions) :]]
    if not added:
        return f"{'Raise' if wanted.version > old.version else 'Lower'} the version of {target.name} to {version}"
    ending = f" and raise its version to {version}" if wanted.version != old.version else ""
    return f"Add {listing(added, 'and')} to {target.name}{ending}"
