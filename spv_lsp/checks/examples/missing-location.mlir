// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @colour : !spirv.ptr<vector<4xf32>, Output>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main, @colour
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @colour {location = 0 : i32} : !spirv.ptr<vector<4xf32>, Output>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main, @colour
}
