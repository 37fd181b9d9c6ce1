// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.4, [Shader], []>,
    api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @settings : !spirv.ptr<!spirv.struct<(f32 [0])>, PushConstant>
  spirv.GlobalVariable @count : !spirv.ptr<!spirv.struct<(i32 [0])>, PushConstant>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @settings, @count
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.4, [Shader], []>,
    api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @settings : !spirv.ptr<!spirv.struct<(f32 [0], i32 [4])>, PushConstant>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @settings
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
