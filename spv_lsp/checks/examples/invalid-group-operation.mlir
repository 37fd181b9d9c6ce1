// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic, GroupNonUniformPartitionedNV], [SPV_NV_shader_subgroup_partitioned]> {
  spirv.func @main() "None" {
    %x = spirv.Constant 1 : i32
    %sum = spirv.GroupNonUniformIAdd <Subgroup> <PartitionedReduceNV> %x : i32 -> i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic, GroupNonUniformPartitionedNV], [SPV_NV_shader_subgroup_partitioned]> {
  spirv.func @main() "None" {
    %x = spirv.Constant 1 : i32
    %sum = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %x : i32 -> i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
