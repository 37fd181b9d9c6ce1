// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Int64], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int64], []>,
    api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.func @main() "None" {
    %mask = spirv.Constant 5 : i64
    %count = spirv.BitCount %mask : i64
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.func @main() "None" {
    %mask = spirv.Constant 5 : i32
    %count = spirv.BitCount %mask : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
