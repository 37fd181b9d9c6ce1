"""What upstream verifies by hand of gpu, arith and the other source dialects, in code that is bound for SPIR-V.

Every op that has a conversion is covered. What TableGen declares of them is checked along with SPIR-V's own ops.
"""

from spv_lsp.checks.api import Rule
from spv_lsp.checks.rules.mlir.sources import control_flow, launches, memrefs, scalars, subgroups, vector_parts, vectors

RULES: list[Rule] = [
    scalars.invalid_constant_of_arith,
    scalars.invalid_constant_of_complex,
    scalars.invalid_cast_of_width,
    scalars.invalid_cast_of_index,
    scalars.shape_mismatch_of_select,
    scalars.shape_mismatch_of_carry,
    memrefs.invalid_index_count,
    memrefs.operand_count_of_allocation,
    memrefs.invalid_attribute_of_assumed_alignment,
    memrefs.invalid_cast_of_memref,
    memrefs.invalid_cast_of_memory_space,
    memrefs.invalid_cast_of_view,
    memrefs.type_not_allowed_as_strided_memory,
    memrefs.inconsistent_types_of_vector_access,
    scalars.type_not_allowed_for_kind,
    vectors.shape_mismatch_of_broadcast,
    vectors.invalid_cast_of_vector_bits,
    vectors.invalid_cast_of_shape,
    vectors.invalid_index_of_vector_shuffle,
    vectors.invalid_index_of_permutation,
    vectors.type_not_allowed_by_shape,
    vectors.invalid_index_of_mask,
    vector_parts.invalid_index_of_position,
    vector_parts.invalid_index_of_element,
    vector_parts.invalid_index_of_extracted_slice,
    vector_parts.invalid_index_of_inserted_slice,
    subgroups.invalid_cluster_size_of_reduction,
    subgroups.invalid_attribute_of_rotation,
    subgroups.operand_count_of_broadcast,
    subgroups.type_not_allowed_as_mma_operand,
    subgroups.invalid_region_of_all_reduce,
    control_flow.return_mismatch_of_kernel,
    control_flow.return_mismatch_of_yield,
    control_flow.argument_mismatch_of_while,
    control_flow.argument_mismatch_of_source_call,
    launches.argument_mismatch_of_launch,
]
