// Bad:
spirv.module Physical64 OpenCL requires #spirv.vce<v1.2, [Kernel, Addresses], []> {
  spirv.func @main(%n: i32, %is_small: i1) "None" {
    %one = spirv.Constant 1 : i32
    spirv.BranchConditional %is_small, ^join(%one : i32), ^join(%n : i32)
  ^join(%kept: i32):
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @main
}

// -----

// Good:
spirv.module Physical64 OpenCL requires #spirv.vce<v1.2, [Kernel, Addresses], []> {
  spirv.func @main(%n: i32, %is_small: i1) "None" {
    %one = spirv.Constant 1 : i32
    spirv.BranchConditional %is_small, ^raise, ^join(%n : i32)
  ^raise:
    spirv.Branch ^join(%one : i32)
  ^join(%kept: i32):
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @main
}
