// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @transform {location = 0 : i32} : !spirv.ptr<!spirv.matrix<4 x vector<4xf32>>, Input>
  spirv.GlobalVariable @colour {location = 1 : i32} : !spirv.ptr<vector<4xf32>, Input>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main, @transform, @colour
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @transform {location = 0 : i32} : !spirv.ptr<!spirv.matrix<4 x vector<4xf32>>, Input>
  spirv.GlobalVariable @colour {location = 4 : i32} : !spirv.ptr<vector<4xf32>, Input>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main, @transform, @colour
}
