// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Int64], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int64], []>,
    api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi64>, Input>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 64, 1, 1
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Int64], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int64], []>,
    api=Vulkan, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 64, 1, 1
}
