// Bad:
!texture = !spirv.image<f32, Cube, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>
spirv.func @texel(%image: !texture, %at: vector<3xi32>) "None" {
  %texel = spirv.ImageFetch %image, %at : !texture, vector<3xi32> -> vector<4xf32>
  spirv.Return
}

// -----

// Good:
!texture = !spirv.image<f32, Dim3D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>
spirv.func @texel(%image: !texture, %at: vector<3xi32>) "None" {
  %texel = spirv.ImageFetch %image, %at : !texture, vector<3xi32> -> vector<4xf32>
  spirv.Return
}
