// Bad:
spirv.func @f(%a: i32, %v: vector<4xf32>) "None" {
  %sum, %carry = spirv.IAddCarry %a, %a : !spirv.struct<(i32, i32)>
  spirv.Return
}

// -----

// Good:
spirv.func @f(%a: i32, %v: vector<4xf32>) "None" {
  %both = spirv.IAddCarry %a, %a : !spirv.struct<(i32, i32)>
  spirv.Return
}
