// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shaders], []> {
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
}
