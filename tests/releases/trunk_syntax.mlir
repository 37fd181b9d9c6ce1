// One use of each change in spv_lsp/generate/trunk/changes.py.
!c = !gpu.mma_matrix<16x16xf16, "COp">
!a = !gpu.mma_matrix<16x16xf16, "AOp">
!b = !gpu.mma_matrix<16x16xf16, "BOp">
!m = memref<8xf32>
!v = vector<4xf32>
!k = vector<4xi1>
!t = !spirv.arm.tensor<2xi8>

spirv.module private @shader Logical GLSL450 {
  spirv.SpecConstant private @one = 1 : i32
  spirv.SpecConstantComposite private @pair (@one, @one) : vector<2xi32>
  spirv.EXT.SpecConstantCompositeReplicate private @ones (@one) : vector<2xi32>
  spirv.GlobalVariable private @sampler : !spirv.ptr<!spirv.sampler, UniformConstant>
  spirv.func private @main(%x: f32) "None" {
    %0 = spirv.GL.NClamp %x, %x, %x : f32
    %1 = spirv.GL.SmoothStep %x, %x, %x : f32
    spirv.Return
  }
  spirv.ExecutionModeId @main "LocalSizeId" @one, @one, @one
  spirv.ARM.Graph private @graph(%in: !t) -> !t {
    %0 = spirv.ARM.GraphConstant id = 1 : !t
    spirv.ARM.GraphOutputs %0 : !t
  }
}

gpu.module @kernels attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @scalars(%f: f32, %h: f16, %n: i32, %callee: () -> ()) {
    arith.addf %f, %f downward fastmath<nnan> : f32
    arith.subf %f, %f upward : f32
    arith.mulf %f, %f toward_zero : f32
    arith.divf %f, %f to_nearest_even : f32
    arith.extui %n nneg : i32 to i64
    arith.uitofp %n nneg : i32 to f32
    arith.index_castui %n nneg : i32 to index
    arith.convertf %h downward : f16 to bf16
    arith.flush_denormals %f : f32
    arith.maximumnumf %f, %f : f32
    arith.minimumnumf %f, %f fastmath<nsz> : f32
    arith.subui_extended %n, %n : i32, i1
    math.fma %f, %f, %f downward : f32
    math.isfinite %f fastmath<nnan> : f32
    math.isinf %f fastmath<nnan> : f32
    math.isnan %f fastmath<ninf> : f32
    math.isnormal %f fastmath<nnan> : f32
    func.call @scalars(%f, %h, %n, %callee) <no_inline> : (f32, f16, i32, () -> ()) -> ()
    func.call_indirect %callee() arg_attrs = [], res_attrs = [] : () -> ()
    return
  }
  func.func @threads(%n: i32, %p: i1, %i: index, %tile: memref<32x32xf16>, %a: !a, %b: !b) {
    gpu.thread_id x
    gpu.ballot %p : i32
    %named = gpu.initialize_named_barrier %n : i32 -> !gpu.named_barrier
    gpu.barrier named(%named : !gpu.named_barrier)
    gpu.barrier scope <subgroup> memfence [#gpu.address_space<workgroup>]
    %c = gpu.subgroup_mma_load_matrix %tile[%i, %i] leadDimension 32 transpose : memref<32x32xf16> -> !c
    %d = gpu.subgroup_mma_compute %a, %b, %c a_transpose b_transpose : !a, !b -> !c
    gpu.subgroup_mma_store_matrix %d, %tile[%i, %i] leadDimension 32 : !c, memref<32x32xf16>
    return
  }
  func.func @memory(%m: !m, %i: index, %f: f32, %v: !v, %k: !k, %at: vector<4xi32>) {
    memref.alloc() alignment = 16 : !m
    memref.alloca() alignment = 16 : !m
    memref.realloc %m alignment = 16 : !m to !m
    memref.load %m[%i] invariant(true) nontemporal(true) alignment(4) : !m
    memref.store %f, %m[%i] alignment(4) nontemporal(true) : !m
    vector.load %m[%i] nontemporal = true alignment = 4 : !m, !v
    vector.store %v, %m[%i] alignment = 4 : !m, !v
    vector.maskedload %m[%i], %k, %v alignment = 4 : !m, !k, !v into !v
    vector.maskedstore %m[%i], %k, %v alignment = 4 : !m, !k, !v
    vector.expandload %m[%i], %k, %v alignment = 4 : !m, !k, !v into !v
    vector.compressstore %m[%i], %k, %v alignment = 4 : !m, !k, !v
    vector.gather %m[%i] [%at], %k, %v alignment = 4 : !m, vector<4xi32>, !k, !v into !v
    vector.scatter %m[%i] [%at], %k, %v alignment = 4 : !m, vector<4xi32>, !k, !v
    return
  }
  func.func @vectors(%v: !v, %w: vector<4x4xf32>) {
    %half = vector.extract_strided_slice %v offsets = [0], sizes = [2], strides = [1] : !v to vector<2xf32>
    vector.insert_strided_slice %half, %v offsets = [2], strides = [1] : vector<2xf32> into !v
    vector.multi_reduction <maximumnumf>, %w, %v fastmath<nnan> [0] : vector<4x4xf32> to !v
    vector.scan <add>, %w, %v reduction_dim = 0, inclusive = true : vector<4x4xf32>, !v
    vector.step : vector<4xi32>
    return
  }
}
