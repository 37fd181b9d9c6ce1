// Bad:
// RUN: mlir-opt %s
func.func private @f(i32)
// -----
func.func private @f(f32)

// -----

// Good:
// RUN: mlir-opt %s --split-input-file
func.func private @f(i32)
// -----
func.func private @f(f32)
