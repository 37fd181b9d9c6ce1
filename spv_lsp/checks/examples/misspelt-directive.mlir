// Bad:
// RUN: mlir-opt %s | FileCheck %s
// CHECK-LABLE: @twice
func.func @twice(%x: i32) -> i32 {
  // CHECK: spirv.IAdd
  %sum = spirv.IAdd %x, %x : i32
  return %sum : i32
}

// -----

// Good:
// RUN: mlir-opt %s | FileCheck %s
// CHECK-LABEL: @twice
func.func @twice(%x: i32) -> i32 {
  // CHECK: spirv.IAdd
  %sum = spirv.IAdd %x, %x : i32
  return %sum : i32
}
