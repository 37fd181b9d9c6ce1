// Bad:
spirv.module Logical GLSL450 requires #spirv.vec<v1.0, [Shader], []> {
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
}
