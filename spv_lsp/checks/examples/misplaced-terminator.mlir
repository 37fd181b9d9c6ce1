// Bad:
spirv.func @main() "None" {
  spirv.Branch ^end
  %zero = spirv.Constant 0 : i32
^end:
  spirv.Return
}

// -----

// Good:
spirv.func @main() "None" {
  %zero = spirv.Constant 0 : i32
  spirv.Branch ^end
^end:
  spirv.Return
}
