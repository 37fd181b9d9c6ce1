// Bad:
module attributes {gpu.container_module,
    spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, api=Vulkan, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%data: memref<64xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
      %id = gpu.thread_id x
      %last = arith.constant 64 : index
      %mirror = arith.subi %last, %id : index
      %zero = arith.constant 0.0 : f32
      memref.store %zero, %data[%mirror] : memref<64xf32>
      gpu.return
    }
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
      %last = arith.constant 63 : index
      %mirror = arith.subi %last, %id : index
      %zero = arith.constant 0.0 : f32
      memref.store %zero, %data[%mirror] : memref<64xf32>
      gpu.return
    }
  }
}
