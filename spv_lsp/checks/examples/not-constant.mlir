// Bad:
spirv.func @field(%s: !spirv.ptr<!spirv.struct<(f32, f32)>, Function>, %i: i32) "None" {
  %one = spirv.Constant 1 : i32
  %p = spirv.AccessChain %s[%i] : !spirv.ptr<!spirv.struct<(f32, f32)>, Function>, i32 -> !spirv.ptr<f32, Function>
  spirv.Return
}

// -----

// Good:
spirv.func @field(%s: !spirv.ptr<!spirv.struct<(f32, f32)>, Function>, %i: i32) "None" {
  %one = spirv.Constant 1 : i32
  %p = spirv.AccessChain %s[%one] : !spirv.ptr<!spirv.struct<(f32, f32)>, Function>, i32 -> !spirv.ptr<f32, Function>
  spirv.Return
}
