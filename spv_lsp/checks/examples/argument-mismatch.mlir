// Bad:
spirv.func @pass(%x: f32) -> f32 "None" {
  spirv.Branch ^end
^end(%y: f32):
  spirv.ReturnValue %y : f32
}

// -----

// Good:
spirv.func @pass(%x: f32) -> f32 "None" {
  spirv.Branch ^end(%x : f32)
^end(%y: f32):
  spirv.ReturnValue %y : f32
}
