// Reverses 64 numbers through workgroup memory. A barrier is missing between the store to %tile and the load from it.
!tile = memref<64xf32, #spirv.storage_class<Workgroup>>
module attributes {gpu.container_module,
    spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, api=Vulkan, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @reverse(%data: memref<64xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
      %id = gpu.thread_id x
      %last = arith.constant 63 : index
      %mirror = arith.subi %last, %id : index
      %tile = memref.alloc() : !tile
      %own = memref.load %data[%id] : memref<64xf32>
      memref.store %own, %tile[%id] : !tile
      %other = memref.load %tile[%mirror] : !tile
      memref.store %other, %data[%id] : memref<64xf32>
      gpu.return
    }
  }
}
