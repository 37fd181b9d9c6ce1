"""What Vulkan asks of a module, beyond the rules of SPIR-V."""

from spv_lsp.checks.api.rule import Rule
from spv_lsp.checks.rules.vulkan import built_ins, capabilities, images, layout, resources, storage_classes

RULES: list[Rule] = [
    built_ins.built_in_type,
    resources.unbound_resource,
    resources.resource_type,
    layout.invalid_layout,
    layout.layout_not_allowed,
    storage_classes.storage_class_not_in_vulkan,
    capabilities.capability_not_in_vulkan,
    capabilities.capability_not_in_vulkan_for_op,
    images.image_not_in_vulkan,
    images.image_not_in_vulkan_for_access,
    images.image_not_in_vulkan_for_store,
]
