// Adds up the numbers of each subgroup. It names no target: check it against devices.
!numbers = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0]), Block>, StorageBuffer>

spirv.module @sum Logical GLSL450 {
  spirv.GlobalVariable @lane built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @numbers bind(0, 0) : !numbers
  spirv.func @main() "None" {
    %zero = spirv.Constant 0 : i32
    %lane_at = spirv.mlir.addressof @lane : !spirv.ptr<i32, Input>
    %lane = spirv.Load "Input" %lane_at : i32
    %numbers = spirv.mlir.addressof @numbers : !numbers
    %at = spirv.AccessChain %numbers[%zero, %lane] : !numbers, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    %number = spirv.Load "StorageBuffer" %at : f32
    %sum = spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %number : f32 -> f32
    spirv.Store "StorageBuffer" %at, %sum : f32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @lane
  spirv.ExecutionMode @main "LocalSize", 512, 1, 1
}
