"""What a target rule sees: all the ops under one target, grouped by what they require."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from spv_lsp.checks.api.problem import Finding
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.requirements.devices import DeviceSet
from spv_lsp.requirements.groups import RequirementGroup
from spv_lsp.targets.target import Target, targets_of


@dataclass(slots=True)
class TargetScope:
    op: Statement | None  # that can declare the target or the triple; None for the top of a file
    groups: Mapping[RequirementGroup, ParsedOp]  # each with an op that stands for all of its members
    is_understood: bool  # False if an op is in no group, since a fault hides what it requires
    default_target: Target | None
    devices: DeviceSet
    reported: Sequence[Finding]  # for a rule on a whole module: what the rules on the module's own scope have found
    targets: Sequence[Target] = field(init=False)

    def __post_init__(self) -> None:
        self.targets = targets_of(self.op, self.default_target)
