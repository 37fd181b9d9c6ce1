// Bad:
module attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, Nvidia, #spirv.resource_limits<>>
} {
}

// -----

// Good:
module attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, NVIDIA, #spirv.resource_limits<>>
} {
}
