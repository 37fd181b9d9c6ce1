"""SPIR-V's rules on a module as a whole: entry points, their stages, calls and control flow."""

from spv_lsp.checks.api.rule import Rule
from spv_lsp.checks.rules.spirv.structure import control_flow, entry_points, interfaces

RULES: list[Rule] = [
    entry_points.execution_mode_operands,
    entry_points.entry_point_signature,
    entry_points.misplaced_execution_mode,
    interfaces.missing_interface_variable,
    control_flow.unstructured_branch,
]
