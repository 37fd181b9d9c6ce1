// Bad:
spirv.func @main() "None" attributes {spirv.entrypoint_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
  spirv.Return
}

// -----

// Good:
spirv.func @main() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
  spirv.Return
}
