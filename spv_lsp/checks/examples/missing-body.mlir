// Bad:
spirv.module Logical GLSL450 {
  spirv.func @noise(f32) -> f32 "None"
}

// -----

// Good:
spirv.module Logical GLSL450 {
  spirv.func @noise(f32) -> f32 "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "noise", linkage_type = <Import>>
  }
}
