// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @main() "None" {
    %p = spirv.mlir.addressof @sum : !spirv.ptr<f32, Workgroup>
    %x = spirv.Load "Workgroup" %p : f32
    spirv.Return
  }
  spirv.GlobalVariable @sum : !spirv.ptr<f32, Workgroup>
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 64, 1, 1
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @sum : !spirv.ptr<f32, Workgroup>
  spirv.func @main() "None" {
    %p = spirv.mlir.addressof @sum : !spirv.ptr<f32, Workgroup>
    %x = spirv.Load "Workgroup" %p : f32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 64, 1, 1
}
