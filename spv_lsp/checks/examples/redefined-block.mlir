// Bad:
spirv.func @main(%flag: i1) "None" {
  spirv.BranchConditional %flag, ^then, ^then
^then:
  spirv.Return
^then:
  spirv.Return
}

// -----

// Good:
spirv.func @main(%flag: i1) "None" {
  spirv.BranchConditional %flag, ^then, ^else
^then:
  spirv.Return
^else:
  spirv.Return
}
