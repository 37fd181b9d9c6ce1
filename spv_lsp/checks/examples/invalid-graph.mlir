// Bad:
spirv.module Logical Vulkan requires #spirv.vce<v1.5, [Shader, VulkanMemoryModel, TensorsARM, GraphARM], [SPV_ARM_tensors, SPV_ARM_graph]> {
  spirv.GlobalVariable @in bind(0, 0) : !spirv.ptr<!spirv.arm.tensor<4xi32>, UniformConstant>
  spirv.GlobalVariable @out bind(0, 1) : !spirv.ptr<!spirv.arm.tensor<4xi32>, UniformConstant>
  spirv.ARM.GraphEntryPoint @copy, @in
  spirv.ARM.Graph @copy(%x: !spirv.arm.tensor<4xi32>) -> !spirv.arm.tensor<4xi32> attributes {entry_point = true} {
    spirv.ARM.GraphOutputs %x : !spirv.arm.tensor<4xi32>
  }
}

// -----

// Good:
spirv.module Logical Vulkan requires #spirv.vce<v1.5, [Shader, VulkanMemoryModel, TensorsARM, GraphARM], [SPV_ARM_tensors, SPV_ARM_graph]> {
  spirv.GlobalVariable @in bind(0, 0) : !spirv.ptr<!spirv.arm.tensor<4xi32>, UniformConstant>
  spirv.GlobalVariable @out bind(0, 1) : !spirv.ptr<!spirv.arm.tensor<4xi32>, UniformConstant>
  spirv.ARM.GraphEntryPoint @copy, @in, @out
  spirv.ARM.Graph @copy(%x: !spirv.arm.tensor<4xi32>) -> !spirv.arm.tensor<4xi32> attributes {entry_point = true} {
    spirv.ARM.GraphOutputs %x : !spirv.arm.tensor<4xi32>
  }
}
