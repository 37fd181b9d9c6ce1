// Bad:
// -----// IR Dump After CSEPass: cse //----- //
func.func @f(%x: f32) -> f32 {
  %0 = math.erfc %x : f32
  return %0 : f32
}
k.mlir:2:8: error: failed to legalize operation 'math.erfc'

// -----

// Good:
// -----// IR Dump After CSEPass: cse //----- //
func.func @f(%x: f32) -> f32 {
  %0 = math.erf %x : f32
  return %0 : f32
}
