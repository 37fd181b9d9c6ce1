"""What the conversions to SPIR-V refuse, and what they turn into SPIR-V that is refused later."""

from spv_lsp.checks.api import Rule
from spv_lsp.checks.rules.lowering import arguments, casts, kernels, limits, operands, refusals, results, rounding

RULES: list[Rule] = [
    refusals.not_convertible,
    operands.not_convertible_shuffle,
    operands.not_convertible_rotation,
    operands.not_convertible_position,
    operands.not_convertible_index,
    kernels.not_convertible_attribution,
    kernels.not_convertible_bindings,
    kernels.needs_earlier_pass_for_abi,
    kernels.needs_earlier_pass_for_helper,
    casts.needs_earlier_pass_for_cast,
    kernels.invalid_after_lowering_without_size,
    arguments.invalid_after_lowering_argument,
    results.invalid_after_lowering,
    results.invalid_after_lowering_scalable,
    rounding.invalid_after_lowering_rounding,
    limits.resource_limit_of_allocations,
]
