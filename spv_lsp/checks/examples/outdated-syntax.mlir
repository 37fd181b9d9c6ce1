// Bad:
spirv.module Logical GLSL450 {
  spv.SpecConstant @size = 8 : i32
}

// -----

// Good:
spirv.module Logical GLSL450 {
  spirv.SpecConstant @size = 8 : i32
}
