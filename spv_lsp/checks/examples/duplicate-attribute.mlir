// Bad:
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @v {location = 0 : i32, location = 1 : i32} : !spirv.ptr<f32, Input>
}

// -----

// Good:
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @v {location = 1 : i32} : !spirv.ptr<f32, Input>
}
