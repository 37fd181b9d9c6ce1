// Bad:
spirv.module Physical64 OpenCL requires #spirv.vce<v1.2, [Kernel, Addresses, Linkage], []> {
  spirv.func @reset() "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "reset", linkage_type = <Import>>
  } {
    spirv.Return
  }
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @main
}

// -----

// Good:
spirv.module Physical64 OpenCL requires #spirv.vce<v1.2, [Kernel, Addresses, Linkage], []> {
  spirv.func @reset() "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "reset", linkage_type = <Export>>
  } {
    spirv.Return
  }
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @main
}
