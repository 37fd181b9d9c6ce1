// Bad:
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @v bind(, 1) : !spirv.ptr<!spirv.struct<(f32 [0])>, Uniform>
}

// -----

// Good:
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @v bind(0, 1) : !spirv.ptr<!spirv.struct<(f32 [0])>, Uniform>
}
