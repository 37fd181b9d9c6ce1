// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.9, [Shader], []> {
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader], []> {
}
