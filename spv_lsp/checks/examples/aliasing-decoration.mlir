// Bad:
spirv.func @clear(%p: !spirv.ptr<f32, PhysicalStorageBuffer>) "None" {
  spirv.Return
}

// -----

// Good:
spirv.func @clear(
    %p: !spirv.ptr<f32, PhysicalStorageBuffer> {spirv.decoration = #spirv.decoration<Restrict>}) "None" {
  spirv.Return
}
