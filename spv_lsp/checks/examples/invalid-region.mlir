// Bad:
spirv.func @spin() "None" {
^again:
  spirv.Branch ^again
}

// -----

// Good:
spirv.func @spin() "None" {
  spirv.Branch ^again
^again:
  spirv.Branch ^again
}
