// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], [VK_KHR_storage_buffer_storage_class]> {
  spirv.GlobalVariable @v : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class]> {
  spirv.GlobalVariable @v : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
}
