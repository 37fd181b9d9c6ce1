// Bad:
spv.module Logical GLSL450 {
}

// -----

// Good:
spirv.module Logical GLSL450 {
}
