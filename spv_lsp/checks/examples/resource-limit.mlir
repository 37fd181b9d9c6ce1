// Bad:
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    #spirv.resource_limits<max_compute_workgroup_invocations = 256>>} {
  spirv.module Logical GLSL450 {
    spirv.func @tile() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 32, 1]>} {
      spirv.Return
    }
  }
}

// -----

// Good:
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    #spirv.resource_limits<max_compute_workgroup_invocations = 256>>} {
  spirv.module Logical GLSL450 {
    spirv.func @tile() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 16, 1]>} {
      spirv.Return
    }
  }
}
