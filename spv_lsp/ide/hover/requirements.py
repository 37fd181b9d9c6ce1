"""What one op requires, and whether its target and its module's `requires` meet that."""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.ir.nodes import Statement
from spv_lsp.lowering.conversion import lowering_of
from spv_lsp.lowering.route import Place, route_of
from spv_lsp.requirements.judging import circumstances, held_against
from spv_lsp.requirements.of_ops import requirement_uses_of
from spv_lsp.targets.requirement import Requirement, RequirementUse
from spv_lsp.targets.target import Target, requires_of, target_of, target_scope_of


class ChecklistItem(NamedTuple):
    """Whether each target meets a requirement. None: there is no such target, or it is not held to this."""

    use: RequirementUse
    target_meets: bool | None
    requires_meets: bool | None


def checklist_of(statement: Statement, default_target: Target | None) -> list[ChecklistItem]:
    """Each need of this use of an op, once: MLIR's, the specification's and the lowering's."""
    parsed, target_scope = statement.parsed, target_scope_of(statement)
    target, requires = target_of(target_scope, default_target), requires_of(target_scope)
    route = route_of(target_scope, target)
    lowering = (target and route.lowering(parsed, target)) or lowering_of(parsed, target)
    if lowering:
        judge = target if route.place is not Place.HOST else None
        return [ChecklistItem(use, judge.meets(use.requirement) if judge else None, None) for use in lowering.uses]
    facts = circumstances(target_scope, target, requires)
    of_requires = list(held_against(parsed, requires, facts)) if requires else []
    of_target = list(held_against(parsed, target, circumstances(target_scope, target, target))) if target else []
    first: dict[Requirement, RequirementUse] = {}
    lacked = [use for use in of_requires if requires and not requires.meets(use.requirement)]
    for use in (*(one for one in requirement_uses_of(parsed) if facts.issuperset(one.given)), *of_target, *lacked):
        first.setdefault(use.requirement, use)
    return [
        ChecklistItem(use, _meets(target, of_target, requirement), _meets(requires, of_requires, requirement))
        for requirement, use in first.items()
    ]


def _meets(target: Target | None, held: list[RequirementUse], requirement: Requirement) -> bool | None:
    return target.meets(requirement) if target and any(use.requirement == requirement for use in held) else None
