#triple = #spirv.vce<v1.0, [Shader, Float64], [SPV_KHR_storage_buffer_storage_class]>
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#triple, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @scale(%in: memref<4xf64>, %factor: f64, %out: memref<?xf64>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %i = gpu.thread_id x
      %x = memref.load %in[%i] : memref<4xf64>
      %y = arith.mulf %x, %factor : f64
      memref.store %y, %out[%i] : memref<?xf64>
      gpu.return
    }
  }
}
