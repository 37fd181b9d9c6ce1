// Bad:
spirv.module Logical GLSL460 {
}

// -----

// Good:
spirv.module Logical GLSL450 {
}
