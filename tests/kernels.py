"""A valid file that uses most of the structure that the IR has, for tests that damage or edit it."""

KERNEL = """\
#triple = #spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], []>
!buffer = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>
module attributes {
  gpu.container_module,
  spirv.target_env = #spirv.target_env<#triple,
    api=Vulkan, #spirv.resource_limits<subgroup_size = 64>>
} {
  spirv.module @scan Logical GLSL450 {
    spirv.GlobalVariable @samples bind(0, 1) : !buffer
    spirv.func @halve(%x: f32) -> f32 "Inline|Pure" {
      %half = spirv.Constant 0.5 : f32
      %y = spirv.FMul %x, %half : f32 loc(#loc1)
      spirv.ReturnValue %y : f32
    }
    spirv.func @main() "None" {
      %zero = spirv.Constant 0 : i32
      %one = spirv.Constant 1 : i32
      %all = spirv.mlir.addressof @samples : !buffer
      spirv.mlir.loop {
        spirv.Branch ^header(%zero : i32)
      ^header(%i: i32):  // the loop's counter
        %more = spirv.SLessThan %i, %one : i32
        spirv.BranchConditional %more,
          ^body, ^merge
      ^body:
        %slot = spirv.AccessChain %all[%zero, %i] : !buffer, i32, i32
          -> !spirv.ptr<f32, StorageBuffer>
        %old = spirv.Load "StorageBuffer" %slot : f32
        %sum = spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %old : f32 -> f32
        %new = spirv.FunctionCall @halve(%sum) : (f32) -> f32
        spirv.Store "StorageBuffer" %slot, %new : f32
        spirv.Branch ^next
      ^next:
        %j = "spirv.IAdd"(%i, %one) : (i32, i32) -> i32
        spirv.Branch ^header(%j : i32)
      ^merge:
        spirv.mlir.merge
      }
      spirv.Return
    }
    spirv.EntryPoint "GLCompute" @main
    spirv.ExecutionMode @main "LocalSize", 64, 1, 1
  }
}
#loc1 = loc("scan.cl":3:14)

// -----

func.func @choose(%flag: i1, %a: i32) -> i32 {
  %r = scf.if %flag -> i32 {
    %twice = spirv.IAdd %a, %a : i32
    scf.yield %twice : i32
  } else {
    scf.yield %a : i32
  }
  "other.wrapper"() ({ ^entry(%b: i32): %c = spirv.Not %b : i32 "other.end"() : () -> () }) {depth = 1} : () -> ()
  return %r : i32
}
"""
