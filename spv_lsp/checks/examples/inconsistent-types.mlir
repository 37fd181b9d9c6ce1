// Bad:
spirv.func @norm(%v: vector<3xf32>) "None" {
  %length = spirv.GL.Length %v : vector<3xf32> -> f16
  spirv.Return
}

// -----

// Good:
spirv.func @norm(%v: vector<3xf32>) "None" {
  %length = spirv.GL.Length %v : vector<3xf32> -> f32
  spirv.Return
}
