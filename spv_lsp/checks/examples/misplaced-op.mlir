// Bad:
spirv.func @main() "None" {
  spirv.GlobalVariable @count : !spirv.ptr<i32, Private>
  spirv.Return
}

// -----

// Good:
spirv.GlobalVariable @count : !spirv.ptr<i32, Private>
spirv.func @main() "None" {
  spirv.Return
}
