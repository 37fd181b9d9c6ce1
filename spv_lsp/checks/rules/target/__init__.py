"""What a target offers: its limits, and its triple as written."""

from spv_lsp.checks.api.rule import Rule
from spv_lsp.checks.rules.target import limits, triples

RULES: list[Rule] = [
    triples.missing_extension_of_triple,
    triples.memory_model_mismatch,
    limits.resource_limit_of_abi,
    limits.resource_limit_of_mode,
]
