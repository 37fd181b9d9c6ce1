"""Hold what ops require against their targets, and against their module's `requires`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import replace

from spv_lsp.checks.api import Finding, ParsedOp, Severity, TargetScope, target_rule
from spv_lsp.checks.codes.target import RESOURCE_LIMIT, SHORTFALLS
from spv_lsp.checks.queries.shortfalls import declaration, shortfall_of_op
from spv_lsp.devices.device import MatrixShape
from spv_lsp.lowering.route import route_of
from spv_lsp.requirements.features import MatrixRequirement
from spv_lsp.requirements.groups import RequirementGroup, blamed
from spv_lsp.requirements.judging import circumstances, held_against, is_error
from spv_lsp.requirements.of_features import feature_uses_of
from spv_lsp.requirements.of_ops import entails, requirements_in_key
from spv_lsp.targets.limits import KEYS
from spv_lsp.targets.requirement import Requirement, RequirementUse
from spv_lsp.targets.target import Target, requires_of, target_of

_Unmet = dict[tuple[Requirement, bool], RequirementUse]  # by requirement, and by whether its lack is an error


@target_rule(emits=SHORTFALLS)
def missing_capability(scope: TargetScope) -> Iterator[Finding]:
    """And a missing extension, or a version that does not fit."""
    for target in scope.targets:
        yield from _judge(scope.groups, target, _uses_under(scope, target))


@target_rule(emits=SHORTFALLS, whole_module=True)
def missing_capability_in_requires(module: TargetScope) -> Iterator[Finding]:
    if requires := requires_of(module.op):
        facts = circumstances(module.op, target_of(module.op, module.default_target), requires)
        doubtful = {
            group: op
            for group, op in module.groups.items()
            if not all(map(requires.meets, requirements_in_key(group.requirements)))
        }
        yield from _judge(doubtful, requires, lambda op: held_against(op, requires, facts))


@target_rule(emits=[RESOURCE_LIMIT])
def resource_limit_of_matrix_shape(scope: TargetScope) -> Iterator[Finding]:
    for target in scope.targets:
        if shapes := target.limits.matrix_shapes:
            yield from _unlisted_matrices(scope.groups, target, shapes)


def _uses_under(scope: TargetScope, target: Target) -> Callable[[ParsedOp], Iterable[RequirementUse]]:
    facts, route = circumstances(scope.op, target, target), route_of(scope.op, target)

    def uses(op: ParsedOp) -> Iterable[RequirementUse]:
        lowering = route.lowering(op, target)
        return lowering.uses if lowering else held_against(op, target, facts)

    return uses


def _unlisted_matrices(
    groups: Iterable[RequirementGroup], target: Target, shapes: Set[MatrixShape]
) -> Iterator[Finding]:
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


def _judge(
    groups: Mapping[RequirementGroup, ParsedOp], target: Target, uses: Callable[[ParsedOp], Iterable[RequirementUse]]
) -> Iterator[Finding]:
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
            lacked = tuple(other.requirement for other in asked if not target.meets(other.requirement))
            yield op, replace(problem, related_requirements=lacked)


def _unmet(uses: Iterable[RequirementUse], target: Target) -> _Unmet:
    """What a target lacks for one op, without saying a thing twice."""
    unmet: _Unmet = {}
    for use in uses:
        if not target.meets(use.requirement):
            unmet.setdefault((use.requirement, is_error(use, target)), use)
    if len(unmet) < 2:
        return unmet

    def is_covered(requirement: Requirement, is_fatal: bool) -> bool:
        for other, other_is_fatal in unmet:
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

    return {key: use for key, use in unmet.items() if not is_covered(*key)}
