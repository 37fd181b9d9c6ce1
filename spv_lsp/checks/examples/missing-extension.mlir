// Bad:
spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @data bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
}

// -----

// Good:
spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @data bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
}
