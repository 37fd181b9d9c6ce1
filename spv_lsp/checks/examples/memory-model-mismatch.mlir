// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader, Linkage, VulkanMemoryModel], []> {
}

// -----

// Good:
spirv.module Logical Vulkan requires #spirv.vce<v1.5, [Shader, Linkage, VulkanMemoryModel], []> {
}
