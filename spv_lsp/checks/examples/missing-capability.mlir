// Bad:
spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @total : !spirv.ptr<f64, Private>
}

// -----

// Good:
spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, Float64], []>, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @total : !spirv.ptr<f64, Private>
}
