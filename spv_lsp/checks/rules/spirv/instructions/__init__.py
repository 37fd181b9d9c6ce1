"""SPIR-V's rules on single instructions, and on their types and decorations."""

from spv_lsp.checks.api.rule import Rule
from spv_lsp.checks.rules.spirv.instructions import memory

RULES: list[Rule] = [
    memory.read_only_storage,
    memory.read_only_storage_in_uniform,
    memory.bool_in_interface,
    memory.missing_layout,
]
