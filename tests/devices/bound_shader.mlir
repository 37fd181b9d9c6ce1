// out[i] = in[0][i] * factor + uniform + pushed, with gaps in the sets, the bindings and the push constants.
!numbers = !spirv.struct<(!spirv.rtarray<i64, stride=8> [0]), Block>
!inputs = !spirv.ptr<!spirv.array<2 x !numbers>, StorageBuffer>
!output = !spirv.ptr<!numbers, StorageBuffer>
!uniform = !spirv.ptr<!spirv.struct<(f32 [0], i32 [4]), Block>, Uniform>
!pushed = !spirv.ptr<!spirv.struct<(i32 [16]), Block>, PushConstant>
!element = !spirv.ptr<i64, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Int64, StorageBufferArrayDynamicIndexing], []> {
  spirv.SpecConstant @factor spec_id(7) = 1 : i64
  spirv.SpecConstant @unused spec_id(8) = true
  spirv.GlobalVariable @inputs bind(0, 3) : !inputs
  spirv.GlobalVariable @output bind(0, 1) : !output
  spirv.GlobalVariable @uniform bind(2, 0) : !uniform
  spirv.GlobalVariable @pushed : !pushed
  spirv.GlobalVariable @thread built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @groups built_in("WorkgroupId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.func @offset() -> i32 "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %uniform = spirv.mlir.addressof @uniform : !uniform
    %in_uniform = spirv.AccessChain %uniform[%one] : !uniform, i32 -> !spirv.ptr<i32, Uniform>
    %first = spirv.Load "Uniform" %in_uniform : i32
    %pushed = spirv.mlir.addressof @pushed : !pushed
    %in_pushed = spirv.AccessChain %pushed[%zero] : !pushed, i32 -> !spirv.ptr<i32, PushConstant>
    %second = spirv.Load "PushConstant" %in_pushed : i32
    %sum = spirv.IAdd %first, %second : i32
    spirv.ReturnValue %sum : i32
  }
  spirv.func @main() "None" {
    %zero = spirv.Constant 0 : i32
    %thread = spirv.mlir.addressof @thread : !spirv.ptr<i32, Input>
    %i = spirv.Load "Input" %thread : i32
    %groups = spirv.mlir.addressof @groups : !spirv.ptr<vector<3xi32>, Input>
    %ids = spirv.Load "Input" %groups : vector<3xi32>
    %group = spirv.CompositeExtract %ids[0 : i32] : vector<3xi32>
    %inputs = spirv.mlir.addressof @inputs : !inputs
    %from = spirv.AccessChain %inputs[%group, %zero, %i] : !inputs, i32, i32, i32 -> !element
    %x = spirv.Load "StorageBuffer" %from : i64
    %factor = spirv.mlir.referenceof @factor : i64
    %scaled = spirv.IMul %x, %factor : i64
    %offset = spirv.FunctionCall @offset() : () -> i32
    %wide = spirv.SConvert %offset : i32 to i64
    %y = spirv.IAdd %scaled, %wide : i64
    %output = spirv.mlir.addressof @output : !output
    %to = spirv.AccessChain %output[%zero, %i] : !output, i32, i32 -> !element
    spirv.Store "StorageBuffer" %to, %y : i64
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @thread, @groups
  spirv.ExecutionMode @main "LocalSize", 4, 1, 1
}
