// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @sum : !spirv.ptr<f32, Workgroup>
  spirv.func @main() "None" {
    %p = spirv.mlir.addressof @sum : !spirv.ptr<f32, Workgroup>
    %x = spirv.Load "Workgroup" %p : f32
    spirv.Return
  }
  spirv.EntryPoint "Fragment" @main
  spirv.ExecutionMode @main "OriginUpperLeft"
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @sum : !spirv.ptr<f32, Private>
  spirv.func @main() "None" {
    %p = spirv.mlir.addressof @sum : !spirv.ptr<f32, Private>
    %x = spirv.Load "Private" %p : f32
    spirv.Return
  }
  spirv.EntryPoint "Fragment" @main
  spirv.ExecutionMode @main "OriginUpperLeft"
}
