// Bad:
spirv.func @splat(%x: f32) "None" {
  %v = spirv.CompositeConstruct %x, %x : (f32, f32) -> vector<3xf32>
  spirv.Return
}

// -----

// Good:
spirv.func @splat(%x: f32) "None" {
  %v = spirv.CompositeConstruct %x, %x : (f32, f32) -> vector<2xf32>
  spirv.Return
}
