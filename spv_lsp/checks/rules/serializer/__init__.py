"""What `mlir-translate --serialize-spirv` refuses, though the verifier accepts it."""

from spv_lsp.checks.api.rule import Rule
from spv_lsp.checks.rules.serializer import built_ins, decorations, symbols

RULES: list[Rule] = [
    decorations.unknown_decoration,
    built_ins.unknown_built_in,
    symbols.dangling_symbol,
]
