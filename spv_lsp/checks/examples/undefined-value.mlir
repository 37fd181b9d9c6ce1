// Bad:
spirv.func @square(%side: f32) "None" {
  %area = spirv.FMul %side, %sdie : f32
  spirv.Return
}

// -----

// Good:
spirv.func @square(%side: f32) "None" {
  %area = spirv.FMul %side, %side : f32
  spirv.Return
}
