// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @material {flat, location = 0 : i32} : !spirv.ptr<i32, Input>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main, @material
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @material {location = 0 : i32} : !spirv.ptr<i32, Input>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main, @material
}
