"""What a target offers: its limits, and its triple as written."""

from spv_lsp.checks.api import Rule
from spv_lsp.checks.rules.target import limits, memory, subgroups, triples

RULES: list[Rule] = [
    triples.missing_extension_of_triple,
    triples.memory_model_mismatch,
    limits.resource_limit_of_abi,
    limits.resource_limit_of_mode,
    limits.resource_limit_of_descriptor_set,
    memory.resource_limit_of_shared_memory,
    memory.resource_limit_of_shared_memory_by_abi,
    memory.resource_limit_of_push_constants,
    subgroups.missing_feature_of_subgroup_stage,
]
