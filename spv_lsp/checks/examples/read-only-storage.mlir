// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @level {location = 0 : i32} : !spirv.ptr<f32, Input>
  spirv.func @main() "None" {
    %one = spirv.Constant 1.0 : f32
    %pointer = spirv.mlir.addressof @level : !spirv.ptr<f32, Input>
    spirv.Store "Input" %pointer, %one : f32
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main, @level
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @level {location = 0 : i32} : !spirv.ptr<f32, Output>
  spirv.func @main() "None" {
    %one = spirv.Constant 1.0 : f32
    %pointer = spirv.mlir.addressof @level : !spirv.ptr<f32, Output>
    spirv.Store "Output" %pointer, %one : f32
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main, @level
}
