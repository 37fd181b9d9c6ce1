// Bad:
spirv.module Physical64 OpenCL requires #spirv.vce<v1.2, [Kernel, Addresses, ImageBasic], []> attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.2, [Kernel, Addresses, ImageBasic], []>, api=OpenCL, #spirv.resource_limits<>>} {
  spirv.func @blur(%pixels: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown>) "None" {
    spirv.Return
  }
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @main
}

// -----

// Good:
spirv.module Physical64 OpenCL requires #spirv.vce<v1.2, [Kernel, Addresses], []> attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.2, [Kernel, Addresses], []>, api=OpenCL, #spirv.resource_limits<>>} {
  spirv.func @blur(%pixels: !spirv.ptr<f32, CrossWorkgroup>) "None" {
    spirv.Return
  }
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @main
}
