// Bad:
%one = spirv.Constant 1 : i32
spirv.func @one() -> i32 "None" {
  spirv.ReturnValue %one : i32
}

// -----

// Good:
spirv.func @one() -> i32 "None" {
  %one = spirv.Constant 1 : i32
  spirv.ReturnValue %one : i32
}
