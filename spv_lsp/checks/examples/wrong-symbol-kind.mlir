// Bad:
spirv.SpecConstant @size = 64 : i32
spirv.func @main() "None" {
  %size = spirv.mlir.addressof @size : !spirv.ptr<i32, Private>
  spirv.Return
}

// -----

// Good:
spirv.SpecConstant @size = 64 : i32
spirv.func @main() "None" {
  %size = spirv.mlir.referenceof @size : i32
  spirv.Return
}
