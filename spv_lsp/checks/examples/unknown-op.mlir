// Bad:
spirv.func @f(%a: i32, %v: vector<4xf32>) "None" {
  %sum = spirv.Iadd %a, %a : i32
  spirv.Return
}

// -----

// Good:
spirv.func @f(%a: i32, %v: vector<4xf32>) "None" {
  %sum = spirv.IAdd %a, %a : i32
  spirv.Return
}
