import pytest

from spv_lsp.dialect.releases import RELEASES, load
from spv_lsp.spec.files import shipped
from spv_lsp.spec.summaries import enum_url, specification_url, summary


def test_each_op_of_each_release_has_one_summary():
    ops = {op.key: op for release in RELEASES for op in load(release).ops.values()}
    assert [line.partition(":")[0] for line in shipped("summaries.txt").splitlines()] == sorted(ops)
    assert [key for key, op in ops.items() if not summary(op).endswith(".")] == []


def test_a_summary_may_hold_a_colon():
    assert summary(load(15).ops["spv.BitCount"]) == "Population count: how many bits of each component are 1."


@pytest.mark.parametrize(
    ("release", "name", "ending"),
    [
        (22, "spirv.IAdd", "/SPIRV.html#OpIAdd"),
        (22, "spirv.SDot", "/SPIRV.html#OpSDot"),
        (22, "spirv.func", "/SPIRV.html#OpFunction"),
        (22, "spirv.GL.Exp", "/GLSL.std.450.html"),
        (22, "spirv.CL.s_abs", "/OpenCL.ExtendedInstructionSet.100.html#s_abs"),
        (22, "spirv.KHR.GroupFMul", "/KHR/SPV_KHR_uniform_group_instructions.html"),
        (22, "spirv.EXT.AtomicFAdd", "/EXT/SPV_EXT_shader_atomic_float_add.html"),
        (15, "spv.CooperativeMatrixLoadNV", "/NV/SPV_NV_cooperative_matrix.html"),
        (19, "spirv.INTEL.JointMatrixMad", "/SPV_INTEL_joint_matrix.asciidoc"),
        (22, "spirv.mlir.loop", "/Dialects/SPIR-V/#spirvmlirloop-spirvloopop"),
    ],
)
def test_specification_url(release, name, ending):
    assert specification_url(load(release).ops[name]).endswith(ending)


def test_only_mlirs_own_ops_and_enums_link_to_mlir():
    dialect = load(22)
    ops = {op.key for op in dialect.ops.values() if "mlir.llvm.org" in specification_url(op)}
    assert ops == {"module", *(op.key for op in dialect.ops.values() if op.key.startswith("mlir."))}
    enums = {name for name in dialect.enums if "mlir.llvm.org" in enum_url(name)}
    assert enums == {"ClientAPI", "DeviceType", "Vendor", "Version"}
    assert enum_url("StorageClass").endswith("/SPIRV.html#Storage_Class")
