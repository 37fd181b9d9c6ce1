"""SPIR-V's rules on a module as a whole: entry points, their stages, calls and control flow."""

from spv_lsp.checks.api import Rule
from spv_lsp.checks.rules.spirv.structure import control_flow, entry_points, execution_modes, interfaces, stages

RULES: list[Rule] = [
    execution_modes.execution_mode_operands,
    execution_modes.misplaced_execution_mode,
    entry_points.entry_point_signature,
    entry_points.called_entry_point,
    entry_points.invalid_linkage,
    entry_points.invalid_linkage_of_variable,
    interfaces.missing_interface_variable,
    stages.op_not_in_stage,
    stages.op_not_in_stage_for_derivatives,
    stages.op_not_in_stage_for_subpass,
    stages.op_not_in_stage_as_barrier,
    stages.storage_class_not_in_stage,
    stages.storage_class_not_in_stage_for_store,
    stages.storage_class_not_in_stage_for_load,
    stages.mesh_output_count,
    control_flow.unstructured_branch,
    control_flow.unstructured_branch_from_continue_block,
    control_flow.invalid_branch,
    control_flow.invalid_branch_of_switch,
    control_flow.invalid_branch_of_loop,
]
