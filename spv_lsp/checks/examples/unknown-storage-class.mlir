// Bad:
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @v : !spirv.ptr<f32, WorkGroup>
}

// -----

// Good:
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @v : !spirv.ptr<f32, Workgroup>
}
