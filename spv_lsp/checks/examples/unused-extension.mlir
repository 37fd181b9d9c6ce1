// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], [SPV_KHR_8bit_storage]> {
  spirv.GlobalVariable @scale : !spirv.ptr<f32, Private>
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.GlobalVariable @scale : !spirv.ptr<f32, Private>
}
