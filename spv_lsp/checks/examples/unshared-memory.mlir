// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @count : !spirv.ptr<i32, Private>
  spirv.func @main() "None" {
    %count = spirv.mlir.addressof @count : !spirv.ptr<i32, Private>
    %old = spirv.AtomicIIncrement <Workgroup> <None> %count : !spirv.ptr<i32, Private>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @count : !spirv.ptr<i32, Workgroup>
  spirv.func @main() "None" {
    %count = spirv.mlir.addressof @count : !spirv.ptr<i32, Workgroup>
    %old = spirv.AtomicIIncrement <Workgroup> <None> %count : !spirv.ptr<i32, Workgroup>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
