// Bad:
spirv.func @sum(%x: i32) "None" {
  %size = spirv.Constant 6 : i32
  %sum = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %x cluster_size(%size) : i32, i32 -> i32
  spirv.Return
}

// -----

// Good:
spirv.func @sum(%x: i32) "None" {
  %size = spirv.Constant 8 : i32
  %sum = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %x cluster_size(%size) : i32, i32 -> i32
  spirv.Return
}
