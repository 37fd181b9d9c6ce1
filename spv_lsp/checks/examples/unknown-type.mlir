// Bad:
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @v : !spirv.pointer<f32, Private>
}

// -----

// Good:
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @v : !spirv.ptr<f32, Private>
}
