// Bad:
spirv.func @widen(%x: i32) "None" {
  %wide = spirv.Bitcast %x : i32 to i64
  spirv.Return
}

// -----

// Good:
spirv.func @widen(%x: i32) "None" {
  %wide = spirv.SConvert %x : i32 to i64
  spirv.Return
}
