// Bad:
spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, GroupNonUniform], []>, #spirv.resource_limits<>>
} {
  spirv.func @f() "None" {
    %first = spirv.GroupNonUniformElect <Subgroup> : i1
    spirv.Return
  }
}

// -----

// Good:
spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniform], []>, #spirv.resource_limits<>>
} {
  spirv.func @f() "None" {
    %first = spirv.GroupNonUniformElect <Subgroup> : i1
    spirv.Return
  }
}
