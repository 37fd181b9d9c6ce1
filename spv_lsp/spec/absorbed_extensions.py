"""The extensions that later versions of SPIR-V have made a part of their core."""

from __future__ import annotations

from spv_lsp.dialect.model import Version

_ABSORBED: dict[Version, str] = {
    (1, 3): """KHR_16bit_storage KHR_device_group KHR_multiview KHR_shader_draw_parameters
        KHR_storage_buffer_storage_class KHR_variable_pointers""",
    (1, 4): "GOOGLE_decorate_string GOOGLE_hlsl_functionality1 KHR_float_controls KHR_no_integer_wrap_decoration",
    (1, 5): """EXT_descriptor_indexing EXT_physical_storage_buffer EXT_shader_viewport_index_layer KHR_8bit_storage
        KHR_physical_storage_buffer KHR_vulkan_memory_model""",
    (1, 6): "EXT_demote_to_helper_invocation KHR_integer_dot_product KHR_non_semantic_info KHR_terminate_invocation",
}
# The version from which MLIR takes a target to have an extension.
ABSORBED_IN = {f"SPV_{name}": version for version, names in _ABSORBED.items() for name in names.split()}
