"""What the conversions to SPIR-V refuse."""

from spv_lsp.checks.api.rule import Rule
from spv_lsp.checks.rules.lowering import subgroups

RULES: list[Rule] = [
    subgroups.not_convertible_shuffle,
    subgroups.not_convertible_rotation,
]
