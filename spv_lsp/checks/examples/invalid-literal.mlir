// Bad:
spirv.func @f(%a: i32, %v: vector<4xf32>) "None" {
  %one = spirv.Constant 1 : f32
  spirv.Return
}

// -----

// Good:
spirv.func @f(%a: i32, %v: vector<4xf32>) "None" {
  %one = spirv.Constant 1.0 : f32
  spirv.Return
}
