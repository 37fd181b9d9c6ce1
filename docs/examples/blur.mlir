// Averages each pixel with the next one in its subgroup. The target lacks a capability.
!row = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>
!pixel = !spirv.ptr<f32, StorageBuffer>
!id = !spirv.ptr<vector<3xi32>, Input>

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader, GroupNonUniformShuffle], [SPV_KHR_storage_buffer_storage_class]>,
    #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @row bind(0, 0) : !row
  spirv.GlobalVariable @id built_in("GlobalInvocationId") : !id
  spirv.func @blur() "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %half = spirv.Constant 0.5 : f32
    %row = spirv.mlir.addressof @row : !row
    %id = spirv.mlir.addressof @id : !id
    %xyz = spirv.Load "Input" %id : vector<3xi32>
    %x = spirv.CompositeExtract %xyz[0 : i32] : vector<3xi32>
    %pixel = spirv.AccessChain %row[%zero, %x] : !row, i32, i32 -> !pixel
    %here = spirv.Load "StorageBuffer" %pixel : f32
    %next = spirv.GroupNonUniformShuffleDown <Subgroup> %here, %one : f32, i32
    %sum = spirv.FAdd %here, %next : f32
    %mean = spirv.FMul %sum, %half : f32
    spirv.Store "StorageBuffer" %pixel, %mean : f32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @blur, @id
  spirv.ExecutionMode @blur "LocalSize", 64, 1, 1
}
