from marks import analyse, check

from spv_lsp.fixes.bulk import fix_all
from spv_lsp.text.source import apply_edits

KERNELS = """
#wide = #spirv.target_env<#spirv.vce<v1.3, [Kernel, Addresses, Float64], []>, #spirv.resource_limits<>>
#narrow = #spirv.target_env<#spirv.vce<v1.3, [Kernel, Addresses], []>,
    #spirv.resource_limits<max_compute_workgroup_invocations = 32>>
gpu.module @kernels [%s] {
  gpu.func @main(%%x: f32) kernel
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
      // < warning resource-limit: %s allows at most 32
    %%y = arith.extf %%x : f32 to f64
    //                          ^^^ %s
    gpu.return
  }
}
"""
SECOND = "target 2 of the module"


def test_the_first_target_gives_errors():
    check(KERNELS % ("#narrow, #wide", "the target", "error missing-capability: needs the capability Float64"))


def test_a_further_target_gives_warnings():
    check(KERNELS % ("#wide, #nvvm.target, #narrow", SECOND, f"warning missing-capability: which {SECOND} lacks"))


def test_a_fix_edits_the_target_that_lacks():
    text = KERNELS % ("#wide, #narrow", "", "")
    assert apply_edits(text, fix_all(analyse(text))) == text.replace("Addresses]", "Addresses, Float64]")
