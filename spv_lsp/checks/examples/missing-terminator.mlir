// Bad:
spirv.func @main() "None" {
  %zero = spirv.Constant 0 : i32
}

// -----

// Good:
spirv.func @main() "None" {
  %zero = spirv.Constant 0 : i32
  spirv.Return
}
