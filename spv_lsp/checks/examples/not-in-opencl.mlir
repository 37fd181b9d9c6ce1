// Bad:
spirv.module Logical OpenCL requires #spirv.vce<v1.2, [Kernel, Addresses], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.2, [Kernel, Addresses], []>,
    api=OpenCL, #spirv.resource_limits<>>
} {
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @main
}

// -----

// Good:
spirv.module Physical64 OpenCL requires #spirv.vce<v1.2, [Kernel, Addresses], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.2, [Kernel, Addresses], []>,
    api=OpenCL, #spirv.resource_limits<>>
} {
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @main
}
