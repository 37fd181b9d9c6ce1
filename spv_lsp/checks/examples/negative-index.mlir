// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @main() "None" {
    %row = spirv.Variable : !spirv.ptr<!spirv.array<4 x f32>, Function>
    %last = spirv.Constant -1 : si32
    %p = spirv.AccessChain %row[%last] : !spirv.ptr<!spirv.array<4 x f32>, Function>, si32 -> !spirv.ptr<f32, Function>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @main() "None" {
    %row = spirv.Variable : !spirv.ptr<!spirv.array<4 x f32>, Function>
    %last = spirv.Constant 3 : si32
    %p = spirv.AccessChain %row[%last] : !spirv.ptr<!spirv.array<4 x f32>, Function>, si32 -> !spirv.ptr<f32, Function>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
