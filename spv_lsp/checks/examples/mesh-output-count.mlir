// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [MeshShadingEXT], [SPV_EXT_mesh_shader]> {
  spirv.func @main() "None" {
    %vertices = spirv.Constant 4 : i32
    %triangles = spirv.Constant 2 : i32
    spirv.EXT.SetMeshOutputs %vertices, %triangles : i32, i32
    spirv.Return
  }
  spirv.EntryPoint "MeshEXT" @main
  spirv.ExecutionMode @main "OutputTrianglesEXT"
  spirv.ExecutionMode @main "OutputVertices", 3
  spirv.ExecutionMode @main "OutputPrimitivesEXT", 2
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [MeshShadingEXT], [SPV_EXT_mesh_shader]> {
  spirv.func @main() "None" {
    %vertices = spirv.Constant 4 : i32
    %triangles = spirv.Constant 2 : i32
    spirv.EXT.SetMeshOutputs %vertices, %triangles : i32, i32
    spirv.Return
  }
  spirv.EntryPoint "MeshEXT" @main
  spirv.ExecutionMode @main "OutputTrianglesEXT"
  spirv.ExecutionMode @main "OutputVertices", 4
  spirv.ExecutionMode @main "OutputPrimitivesEXT", 2
}
