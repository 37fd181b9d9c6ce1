// Bad:
module attributes {
  gpu.container_module,
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>
} {
  gpu.module @kernels {
    gpu.func @main(%size: i32, %tile: i32) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
      %tiles = arith.ceildivui %size, %tile : i32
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
    gpu.func @main(%size: i32, %tile: i32) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
      %one = arith.constant 1 : i32
      %slack = arith.subi %tile, %one : i32
      %padded = arith.addi %size, %slack : i32
      %tiles = arith.divui %padded, %tile : i32
      gpu.return
    }
  }
}
