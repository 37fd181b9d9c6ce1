// Bad:
// RUN: mlir-opt %s | FileCheck %s
func.func @twice(%x: i32) -> i32 {
  // CHECK: spirv.IAdd %{{.*}, %arg0
  %sum = spirv.IAdd %x, %x : i32
  return %sum : i32
}

// -----

// Good:
// RUN: mlir-opt %s | FileCheck %s
func.func @twice(%x: i32) -> i32 {
  // CHECK: spirv.IAdd %{{.*}}, %arg0
  %sum = spirv.IAdd %x, %x : i32
  return %sum : i32
}
