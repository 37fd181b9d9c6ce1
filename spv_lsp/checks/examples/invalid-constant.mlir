// Bad:
%weights = spirv.Constant dense<0.5> : tensor<3xf32> : !spirv.array<4 x f32>

// -----

// Good:
%weights = spirv.Constant dense<0.5> : tensor<4xf32> : !spirv.array<4 x f32>
