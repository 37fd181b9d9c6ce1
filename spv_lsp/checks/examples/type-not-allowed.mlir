// Bad:
spirv.func @twice(%x: f32) -> f32 "None" {
  %sum = spirv.IAdd %x, %x : f32
  spirv.ReturnValue %sum : f32
}

// -----

// Good:
spirv.func @twice(%x: f32) -> f32 "None" {
  %sum = spirv.FAdd %x, %x : f32
  spirv.ReturnValue %sum : f32
}
