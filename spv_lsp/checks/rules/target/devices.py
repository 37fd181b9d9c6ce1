"""Hold what ops require, and what a module's `requires` declares, against the configured devices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from spv_lsp.checks.api import Finding, Statement, TargetScope, target_rule
from spv_lsp.checks.codes.target import MISSING_FEATURE, RESOURCE_LIMIT, SHORTFALLS
from spv_lsp.checks.queries.device_shortfalls import device_shortfalls, takes_no_spirv
from spv_lsp.devices.device import Device
from spv_lsp.lowering.device_uses import DeviceUses, device_uses_under
from spv_lsp.model.attributes import Keyword
from spv_lsp.requirements.devices import DeviceRequirement, DeviceSet, devices_under, is_bound_for_devices, is_outside
from spv_lsp.requirements.groups import RequirementGroup, blamed, has_entry_point, sample
from spv_lsp.spec import khronos
from spv_lsp.targets.requirement import Requirement, at_least, capability
from spv_lsp.targets.target import Target, api_of, module_of, requires_of


@target_rule(emits=[*SHORTFALLS, MISSING_FEATURE, RESOURCE_LIMIT])
def missing_capability_of_device(target_scope: TargetScope) -> Iterator[Finding]:
    if not target_scope.devices:
        return
    scope, groups = target_scope.op, list(target_scope.groups)
    targets, requires = target_scope.targets, requires_of(scope)
    for among in devices_under(scope, targets, target_scope.devices).split():
        api = among.devices[0].api
        # The conversion goes by the target. Where there is none, it is taken to go by what all devices offer.
        target = next((one for one in targets if api_of(None, one) in (api, None)), None)
        target = target or among.as_target(sample(groups[0]).dialect)
        is_finished = has_entry_point(groups) or (requires is not None and "Linkage" in requires.listed.capabilities)
        lacking = _lacking(groups, among, uses := device_uses_under(scope, target, api))
        for requirement, users in lacking.items():
            if not _has_own_rule(requirement, api, requires, is_finished):
                for op, ending in blamed(users):
                    use = next(use for use in uses(op.parsed) if use.requirement == requirement)
                    problems = device_shortfalls(requirement, among, use.subject, use.span, ending)
                    yield from ((op, problem) for problem in problems)
        if scope and requires and scope is module_of(scope):
            yield from _of_declared(scope, requires, among, [*lacking], is_finished)
        if (
            scope
            and is_bound_for_devices(scope)
            and (stopped := [one for one in among.devices if not one.spirv_version])
        ):
            yield scope, takes_no_spirv(stopped, among)


def _lacking(
    groups: list[RequirementGroup], among: DeviceSet, uses: DeviceUses
) -> dict[DeviceRequirement, list[RequirementGroup]]:
    """The requirements that some device may not meet, each with its users."""
    found: dict[DeviceRequirement, list[RequirementGroup]] = {}
    for group in groups:
        unmet = dict.fromkeys(use.requirement for use in uses(sample(group)) if _in_doubt(among, use.requirement))
        capabilities = [
            requirement
            for requirement in unmet
            if isinstance(requirement, Requirement) and requirement.kind == "capability"
        ]
        for requirement in unmet:
            if not _goes_with(requirement, capabilities, among):
                found.setdefault(requirement, []).append(group)
    return found


def _in_doubt(among: DeviceSet, requirement: DeviceRequirement) -> set[Device]:
    return {*among.lacking(requirement), *among.silent_on(requirement)}


def _goes_with(requirement: DeviceRequirement, capabilities: Iterable[Requirement], among: DeviceSet) -> bool:
    """Whether it is the extension that defines one of some capabilities, which the same devices lack."""
    if not isinstance(requirement, Requirement) or requirement.kind != "extension":
        return False
    for other in capabilities:
        entries = filter(None, (khronos.enumerant("Capability", name) for name in other.names))
        is_its_own = any(not set(requirement.names).isdisjoint(entry.extensions) for entry in entries)
        if is_its_own and _in_doubt(among, requirement) <= _in_doubt(among, other):
            return True
    return False


def _has_own_rule(requirement: DeviceRequirement, api: str, requires: Target | None, is_finished: bool) -> bool:
    """A declared capability that Vulkan never allows is no matter of one device or another.

    Nor is Linkage in an unfinished module, which may go away when the module is linked.
    """
    if api != "Vulkan" or not isinstance(requirement, Requirement) or requirement.kind != "capability":
        return False
    if not is_finished:
        return requirement.names == ("Linkage",)
    is_declared = requires is not None and not set(requirement.names).isdisjoint(requires.listed.capabilities)
    return is_declared and all(is_outside(api, name) for name in requirement.names)


def _of_declared(
    module: Statement, requires: Target, among: DeviceSet, reported: list[DeviceRequirement], is_finished: bool
) -> Iterator[Finding]:
    """A driver refuses a module for what it declares, used or not. What an op was blamed for is not said again."""
    triple = requires.triple
    items: list[tuple[Keyword, Requirement]] = [(keyword, capability(keyword.name)) for keyword in triple.capabilities]
    capabilities = [requirement for _, requirement in items]
    extensions = ((keyword, among.declaring(keyword.name)) for keyword in triple.extensions)
    items += [
        (keyword, requirement)
        for keyword, requirement in extensions
        if not _goes_with(requirement, capabilities, among)
    ]
    items += [(triple.version, at_least(requires.version))] if requires.version else []
    for keyword, requirement in items:
        stopped = _in_doubt(among, requirement) if keyword.case else set()
        for other in reported:
            if isinstance(other, Requirement) and (other == requirement or keyword.name in other.names):
                stopped -= _in_doubt(among, other)
        if stopped and not _has_own_rule(requirement, among.devices[0].api, requires, is_finished):
            span = triple.span if triple.alias else keyword.span
            problems = device_shortfalls(requirement, among, "the module's 'requires'", span)
            yield from ((module, problem) for problem in problems)
