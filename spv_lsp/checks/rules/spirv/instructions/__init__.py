"""SPIR-V's rules on single instructions, and on their types and decorations."""

from spv_lsp.checks.api.rule import Rule
from spv_lsp.checks.rules.spirv.instructions import layout, memory

RULES: list[Rule] = [
    memory.read_only_storage,
    memory.read_only_storage_in_uniform,
    memory.bool_in_interface,
    layout.missing_layout,
    layout.nested_block,
    layout.nested_block_by_access_chain,
    layout.nested_block_of_another_variable,
]
