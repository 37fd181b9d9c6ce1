// Bad:
gpu.module @kernels {
  gpu.func @clear(%flags: memref<32xi32>) kernel
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
    %i = gpu.thread_id x
    %zero = arith.constant 0 : i32
    memref.store %zero, %flags[%i] : memref<32xi32>
    gpu.return
  }
}

// -----

// Good:
gpu.module @kernels attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, api=Vulkan, #spirv.resource_limits<>>
} {
  gpu.func @clear(%flags: memref<32xi32>) kernel
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
    %i = gpu.thread_id x
    %zero = arith.constant 0 : i32
    memref.store %zero, %flags[%i] : memref<32xi32>
    gpu.return
  }
}
