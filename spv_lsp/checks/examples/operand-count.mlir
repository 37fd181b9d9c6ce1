// Bad:
spirv.func @f(%a: i32, %v: vector<4xf32>) "None" {
  %pair = spirv.CompositeConstruct %a, %a : (i32) -> vector<2xi32>
  spirv.Return
}

// -----

// Good:
spirv.func @f(%a: i32, %v: vector<4xf32>) "None" {
  %pair = spirv.CompositeConstruct %a, %a : (i32, i32) -> vector<2xi32>
  spirv.Return
}
