"""Hold what ops need against their targets, their module's `requires` and the devices."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import replace
from itertools import chain

from spv_lsp.checks.api.problem import Finding
from spv_lsp.checks.codes.target import RESOURCE_LIMIT
from spv_lsp.checks.engine.device_check import against_devices
from spv_lsp.checks.engine.running import crashed
from spv_lsp.checks.queries.shortfalls import Shortfall, declaration, shortfall_of_op
from spv_lsp.checks.rules.target.triples import excesses, surpluses
from spv_lsp.devices.device import MatrixShape
from spv_lsp.ir.nodes import Statement
from spv_lsp.lowering.conversion import certainty_of, lowering_of, must_convert
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.requirements.devices import DeviceSet
from spv_lsp.requirements.groups import RequirementGroup, RequirementGroups, blamed, has_entry_point, sample
from spv_lsp.requirements.judging import circumstances, held_against, is_error
from spv_lsp.requirements.of_features import MatrixRequirement, feature_uses_of
from spv_lsp.requirements.of_ops import UNCLEAR, entails, requirement_uses_of
from spv_lsp.targets.limits import KEYS
from spv_lsp.targets.requirement import Requirement, RequirementUse, capability
from spv_lsp.targets.target import Target, module_of, requires_of, target_of, targets_of
from spv_lsp.text.diagnostic import Severity

_Findings = dict[Statement | None, list[Finding]]
_Sampled = dict[RequirementGroup, ParsedOp]
_MOST_SAMPLES = 2000


class TargetCheck:
    """Keeps the problems of each target scope, and of each module, until its ops or a target around it change."""

    def __init__(self, usage: RequirementGroups, default: Target | None, devices: DeviceSet) -> None:
        self.usage, self.default, self.devices = usage, default, devices
        self._of_targets: _Findings = {}
        self._of_modules: _Findings = {}
        self._samples: dict[frozenset[object], ParsedOp] = {}
        self._module_of: dict[Statement | None, Statement] = {}
        self.target_scopes: dict[Statement, dict[Statement | None, None]] = {}  # in each spirv.module, itself included

    def update(self, relinked_scopes: list[Statement]) -> None:
        stale, self.usage.changed = self.usage.changed, set()
        for outer in relinked_scopes:
            stale.add(outer)
            stale.update(
                inner.target_scope for region in outer.regions for inner in region.descendants(into_isolated=True)
            )
        modules: set[Statement] = set()
        for target_scope in stale:
            modules.update(self._refile(target_scope))
            self._keep(self._of_targets, target_scope, self._against_target(target_scope))
        for module in modules:
            self._keep(self._of_modules, module, self._against_requires(module))

    def problems(self) -> Iterator[Finding]:
        return chain.from_iterable(chain(self._of_targets.values(), self._of_modules.values()))

    def groups_in(self, module: Statement) -> list[RequirementGroup]:
        return [
            group
            for target_scope in self.target_scopes.get(module, ())
            for group in self.usage.groups[target_scope].values()
        ]

    def _keep(self, table: _Findings, scope: Statement | None, findings: Iterator[Finding]) -> None:
        table.pop(scope, None)
        try:
            found = list(findings)
        except Exception as error:  # a crash here must not silence the other checks
            place = scope or next(iter(self.usage.groups[None].values())).earliest(1)[0]
            found = [(place, problem) for problem in crashed("the check against targets", error, place)]
        if found:
            table[scope] = found

    def _refile(self, target_scope: Statement | None) -> Iterator[Statement]:
        """Yields the module that a target scope was in, and the one that it is in."""
        if old := self._module_of.pop(target_scope, None):
            del self.target_scopes[old][target_scope]
            if not self.target_scopes[old]:
                del self.target_scopes[old]
            yield old
        if target_scope in self.usage.groups and (new := module_of(target_scope)):
            self._module_of[target_scope] = new
            self.target_scopes.setdefault(new, {})[target_scope] = None
            yield new

    def _against_target(self, target_scope: Statement | None) -> Iterator[Finding]:
        groups = _clear(self.usage.groups.get(target_scope, {}).values())
        for target in targets_of(target_scope, self.default) if groups else ():
            yield from _of_target(target_scope, self._with_samples(groups), target)
        yield from against_devices(target_scope, groups, self.default, self.devices)

    def _against_requires(self, module: Statement) -> Iterator[Finding]:
        everything = self.groups_in(module)
        requires = requires_of(module) if everything else None
        if requires is None:
            return
        groups, target = self._with_samples(_clear(everything)), target_of(module, self.default)
        facts = circumstances(module, target, requires)
        yield from _judge(groups, requires, lambda parsed: held_against(parsed, requires, facts))
        if target:
            found = (problem for _, problem in self._of_targets.get(module, ()))
            reported = {problem.requirement for problem in found if isinstance(problem, Shortfall)}
            yield from ((module, problem) for problem in excesses(requires, target, reported))
        if len(groups) == len(everything):
            requirements = {use.requirement for parsed in groups.values() for use in requirement_uses_of(parsed)}
            if not has_entry_point(groups):
                requirements.add(capability("Linkage"))
            yield from ((module, problem) for problem in surpluses(requires, requirements))

    def _with_samples(self, groups: list[RequirementGroup]) -> _Sampled:
        """One op stands for all with its needs, in every module, so that they are worked out once."""
        if len(self._samples) > _MOST_SAMPLES:
            self._samples.clear()
        samples = self._samples
        return {
            one: samples.get(one.requirements) or samples.setdefault(one.requirements, sample(one)) for one in groups
        }


def _clear(groups: Iterable[RequirementGroup]) -> list[RequirementGroup]:
    return [group for group in groups if UNCLEAR not in group.requirements]


def _of_target(scope: Statement | None, groups: _Sampled, target: Target) -> Iterator[Finding]:
    facts, certainty = circumstances(scope, target, target), certainty_of(scope, target)

    def uses(parsed: ParsedOp) -> Iterable[RequirementUse]:
        lowering = lowering_of(parsed, target) if must_convert(parsed, certainty) else None
        return lowering.uses if lowering else held_against(parsed, target, facts)

    yield from _judge(groups, target, uses)
    if shapes := target.limits.matrix_shapes:
        yield from _of_matrices(groups, target, shapes)


def _of_matrices(groups: Iterable[RequirementGroup], target: Target, shapes: Set[MatrixShape]) -> Iterator[Finding]:
    unlisted: dict[MatrixRequirement, list[RequirementGroup]] = {}
    for group in groups:
        for requirement in group.requirements:
            if isinstance(requirement, MatrixRequirement) and not any(map(requirement.fits, shapes)):
                unlisted.setdefault(requirement, []).append(group)
    for requirement, users in unlisted.items():
        for op, ending in blamed(users):
            use = next(use for use in feature_uses_of(op.parsed) if use.requirement == requirement)
            message = f"{use.subject} is not among the {KEYS['matrix_shapes']} of {target.name}{ending}"
            yield op, RESOURCE_LIMIT.at(use.span, message, related=declaration(target))


def _judge(groups: _Sampled, target: Target, uses: Callable[[ParsedOp], Iterable[RequirementUse]]) -> Iterator[Finding]:
    lacking: dict[tuple[Requirement, bool], list[RequirementGroup]] = {}
    for group, parsed in groups.items():
        for key in _unmet(uses(parsed), target):
            lacking.setdefault(key, []).append(group)
    for key, users in lacking.items():
        requirement, is_fatal = key
        if not is_fatal and (requirement, True) in lacking:
            continue
        for op, ending in blamed(users):
            asked = list(uses(op.parsed))
            use = _unmet(asked, target)[key]
            severity = Severity.ERROR if is_fatal else Severity.WARNING
            problem = shortfall_of_op(op, use, target, severity, ending)
            yield (
                op,
                replace(
                    problem,
                    related_requirements=tuple(one.requirement for one in asked if not target.meets(one.requirement)),
                ),
            )


def _unmet(uses: Iterable[RequirementUse], target: Target) -> dict[tuple[Requirement, bool], RequirementUse]:
    """What a target lacks for one op, by need and by whether that is an error, without saying a thing twice."""
    found: dict[tuple[Requirement, bool], RequirementUse] = {}
    for use in uses:
        if not target.meets(use.requirement):
            found.setdefault((use.requirement, is_error(use, target)), use)
    if len(found) < 2:
        return found

    def is_covered(requirement: Requirement, is_fatal: bool) -> bool:
        for other, other_is_fatal in found:
            if (
                other_is_fatal > is_fatal
                and other.kind == requirement.kind
                and not set(other.names).isdisjoint(requirement.names)
            ):
                return True
            if (
                other_is_fatal == is_fatal
                and set(other.names) < set(requirement.names)
                and entails(other, requirement, target.dialect)
            ):
                return True
        return False

    return {key: use for key, use in found.items() if not is_covered(*key)}
