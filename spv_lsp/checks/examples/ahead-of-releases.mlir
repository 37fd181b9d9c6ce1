// Bad:
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage, QuadControlKHR], []> {
}

// -----

// Good:
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
}
