"""Run the target rules, once for each target scope and each module, and again when its ops or its targets change."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

from spv_lsp.checks.api.problem import Finding
from spv_lsp.checks.api.target_scope import TargetScope
from spv_lsp.checks.engine.choice import target_rules
from spv_lsp.checks.engine.running import crashed, hold_to_declaration
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.requirements.devices import DeviceSet
from spv_lsp.requirements.groups import RequirementGroup, RequirementGroups, sample
from spv_lsp.requirements.of_ops import UNCLEAR
from spv_lsp.targets.target import Target, module_of

_Findings = dict[Statement | None, list[Finding]]
_MOST_SAMPLES = 2000


class TargetScopes:
    """Keeps the problems of each target scope, and of each module, until its ops or a target around it change."""

    def __init__(self, usage: RequirementGroups, default: Target | None, devices: DeviceSet) -> None:
        self.usage, self.default, self.devices = usage, default, devices
        self._of_targets: _Findings = {}
        self._of_modules: _Findings = {}
        self._samples: dict[frozenset[object], ParsedOp] = {}
        self._module_of: dict[Statement | None, Statement] = {}
        self.target_scopes: dict[Statement, dict[Statement | None, None]] = {}  # in each spirv.module, itself included

    def update(self, relinked_scopes: list[Statement]) -> None:
        stale = self.usage.take_changed()
        for outer in relinked_scopes:
            stale.add(outer)
            stale.update(
                inner.target_scope for region in outer.regions for inner in region.descendants(into_isolated=True)
            )
        modules: set[Statement] = set()
        for target_scope in stale:
            modules.update(self._refile(target_scope))
            groups = self.usage.groups.get(target_scope, {}).values()
            self._check(target_scope, list(groups), whole_module=False)
        for module in modules:
            self._check(module, self.groups_in(module), whole_module=True)

    def finding_lists(self) -> Iterator[list[Finding]]:
        return chain(self._of_targets.values(), self._of_modules.values())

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

    def _check(self, op: Statement | None, groups: list[RequirementGroup], whole_module: bool) -> None:
        table = self._of_modules if whole_module else self._of_targets
        table.pop(op, None)
        understood = self._with_samples(group for group in groups if UNCLEAR not in group.requirements)
        earlier = self._of_targets.get(op, [])
        scope = TargetScope(op, understood, len(understood) == len(groups), self.default, self.devices, earlier)
        findings: list[Finding] = []
        for group in groups:
            group.was_asked = False
        for rule in target_rules(whole_module) if (groups if whole_module else understood) else ():
            try:
                given = list(rule.check(scope))
                if given:
                    hold_to_declaration(rule, (problem for _, problem in given))
            except Exception as error:  # a crash in one rule must not silence the others
                place = op or groups[0].earliest(1)[0]
                given = [(place, problem) for problem in crashed(rule.name, error, place)]
            findings += given
        for group in groups:
            group.is_blamed |= group.was_asked
        if findings:
            table[op] = findings

    def _with_samples(self, groups: Iterable[RequirementGroup]) -> dict[RequirementGroup, ParsedOp]:
        """One op stands for all with its requirements, in every module, so that they are worked out once."""
        if len(self._samples) > _MOST_SAMPLES:
            self._samples.clear()
        samples = self._samples
        return {
            group: samples.get(group.requirements) or samples.setdefault(group.requirements, sample(group))
            for group in groups
        }
