// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @written {location = 0 : i32} : !spirv.ptr<vector<4xf32>, Output>
  spirv.GlobalVariable @read {location = 1 : i32} : !spirv.ptr<vector<4xf32>, Input>
  spirv.func @vertex() "None" {
    spirv.Return
  }
  spirv.func @fragment() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @vertex, @written
  spirv.EntryPoint "Fragment" @fragment, @read
  spirv.ExecutionMode @fragment "OriginUpperLeft"
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @written {location = 0 : i32} : !spirv.ptr<vector<4xf32>, Output>
  spirv.GlobalVariable @read {location = 0 : i32} : !spirv.ptr<vector<4xf32>, Input>
  spirv.func @vertex() "None" {
    spirv.Return
  }
  spirv.func @fragment() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @vertex, @written
  spirv.EntryPoint "Fragment" @fragment, @read
  spirv.ExecutionMode @fragment "OriginUpperLeft"
}
