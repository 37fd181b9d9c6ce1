"""What the conversions to SPIR-V refuse, and what they turn into SPIR-V that is refused later."""

from spv_lsp.checks.api import Rule
from spv_lsp.checks.rules.lowering import (
    arguments,
    casts,
    deduced_triples,
    kernels,
    operands,
    pipelines,
    refusals,
    results,
    rounding,
    targets,
)

RULES: list[Rule] = [
    refusals.not_convertible,
    refusals.needs_earlier_pass_in_pipeline,
    operands.not_convertible_shuffle,
    operands.not_convertible_rotation,
    operands.not_convertible_position,
    operands.not_convertible_index,
    kernels.not_convertible_attribution,
    kernels.not_convertible_bindings,
    kernels.needs_earlier_pass_for_abi,
    kernels.needs_earlier_pass_for_launch,
    casts.needs_earlier_pass_for_cast,
    kernels.invalid_after_lowering_without_size,
    arguments.invalid_after_lowering_argument,
    results.invalid_after_lowering,
    results.invalid_after_lowering_scalable,
    rounding.invalid_after_lowering_rounding,
    refusals.needs_earlier_pass_without_pipeline,
    casts.needs_earlier_pass_for_split_conversion,
    targets.missing_target,
    targets.needs_earlier_pass_with_target,
    pipelines.incomplete_pipeline,
    pipelines.needs_earlier_pass_for_memory_spaces,
    deduced_triples.invalid_after_lowering_version,
    deduced_triples.invalid_after_lowering_built_in,
    deduced_triples.missing_capability_in_attached_target,
]
