// Bad:
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @v : !spirv.ptr<!spirv.array<0 x f32>, Private>
}

// -----

// Good:
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @v : !spirv.ptr<!spirv.array<8 x f32>, Private>
}
