// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @main() "None" {
    %skip = spirv.Constant true
    spirv.BranchConditional %skip, ^done, ^work
  ^work:
    spirv.Branch ^done
  ^done:
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 64, 1, 1
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @main() "None" {
    %skip = spirv.Constant true
    spirv.mlir.selection {
      spirv.BranchConditional %skip, ^done, ^work
    ^work:
      spirv.Branch ^done
    ^done:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 64, 1, 1
}
