// Bad:
// RUN: mlir-opt %s | FileCheck %s --check-prefixes=CHECK,VULKAN
func.func @twice(%x: i32) -> i32 {
  // CHECK: spirv.IAdd
  %sum = spirv.IAdd %x, %x : i32
  return %sum : i32
}

// -----

// Good:
// RUN: mlir-opt %s | FileCheck %s --check-prefixes=CHECK
func.func @twice(%x: i32) -> i32 {
  // CHECK: spirv.IAdd
  %sum = spirv.IAdd %x, %x : i32
  return %sum : i32
}
