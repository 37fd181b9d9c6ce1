// Bad:
module attributes {
  gpu.container_module,
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>
} {
  gpu.module @kernels {
    gpu.func @main(%x: f32) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
      %power = math.exp2 %x : f32
      gpu.return
    }
  }
}

// -----

// Good:
module attributes {
  gpu.container_module,
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>
} {
  gpu.module @kernels {
    gpu.func @main(%x: f32) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
      %two = arith.constant 2.0 : f32
      %power = math.powf %two, %x : f32
      gpu.return
    }
  }
}
