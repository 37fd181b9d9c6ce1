"""What a target, a triple or a device lacks: a capability, an extension, a version, a feature or room."""

from spv_lsp.checks.api import Rule
from spv_lsp.checks.rules.target import devices, limits, memory, requirements, subgroups, triples

RULES: list[Rule] = [
    requirements.missing_capability,
    requirements.resource_limit_of_matrix_shape,
    devices.missing_capability_of_device,
    requirements.missing_capability_in_requires,
    triples.missing_capability_for_requires,
    triples.unused_capability,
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
