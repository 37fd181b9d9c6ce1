// Bad:
func.func @larger(%a: f32, %b: f32) -> f32 {
  %0 = spirv.GL.NMax %a, %b : f32
  return %0 : f32
}

// -----

// Good:
func.func @larger(%a: f32, %b: f32) -> f32 {
  %0 = spirv.GL.FMax %a, %b : f32
  return %0 : f32
}
