// Bad:
spirv.func @f(%a: i32, %v: vector<4xf32>) "None" {
  %w = spirv.CompositeExtract %v[4 : i32] : vector<4xf32>
  spirv.Return
}

// -----

// Good:
spirv.func @f(%a: i32, %v: vector<4xf32>) "None" {
  %w = spirv.CompositeExtract %v[3 : i32] : vector<4xf32>
  spirv.Return
}
