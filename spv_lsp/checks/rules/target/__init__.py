"""What a target, a triple or a device lacks: a capability, an extension, a version, a feature or room."""

from spv_lsp.checks.api import Rule
from spv_lsp.checks.rules.target import (
    descriptors,
    devices,
    features,
    graphics,
    limits,
    matrices,
    memory,
    requirements,
    triples,
)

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
    limits.resource_limit_of_known_block,
    limits.resource_limit_of_mode,
    limits.resource_limit_of_descriptor_set,
    memory.resource_limit_of_shared_memory,
    memory.resource_limit_of_push_constants,
    descriptors.resource_limit_of_descriptors,
    graphics.resource_limit_of_graphics_stage,
    graphics.resource_limit_of_zero,
    graphics.resource_limit_of_mesh_tasks,
    matrices.resource_limit_of_partial_subgroups,
    matrices.resource_limit_of_matrix_stride,
    features.missing_feature_of_stage,
    features.missing_feature_of_broadcast,
    features.missing_feature_of_entry_point,
    features.missing_capability_of_descriptor_array,
]
