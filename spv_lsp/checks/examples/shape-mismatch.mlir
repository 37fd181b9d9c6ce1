// Bad:
spirv.func @round(%v: vector<3xf32>) "None" {
  %whole = spirv.ConvertFToS %v : vector<3xf32> to vector<4xi32>
  spirv.Return
}

// -----

// Good:
spirv.func @round(%v: vector<3xf32>) "None" {
  %whole = spirv.ConvertFToS %v : vector<3xf32> to vector<3xi32>
  spirv.Return
}
