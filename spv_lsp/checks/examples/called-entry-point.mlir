// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.func @again() "None" {
    spirv.FunctionCall @main() : () -> ()
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 64, 1, 1
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @work() "None" {
    spirv.Return
  }
  spirv.func @main() "None" {
    spirv.FunctionCall @work() : () -> ()
    spirv.Return
  }
  spirv.func @again() "None" {
    spirv.FunctionCall @work() : () -> ()
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 64, 1, 1
}
