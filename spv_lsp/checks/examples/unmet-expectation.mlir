// Bad:
// RUN: mlir-opt %s --verify-diagnostics
func.func @twice(%x: i32) {
  // expected-error @+1 {{integer}}
  %sum = spirv.IAdd %x, %x : i32
  return
}

// -----

// Good:
// RUN: mlir-opt %s --verify-diagnostics
func.func @twice(%x: f32) {
  // expected-error @+1 {{integer}}
  %sum = spirv.IAdd %x, %x : f32
  return
}
