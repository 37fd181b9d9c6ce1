// Bad:
module attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, AMD:GPU, #spirv.resource_limits<>>
} {
}

// -----

// Good:
module attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, AMD:DiscreteGPU, #spirv.resource_limits<>>
} {
}
