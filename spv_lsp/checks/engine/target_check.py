"""Hold what ops need against their target and their module's `requires`."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain

from spv_lsp.checks.api.problem import Finding
from spv_lsp.checks.codes.target import NOT_CONVERTIBLE
from spv_lsp.checks.engine.requirement_groups import RequirementGroup, RequirementGroups
from spv_lsp.checks.queries.shortfalls import Shortfall, shortfall
from spv_lsp.checks.rules.target.triples import excesses, surpluses
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.targets.lowering.outcomes import certainty_of, lowering_of, must_convert
from spv_lsp.targets.requirement_uses import ENTRY_POINT, UNCLEAR, entails, requirement_uses_of
from spv_lsp.targets.requirements import Requirement, RequirementUse, capability
from spv_lsp.targets.target import Target, module_of, requires_of, target_of
from spv_lsp.targets.verdicts import circumstances, held_against, is_error
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.spelling import counted

_log = logging.getLogger(__name__)
_USES_SHOWN = 3


class TargetCheck:
    """Keeps the problems of each target scope, and of each module, until its ops or a target around it change."""

    def __init__(self, usage: RequirementGroups, default: Target | None) -> None:
        self.usage, self.default = usage, default
        self._of_targets: dict[Statement | None, list[Finding]] = {}
        self._of_modules: dict[Statement | None, list[Finding]] = {}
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
            _keep(self._of_targets, target_scope, self._against_target(target_scope))
        for module in modules:
            _keep(self._of_modules, module, self._against_requires(module))

    def problems(self) -> Iterator[Finding]:
        return chain.from_iterable(chain(self._of_targets.values(), self._of_modules.values()))

    def groups_in(self, module: Statement) -> list[RequirementGroup]:
        return [
            group
            for target_scope in self.target_scopes.get(module, ())
            for group in self.usage.groups[target_scope].values()
        ]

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
        target = target_of(target_scope, self.default) if groups else None
        if target is None:
            return
        facts, stage = circumstances(target_scope, target, target), certainty_of(target_scope, target)

        def demands(parsed: ParsedOp) -> Iterable[RequirementUse]:
            lowering = lowering_of(parsed, target) if must_convert(parsed, stage) else None
            return lowering.demands if lowering else held_against(parsed, target, facts)

        yield from _judge(groups, target, demands)
        yield from _obstacles([group for group in groups if must_convert(sample(group), stage)], target)

    def _against_requires(self, module: Statement) -> Iterator[Finding]:
        everything = self.groups_in(module)
        requires = requires_of(module) if everything else None
        if requires is None:
            return
        groups, target = _clear(everything), target_of(module, self.default)
        facts = circumstances(module, target, requires)
        yield from _judge(groups, requires, lambda parsed: held_against(parsed, requires, facts))
        if target:
            found = (problem for _, problem in self._of_targets.get(module, ()))
            reported = {problem.need for problem in found if isinstance(problem, Shortfall)}
            yield from ((module, problem) for problem in excesses(requires, target, reported))
        if len(groups) == len(everything):
            needs = {demand.need for group in groups for demand in requirement_uses_of(sample(group))}
            if not has_entry_point(groups):
                needs.add(capability("Linkage"))
            yield from ((module, problem) for problem in surpluses(requires, needs))


def _keep(table: dict[Statement | None, list[Finding]], key: Statement | None, findings: Iterator[Finding]) -> None:
    table.pop(key, None)
    try:
        if found := list(findings):
            table[key] = found
    except Exception:  # a crash here must not silence the other checks
        _log.exception("could not check %r against its target", key)


def sample(group: RequirementGroup) -> ParsedOp:
    return next(iter(group.members)).parsed


def has_entry_point(groups: Iterable[RequirementGroup]) -> bool:
    return any(ENTRY_POINT in group.needs for group in groups)


def _clear(groups: Iterable[RequirementGroup]) -> list[RequirementGroup]:
    return [group for group in groups if UNCLEAR not in group.needs]


def first_uses(groups: list[RequirementGroup], count: int) -> tuple[list[Statement], int]:
    """The earliest statements of some groups, and how many more there are."""
    shown = sorted((op for group in groups for op in group.earliest(count)), key=order)[:count]
    return shown, sum(len(group.members) for group in groups) - len(shown)


def _shown(groups: list[RequirementGroup]) -> Iterator[tuple[Statement, str]]:
    """The statements to blame, each with the ending of its message."""
    shown, more = first_uses(groups, _USES_SHOWN)
    for op in shown:
        yield op, f" (and {counted(more, 'more use')})" if more and op is shown[-1] else ""


def _judge(
    groups: list[RequirementGroup], limit: Target, demands: Callable[[ParsedOp], Iterable[RequirementUse]]
) -> Iterator[Finding]:
    lacking: dict[tuple[Requirement, bool], list[RequirementGroup]] = {}
    for group in groups:
        for key in _unmet(demands(sample(group)), limit):
            lacking.setdefault(key, []).append(group)
    for key, users in lacking.items():
        need, is_fatal = key
        if not is_fatal and (need, True) in lacking:
            continue
        for op, ending in _shown(users):
            asked = list(demands(op.parsed))
            demand = _unmet(asked, limit)[key]
            severity = Severity.ERROR if is_fatal else Severity.WARNING
            problem = shortfall(need, limit, demand.subject, demand.span, severity, ending)
            yield op, replace(problem, related_needs=tuple(one.need for one in asked if not limit.meets(one.need)))


def _unmet(demands: Iterable[RequirementUse], limit: Target) -> dict[tuple[Requirement, bool], RequirementUse]:
    """What a limit lacks for one op, by need and by whether that is an error, without saying a thing twice."""
    found: dict[tuple[Requirement, bool], RequirementUse] = {}
    for demand in demands:
        if not limit.meets(demand.need):
            found.setdefault((demand.need, is_error(demand, limit)), demand)
    if len(found) < 2:
        return found

    def is_covered(need: Requirement, is_fatal: bool) -> bool:
        for other, other_is_fatal in found:
            if other_is_fatal > is_fatal and other.kind == need.kind and not set(other.names).isdisjoint(need.names):
                return True
            if (
                other_is_fatal == is_fatal
                and set(other.names) < set(need.names)
                and entails(other, need, limit.dialect)
            ):
                return True
        return False

    return {key: demand for key, demand in found.items() if not is_covered(*key)}


def _obstacles(groups: list[RequirementGroup], target: Target) -> Iterator[Finding]:
    blocked: dict[str, list[RequirementGroup]] = {}
    for group in groups:
        lowering = lowering_of(sample(group), target)
        if lowering and lowering.obstacle:
            blocked.setdefault(lowering.obstacle, []).append(group)
    for obstacle, users in blocked.items():
        for op, ending in _shown(users):
            lowering = lowering_of(op.parsed, target)
            yield op, NOT_CONVERTIBLE.at(lowering.span if lowering else None, obstacle + ending)
