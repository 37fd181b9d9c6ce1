// Bad:
spirv.SpecConstant @width = 8 : i32
spirv.SpecConstant @width = 8 : i32
spirv.func @main() "None" {
  %size = spirv.mlir.referenceof @width : i32
  spirv.Return
}

// -----

// Good:
spirv.SpecConstant @width = 8 : i32
spirv.SpecConstant @height = 8 : i32
spirv.func @main() "None" {
  %size = spirv.mlir.referenceof @height : i32
  spirv.Return
}
