"""The fixes that add to a triple what it lacks.

To list what the code needs anyway changes nothing that it computes, so these are safe, unless the memory model
must change too, a device is lost, or a type that the lowering emulated becomes native. Other modules never pay for a
fix: where they require the same alias, the module that lacks something gets a triple of its own.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from spv_lsp.analysis import Analysis
from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.queries.miscompilation import Remedies
from spv_lsp.checks.queries.shortfalls import Shortfall
from spv_lsp.ir.nodes import Statement
from spv_lsp.lowering.conversion import lowering_of
from spv_lsp.requirements.groups import sample
from spv_lsp.requirements.of_ops import culprit_span
from spv_lsp.requirements.platforms import Platforms
from spv_lsp.requirements.solving import grown, ways_to_meet
from spv_lsp.targets.requirement import Requirement, spell
from spv_lsp.targets.target import Target, requires_of, target_of, target_scope_of
from spv_lsp.targets.triple import Triple
from spv_lsp.targets.triple_edits import growing_edits, requires_edits
from spv_lsp.text.diagnostic import Fix
from spv_lsp.text.source import TextEdit
from spv_lsp.text.spelling import counted, listing, shortened


@dataclass
class _Lacking:
    """One written triple, with all that it lacks."""

    writer: Statement
    target: Target
    platforms: Platforms
    is_written_out: bool  # the writer is a module that requires an alias, and the fix puts a triple in its place
    shortfalls: list[Shortfall] = field(default_factory=list)

    @cached_property
    def requirements(self) -> set[Requirement]:
        """With what the same ops will ask for next."""
        named = ((problem.requirement, *problem.related_requirements) for problem in self.shortfalls)
        return {requirement for requirements in named for requirement in requirements}


class TripleFixer:
    """For the diagnostics of one version of a text. What a comment or a setting silences is not mended."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        origins = (diagnostic.origin for diagnostic in analysis.diagnostics() if diagnostic.origin)
        self.shown = [(op, problem) for op, problem, _ in origins if isinstance(problem, Shortfall)]
        self._modules_lacking: dict[tuple[Statement | None, Requirement], set[Statement]] = {}  # by the triple's writer
        for _, problem in self.shown:
            if problem.target.is_requires and problem.target.owner:
                key = problem.target.writer, problem.requirement
                self._modules_lacking.setdefault(key, set()).add(problem.target.owner)
        self._triples: dict[object, _Lacking] = {}
        self._triple_of: dict[tuple[Statement, Problem], _Lacking] = {}
        self._fixes: dict[tuple[int, Requirement, bool], list[Fix]] = {}
        for statement, problem in self.shown:
            if lacking := self._lacking(statement, problem.target, [problem.requirement]):
                lacking.shortfalls.append(problem)
                self._triple_of[statement, problem] = lacking

    def fixes(self, statement: Statement, problem: Shortfall) -> list[Fix]:
        """One for each way to meet the requirement, the best first."""
        lacking = self._triple_of.get((statement, problem))
        return self._fixes_of(lacking, problem) if lacking else []

    def remedy_fixes(self, statement: Statement, remedies: Remedies) -> list[Fix]:
        """Add what keeps an op from being miscompiled. A rewrite is preferred, as it asks nothing of devices."""
        target, requirements = remedies.target, remedies.requirements
        lacking = self._lacking(statement, target, requirements) if requirements and target.written else None
        if lacking is None:
            return []
        fix = self._fix(lacking, grown(target.listed, requirements, platforms=lacking.platforms), requirements)
        return [replace(fix, preferred=not remedies.rewriting, safe=False)]

    def whole_fix(self, statement: Statement, problem: Shortfall) -> Fix | None:
        """Add all that this problem's triple lacks, if that is more than the problem's own fixes do."""
        lacking = self._triple_of.get((statement, problem))
        fix = lacking and self._whole_fix(lacking, unsafe_too=False)
        return fix if fix and all(fix.edits != own.edits for own in self.fixes(statement, problem)) else None

    def whole_fixes(self, unsafe_too: bool) -> list[Fix]:
        return [fix for lacking in self._triples.values() if (fix := self._whole_fix(lacking, unsafe_too))]

    def _lacking(self, statement: Statement, target: Target, requirements: Sequence[Requirement]) -> _Lacking | None:
        """None for a target from the settings, and for a triple with a misspelling, which is to be mended first."""
        analysis = self._analysis
        writer = statement if target.is_requires and not target.owner else target.writer
        if writer is None or not target.is_whole:
            return None
        is_written_out = target.is_requires and self._bystanders(target, requirements) > 0
        if is_written_out and target.owner:
            writer = target.owner
        key = writer, is_written_out or target.triple.version.span
        known = self._triples.get(key)
        if known and (known.target.owner or not target.owner):  # one with an owner knows whether it is a target's
            return known
        platforms = Platforms.of(target_scope_of(statement), analysis.default_target, analysis.devices)
        lacking = self._triples.setdefault(key, _Lacking(writer, target, platforms, is_written_out))
        lacking.target, lacking.platforms = target, platforms
        return lacking

    @cached_property
    def _requirers(self) -> dict[Statement | None, list[Statement]]:
        """For each statement that has the text of a triple, the modules whose `requires` that is."""
        requirers: dict[Statement | None, list[Statement]] = {}
        for module in self._analysis.checker.targets.target_scopes:
            if requires := requires_of(module):
                requirers.setdefault(requires.writer, []).append(module)
        return requirers

    def _bystanders(self, target: Target, requirements: Sequence[Requirement]) -> int:
        """How many modules require the alias that holds a target's triple, and do not lack what it is to gain."""
        if not (target.owner and target.alias):
            return 0
        fewest = min(len(self._modules_lacking.get((target.writer, one), ())) for one in requirements)
        return len(self._requirers.get(target.writer, ())) - fewest

    def _fixes_of(self, lacking: _Lacking, problem: Shortfall) -> list[Fix]:
        requirement = problem.requirement
        key = id(lacking), requirement, problem.crosses_sides
        if key not in self._fixes:
            ways = ways_to_meet(lacking.target.listed, requirement, lacking.requirements, lacking.platforms)
            fixes = [self._fix(lacking, wanted, [requirement]) for wanted in ways]
            # A lower version can break other ops, and Kernel breaks a shader, so these are only offered.
            preferred_count = 0 if requirement.kind == "max-version" or problem.crosses_sides else 1
            offered = [replace(fix, preferred=False, safe=False) for fix in fixes[preferred_count:]]
            self._fixes[key] = fixes[:preferred_count] + offered
        return self._fixes[key]

    def _whole_fix(self, lacking: _Lacking, unsafe_too: bool) -> Fix | None:
        def is_taken(fix: Fix) -> bool:
            return fix.preferred and (fix.safe or unsafe_too)

        mendable = [problem for problem in lacking.shortfalls if any(map(is_taken, self._fixes_of(lacking, problem)))]
        if not mendable:
            return None
        requirements = list(dict.fromkeys(problem.requirement for problem in mendable))
        names = {name for requirement in requirements for name in requirement.names}
        related = (requirement for problem in lacking.shortfalls for requirement in problem.related_requirements)
        deciding = [one for one in related if one.kind == "capability" and not names.isdisjoint(one.names)]
        wanted = grown(lacking.target.listed, [*requirements, *deciding], platforms=lacking.platforms)
        fix = self._fix(lacking, wanted, requirements, f"Add everything that {lacking.target.name} lacks")
        # Additions that are harmless one by one may not be so together. Then they are judged again after the first.
        return fix if is_taken(fix) else self._fixes_of(lacking, mendable[0])[0]

    def _fix(self, lacking: _Lacking, wanted: Triple, requirements: Sequence[Requirement], title: str = "") -> Fix:
        source, target, writer = self._analysis.source, lacking.target, lacking.writer
        title = title or _title(target, wanted)
        if lacking.is_written_out:
            edits = requires_edits(writer, wanted)
            title += f", in a copy of {shortened(target.alias or '')} for this module"
        else:
            edits = growing_edits(source, writer, target, wanted)
        models = list(self._memory_model_edits(lacking, wanted))
        effects = ["also changes the memory model to Vulkan, where barriers order fewer accesses"] if models else []
        effects += self._effects(lacking, wanted, requirements)
        title += f" ({'; '.join(effects)})" if effects else ""
        is_for_kernel = any(source.slice(*edit.range) == "OpenCL" for edit in models)
        return Fix(title, (*models, *edits), preferred=not is_for_kernel, safe=not effects)

    def _modules_requiring(self, lacking: _Lacking) -> list[Statement]:
        if lacking.is_written_out:
            return [lacking.writer]
        is_modules_own_target = lacking.target.owner is lacking.writer and not lacking.target.is_requires
        return [] if is_modules_own_target else self._requirers.get(lacking.writer, [])

    def _memory_model_edits(self, lacking: _Lacking, wanted: Triple) -> Iterator[TextEdit]:
        """A module that requires VulkanMemoryModel is invalid with any other model."""
        is_added = "VulkanMemoryModel" in wanted.implied - lacking.target.listed.implied
        for module in self._modules_requiring(lacking) if is_added else ():
            model = module.parsed.keyword("memory_model")
            if model and model != "Vulkan":
                span = culprit_span(module.parsed, model, module.parsed.span_of("memory_model"))
                is_bare = module.word(span) == model  # the generic form may have an alias or a number instead
                text = "Vulkan" if is_bare else f"#{module.parsed.dialect.prefix}.memory_model<Vulkan>"
                yield TextEdit(module.range(span), text)

    def _effects(self, lacking: _Lacking, wanted: Triple, requirements: Sequence[Requirement]) -> Iterator[str]:
        target = lacking.target
        if not target.is_requires and (bystanders := self._bystanders(target, requirements)):
            yield f"also changes the 'requires' of {counted(bystanders, 'module')}"
        if target.is_requires and (forbidden := lacking.platforms.forbidden(_added(target.listed, wanted))):
            yield f"Vulkan does not allow {listing(forbidden)}"
        if target.is_requires and (lost := lacking.platforms.devices_lost(target.listed, wanted, requirements)):
            whom = counted(len(lost), "device") if lacking.platforms.devices else "some devices"
            yield f"{whom} will no longer run it"
        if not lacking.is_written_out and self._changes_emulation(lacking.writer, wanted):
            yield "emulated types become native; results and buffers may change"

    @cached_property
    def _scopes_by_writer(self) -> dict[Statement | None, list[tuple[Statement | None, Target]]]:
        scopes: dict[Statement | None, list[tuple[Statement | None, Target]]] = {}
        for scope in self._analysis.checker.usage.groups:
            if target := target_of(scope, None):
                scopes.setdefault(target.writer, []).append((scope, target))
        return scopes

    def _changes_emulation(self, writer: Statement, wanted: Triple) -> bool:
        """Without Int16, say, the lowering computes an i16 in 32 bits."""
        for scope, target in self._scopes_by_writer.get(writer, ()):
            listed = replace(wanted, is_requires=False)
            new_target = replace(target, listed=listed, version=listed.version, capabilities=listed.implied)
            for op in map(sample, self._analysis.checker.usage.groups[scope].values()):
                before, after = (lowering_of(op, one) if op.is_source else None for one in (target, new_target))
                if before and after and not before.refusal and before.emulated != after.emulated:
                    return True
        return False


def _added(old: Triple, new: Triple) -> list[str]:
    return [*new.capabilities[len(old.capabilities) :], *new.extensions[len(old.extensions) :]]


def _title(target: Target, wanted: Triple) -> str:
    old, version = target.listed, spell(wanted.version)
    added = _added(old, wanted)
    if not added:
        return f"{'Raise' if wanted.version > old.version else 'Lower'} the version of {target.name} to {version}"
    ending = f" and raise its version to {version}" if wanted.version != old.version else ""
    return f"Add {listing(added, 'and')} to {target.name}{ending}"
