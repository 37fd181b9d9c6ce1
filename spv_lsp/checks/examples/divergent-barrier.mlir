// Bad:
module attributes {gpu.container_module,
    spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, api=Vulkan, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%data: memref<64xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
      %id = gpu.thread_id x
      %half = arith.constant 32 : index
      %is_low = arith.cmpi ult, %id, %half : index
      %zero = arith.constant 0.0 : f32
      scf.if %is_low {
        memref.store %zero, %data[%id] : memref<64xf32>
        gpu.barrier
      }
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
      %half = arith.constant 32 : index
      %is_low = arith.cmpi ult, %id, %half : index
      %zero = arith.constant 0.0 : f32
      scf.if %is_low {
        memref.store %zero, %data[%id] : memref<64xf32>
      }
      gpu.barrier
      gpu.return
    }
  }
}
