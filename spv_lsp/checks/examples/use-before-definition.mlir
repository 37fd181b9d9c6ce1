// Bad:
spirv.func @one() -> i32 "None" {
  %two = spirv.IAdd %one, %one : i32
  %one = spirv.Constant 1 : i32
  spirv.ReturnValue %one : i32
}

// -----

// Good:
spirv.func @one() -> i32 "None" {
  %one = spirv.Constant 1 : i32
  %two = spirv.IAdd %one, %one : i32
  spirv.ReturnValue %one : i32
}
