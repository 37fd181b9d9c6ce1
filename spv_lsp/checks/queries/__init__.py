"""Facts that several rules need. Rules share them here, and never import each other.

The common ones are imported from this package, and the others from their modules.
"""

from spv_lsp.checks.queries.conditions import FINISHED, OPENCL, SHADER, VULKAN, reached_from, under
from spv_lsp.checks.queries.declarations import (
    TYPE_SOURCES,
    block_of,
    keyword_span,
    once_for,
    own_parts,
    variable_name,
    variable_pointer,
)
from spv_lsp.checks.queries.decorations import decoration_key, decoration_span, has_decoration, lacks_decoration
from spv_lsp.checks.queries.stage_variables import (
    INPUT_AND_OUTPUT,
    built_ins_of,
    content_of,
    is_built_in,
    storage_class_of,
)
from spv_lsp.checks.queries.type_spans import span_of_member, span_of_type, span_of_word
from spv_lsp.checks.queries.types import (
    ATOMICS,
    RESOURCE_CLASSES,
    bits_of,
    components,
    contents,
    holding,
    image_in,
    is_physical,
    pointee,
    signless,
    storage_class_in,
    symbol_type,
    without_array,
)
from spv_lsp.semantics.module import built_in_of, function_named, module_body, pointer_of

__all__ = [
    "ATOMICS", "FINISHED", "INPUT_AND_OUTPUT", "OPENCL", "RESOURCE_CLASSES", "SHADER", "TYPE_SOURCES", "VULKAN",
    "bits_of", "block_of", "built_in_of", "built_ins_of", "components", "content_of", "contents", "decoration_key",
    "decoration_span", "function_named", "has_decoration", "holding", "image_in", "is_built_in", "is_physical",
    "keyword_span", "lacks_decoration", "module_body", "once_for", "own_parts", "pointee", "pointer_of", "reached_from",
    "signless", "span_of_member", "span_of_type", "span_of_word", "storage_class_in", "storage_class_of", "symbol_type",
    "under", "variable_name", "variable_pointer", "without_array",
]  # fmt: skip
