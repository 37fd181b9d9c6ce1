// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @index built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.func @main() "None" {
    %index = spirv.mlir.addressof @index : !spirv.ptr<i32, Input>
    %value = spirv.Load "Input" %index : i32
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main, @index
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @index built_in("VertexIndex") : !spirv.ptr<i32, Input>
  spirv.func @main() "None" {
    %index = spirv.mlir.addressof @index : !spirv.ptr<i32, Input>
    %value = spirv.Load "Input" %index : i32
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main, @index
}
