// The softmax of the numbers in each subgroup. The target lacks a capability.
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], []>, api=Vulkan, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%scores: memref<64xf32>, %shares: memref<64xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
      %id = gpu.thread_id x
      %score = memref.load %scores[%id] : memref<64xf32>
      %weight = math.exp %score : f32
      %total = gpu.subgroup_reduce add %weight : (f32) -> f32
      %share = arith.divf %weight, %total : f32
      memref.store %share, %shares[%id] : memref<64xf32>
      gpu.return
    }
  }
}
