// Bad:
spirv.module Physical64 OpenCL requires #spirv.vce<v1.2, [Kernel, Addresses], []> {
  spirv.func @main(%is_odd: i1) "None" {
    spirv.mlir.selection {
      spirv.Branch ^then
    ^then:
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @main
}

// -----

// Good:
spirv.module Physical64 OpenCL requires #spirv.vce<v1.2, [Kernel, Addresses], []> {
  spirv.func @main(%is_odd: i1) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %is_odd, ^then, ^merge
    ^then:
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @main
}
