// Bad:
spirv.func @identity(%x: f32) -> f32 "None" {
  spirv.Return
}

// -----

// Good:
spirv.func @identity(%x: f32) -> f32 "None" {
  spirv.ReturnValue %x : f32
}
