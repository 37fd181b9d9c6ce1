"""Hold what ops need against their target and their module's `requires`."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain

from spv_lsp.checks.problem import Problem
from spv_lsp.checks.target_lowering import NOT_CONVERTIBLE
from spv_lsp.checks.target_problems import Shortfall, shortfall
from spv_lsp.checks.target_triples import excesses, surpluses
from spv_lsp.checks.usage import Group, Usage
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.syntax.form import Form
from spv_lsp.targets.demands import ENTRY_POINT, UNCLEAR, demands_of, entails
from spv_lsp.targets.lowering import lowering_of, must_convert, stage_of
from spv_lsp.targets.needs import Demand, Need, capability
from spv_lsp.targets.target import Target, module_of, requires_of, target_of
from spv_lsp.targets.verdicts import circumstances, held_against, is_error
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.spelling import counted

_log = logging.getLogger(__name__)
_USES_SHOWN = 3

Finding = tuple[Statement, Problem]


class TargetCheck:
    """Keeps the problems of each holder of targets, and of each module, until its ops or a target around it change."""

    def __init__(self, usage: Usage, default: Target | None) -> None:
        self.usage, self.default = usage, default
        self._of_targets: dict[Statement | None, list[Finding]] = {}
        self._of_modules: dict[Statement | None, list[Finding]] = {}
        self._module_of: dict[Statement | None, Statement] = {}
        self.holders: dict[Statement, dict[Statement | None, None]] = {}  # in each spirv.module, itself included

    def update(self, relinked_holders: list[Statement]) -> None:
        stale, self.usage.changed = self.usage.changed, set()
        for outer in relinked_holders:
            stale.add(outer)
            stale.update(inner.holder for region in outer.regions for inner in region.descendants(into_isolated=True))
        modules: set[Statement] = set()
        for holder in stale:
            modules.update(self._refile(holder))
            _keep(self._of_targets, holder, self._against_target(holder))
        for module in modules:
            _keep(self._of_modules, module, self._against_requires(module))

    def problems(self) -> Iterator[Finding]:
        return chain.from_iterable(chain(self._of_targets.values(), self._of_modules.values()))

    def groups_in(self, module: Statement) -> list[Group]:
        return [group for holder in self.holders.get(module, ()) for group in self.usage.groups[holder].values()]

    def _refile(self, holder: Statement | None) -> Iterator[Statement]:
        """Yields the module that a holder was in, and the one that it is in."""
        if old := self._module_of.pop(holder, None):
            del self.holders[old][holder]
            if not self.holders[old]:
                del self.holders[old]
            yield old
        if holder in self.usage.groups and (new := module_of(holder)):
            self._module_of[holder] = new
            self.holders.setdefault(new, {})[holder] = None
            yield new

    def _against_target(self, holder: Statement | None) -> Iterator[Finding]:
        groups = _clear(self.usage.groups.get(holder, {}).values())
        target = target_of(holder, self.default) if groups else None
        if target is None:
            return
        facts, stage = circumstances(holder, target, target), stage_of(holder, target)

        def demands(form: Form) -> Iterable[Demand]:
            lowering = lowering_of(form, target) if must_convert(form, stage) else None
            return lowering.demands if lowering else held_against(form, target, facts)

        yield from _judge(groups, target, demands)
        yield from _obstacles([group for group in groups if must_convert(sample(group), stage)], target)

    def _against_requires(self, module: Statement) -> Iterator[Finding]:
        everything = self.groups_in(module)
        requires = requires_of(module) if everything else None
        if requires is None:
            return
        groups, target = _clear(everything), target_of(module, self.default)
        facts = circumstances(module, target, requires)
        yield from _judge(groups, requires, lambda form: held_against(form, requires, facts))
        if target:
            found = (problem for _, problem in self._of_targets.get(module, ()))
            reported = {problem.need for problem in found if isinstance(problem, Shortfall)}
            yield from ((module, problem) for problem in excesses(requires, target, reported))
        if len(groups) == len(everything):
            needs = {demand.need for group in groups for demand in demands_of(sample(group))}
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


def sample(group: Group) -> Form:
    return next(iter(group.members)).form


def has_entry_point(groups: Iterable[Group]) -> bool:
    return any(ENTRY_POINT in group.needs for group in groups)


def _clear(groups: Iterable[Group]) -> list[Group]:
    return [group for group in groups if UNCLEAR not in group.needs]


def first_uses(groups: list[Group], count: int) -> tuple[list[Statement], int]:
    """The earliest statements of some groups, and how many more there are."""
    shown = sorted((op for group in groups for op in group.earliest(count)), key=order)[:count]
    return shown, sum(len(group.members) for group in groups) - len(shown)


def _shown(groups: list[Group]) -> Iterator[tuple[Statement, str]]:
    """The statements to blame, each with the ending of its message."""
    shown, more = first_uses(groups, _USES_SHOWN)
    for op in shown:
        yield op, f" (and {counted(more, 'more use')})" if more and op is shown[-1] else ""


def _judge(groups: list[Group], limit: Target, demands: Callable[[Form], Iterable[Demand]]) -> Iterator[Finding]:
    lacking: dict[tuple[Need, bool], list[Group]] = {}
    for group in groups:
        for key in _unmet(demands(sample(group)), limit):
            lacking.setdefault(key, []).append(group)
    for key, users in lacking.items():
        need, is_fatal = key
        if not is_fatal and (need, True) in lacking:
            continue
        for op, ending in _shown(users):
            asked = list(demands(op.form))
            demand = _unmet(asked, limit)[key]
            severity = Severity.ERROR if is_fatal else Severity.WARNING
            problem = shortfall(need, limit, demand.subject, demand.span, severity, ending)
            yield op, replace(problem, related_needs=tuple(one.need for one in asked if not limit.meets(one.need)))


def _unmet(demands: Iterable[Demand], limit: Target) -> dict[tuple[Need, bool], Demand]:
    """What a limit lacks for one op, by need and by whether that is an error, without saying a thing twice."""
    found: dict[tuple[Need, bool], Demand] = {}
    for demand in demands:
        if not limit.meets(demand.need):
            found.setdefault((demand.need, is_error(demand, limit)), demand)
    if len(found) < 2:
        return found

    def is_covered(need: Need, is_fatal: bool) -> bool:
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


def _obstacles(groups: list[Group], target: Target) -> Iterator[Finding]:
    blocked: dict[str, list[Group]] = {}
    for group in groups:
        lowering = lowering_of(sample(group), target)
        if lowering and lowering.obstacle:
            blocked.setdefault(lowering.obstacle, []).append(group)
    for obstacle, users in blocked.items():
        for op, ending in _shown(users):
            lowering = lowering_of(op.form, target)
            yield op, Problem(NOT_CONVERTIBLE, obstacle + ending, lowering.span if lowering else None)
