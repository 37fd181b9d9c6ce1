// Bad:
spirv.func @square(%side: f32) "None" {
  %area = spirv.FMul %side, %side : f16
  spirv.Return
}

// -----

// Good:
spirv.func @square(%side: f32) "None" {
  %area = spirv.FMul %side, %side : f32
  spirv.Return
}
