// Bad:
// RUN: mlir-opt %s | FileCheck %s
func.func @twice(%x: i32) -> i32 {
  // CHECK: %[[SUM:.*]] = spirv.IAdd
  // CHECK: return %[[SUN]]
  %sum = spirv.IAdd %x, %x : i32
  return %sum : i32
}

// -----

// Good:
// RUN: mlir-opt %s | FileCheck %s
func.func @twice(%x: i32) -> i32 {
  // CHECK: %[[SUM:.*]] = spirv.IAdd
  // CHECK: return %[[SUM]]
  %sum = spirv.IAdd %x, %x : i32
  return %sum : i32
}
