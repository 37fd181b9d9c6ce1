"""What OpenCL asks of a module, beyond the rules of SPIR-V."""

from spv_lsp.checks.api.rule import Rule

RULES: list[Rule] = []
