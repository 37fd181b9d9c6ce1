// Bad:
spirv.func @read(%p: !spirv.ptr<f32, Function>) "None" {
  %x = spirv.Load "Function" %p {alignment = 4 : i32} : f32
  spirv.Return
}

// -----

// Good:
spirv.func @read(%p: !spirv.ptr<f32, Function>) "None" {
  %x = spirv.Load "Function" %p ["Aligned", 4] : f32
  spirv.Return
}
