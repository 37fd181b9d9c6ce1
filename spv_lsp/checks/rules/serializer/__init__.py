"""What `mlir-translate --serialize-spirv` refuses or writes wrongly, though the verifier accepts it."""

from spv_lsp.checks.api import Rule
from spv_lsp.checks.rules.serializer import blocks, built_ins, constants, decorations, operands, symbols, types

RULES: list[Rule] = [
    decorations.unknown_decoration,
    decorations.unwritable_decoration_of_argument,
    decorations.unwritable_decoration_of_struct,
    built_ins.unknown_built_in,
    symbols.dangling_symbol,
    symbols.dangling_symbol_of_graph,
    symbols.late_declaration,
    symbols.late_declaration_for_function,
    types.unwritable_type,
    types.unwritable_type_of_block_argument,
    types.unwritable_type_of_link,
    types.unwritable_type_when_unsigned,
    types.unwritable_type_in_two_buffers,
    constants.unwritable_constant,
    constants.unwritable_constant_of_two_types,
    constants.unwritable_constant_with_sign,
    operands.unwritable_op_with_keyword,
    operands.unwritable_op_as_switch,
    operands.unwritable_op_in_spec_constant,
    operands.unwritable_op_as_inner_module,
    operands.unwritable_op_for_capability,
    blocks.unwritable_block_argument,
    blocks.unwritable_block_argument_of_image,
]
