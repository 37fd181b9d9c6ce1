// Bad:
spirv.GlobalVariable @scratch : !spirv.ptr<f32, Function>

// -----

// Good:
spirv.GlobalVariable @scratch : !spirv.ptr<f32, Private>
