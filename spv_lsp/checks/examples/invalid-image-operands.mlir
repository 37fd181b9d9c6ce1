// Bad:
!texture = !spirv.sampled_image<!spirv.image<f32, Dim1D, NoDepth, NonArrayed, SingleSampled, NeedSampler, R8>>
spirv.func @sample(%image: !texture, %x: f32) "None" {
  %texel = spirv.ImageSampleImplicitLod %image, %x ["Lod"], %x : !texture, f32, f32 -> vector<4xf32>
  spirv.Return
}

// -----

// Good:
!texture = !spirv.sampled_image<!spirv.image<f32, Dim1D, NoDepth, NonArrayed, SingleSampled, NeedSampler, R8>>
spirv.func @sample(%image: !texture, %x: f32) "None" {
  %texel = spirv.ImageSampleImplicitLod %image, %x ["Bias"], %x : !texture, f32, f32 -> vector<4xf32>
  spirv.Return
}
