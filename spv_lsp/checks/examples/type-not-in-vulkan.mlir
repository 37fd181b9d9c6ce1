// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @tile : !spirv.ptr<!spirv.rtarray<f32>, Workgroup>
  spirv.func @main() "None" {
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
  spirv.GlobalVariable @tile : !spirv.ptr<!spirv.array<64 x f32>, Workgroup>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
