// Bad:
module attributes {gpu.container_module,
    spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, api=Vulkan, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%data: memref<64xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
      %id = gpu.thread_id x
      %zero = arith.constant 0.0 : f32
      memref.store %zero, %data[%id] : memref<64xf32>
      gpu.return
    }
  }
  func.func @host(%data: memref<64xf32>) {
    %one = arith.constant 1 : index
    %threads = arith.constant 32 : index
    gpu.launch_func @kernels::@main blocks in (%one, %one, %one) threads in (%threads, %one, %one)
        args(%data : memref<64xf32>)
    return
  }
}

// -----

// Good:
module attributes {gpu.container_module,
    spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, api=Vulkan, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%data: memref<64xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
      %id = gpu.thread_id x
      %zero = arith.constant 0.0 : f32
      memref.store %zero, %data[%id] : memref<64xf32>
      gpu.return
    }
  }
  func.func @host(%data: memref<64xf32>) {
    %one = arith.constant 1 : index
    %threads = arith.constant 64 : index
    gpu.launch_func @kernels::@main blocks in (%one, %one, %one) threads in (%threads, %one, %one)
        args(%data : memref<64xf32>)
    return
  }
}
