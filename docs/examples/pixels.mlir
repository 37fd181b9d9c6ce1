// Turns bytes into floats, for a device that has no 8-bit types.
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], []>, api=Vulkan, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%pixels: memref<64xi8>, %levels: memref<64xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
      %id = gpu.thread_id x
      %pixel = memref.load %pixels[%id] : memref<64xi8>
      %level = arith.uitofp %pixel : i8 to f32
      memref.store %level, %levels[%id] : memref<64xf32>
      gpu.return
    }
  }
}
