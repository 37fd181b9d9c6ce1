"""A statement for each change of syntax: the last release with the old spelling, that, and today's."""

from typing import NamedTuple

_ARGUMENTS = (
    "%i: i32, %f: f32, %v: vector<2xf32>, %p: !spirv.ptr<i32, Workgroup>, %m: !spirv.matrix<2 x vector<2xf32>>, "
    "%s: !spirv.ptr<!spirv.struct<(i32, f32)>, Workgroup>, %a: !spirv.ptr<!spirv.array<2 x f32>, CrossWorkgroup>, "
    "%text: !spirv.ptr<i8, UniformConstant>, %b: i1, %picture: !picture"
)
_PICTURE = "!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Unknown>>"
_STRUCT = "!spirv.ptr<!spirv.struct<(i32, f32)>, Workgroup>"
_ARRAY = "!spirv.ptr<!spirv.array<2 x f32>, CrossWorkgroup>"
_SHARED = "!spirv.ptr<i32, Workgroup>"
_TILE = "!spirv.coopmatrix<4x4xi32, Subgroup, MatrixB>"


class Change(NamedTuple):
    last: int
    old: str
    new: str


def in_function(statement, release):
    text = (
        f"!picture = {_PICTURE}\nfunc.func @f({_ARGUMENTS}) {{\n  %one = spirv.Constant 1 : i32\n"
        f"  {statement}\n  return\n}}\n"
    )
    return text.replace("spirv.", "spv.") if release == 15 else text


CHANGES = {
    "bare-enums": Change(
        15,
        'spv.ControlBarrier Subgroup, "Device", "Release|WorkgroupMemory"',
        "spirv.ControlBarrier <Subgroup>, <Device>, <Release|WorkgroupMemory>",
    ),
    "vendor-first": Change(15, "spv.AssumeTrueKHR %b", "spirv.KHR.AssumeTrue %b"),
    "construct": Change(
        15,
        "%0 = spv.CompositeConstruct %i, %f : !spv.struct<(i32, f32)>",
        "%0 = spirv.CompositeConstruct %i, %f : (i32, f32) -> !spirv.struct<(i32, f32)>",
    ),
    "negate": Change(15, "%0 = spv.FNegate %f : f32 {my.note = 1}", "%0 = spirv.FNegate %f {my.note = 1} : f32"),
    "matrix-times-scalar": Change(
        15,
        "%0 = spv.MatrixTimesScalar %m, %f : !spv.matrix<2 x vector<2xf32>>, f32 -> !spv.matrix<2 x vector<2xf32>>",
        "%0 = spirv.MatrixTimesScalar %m, %f : !spirv.matrix<2 x vector<2xf32>>, f32",
    ),
    "stored-enums": Change(
        15,
        '"spv.MemoryBarrier"() {memory_scope = 1 : i32, memory_semantics = 0x104 : i32} : () -> ()',
        '"spirv.MemoryBarrier"() {memory_scope = #spirv.scope<Device>, '
        "memory_semantics = #spirv.memory_semantics<Release|WorkgroupMemory>} : () -> ()",
    ),
    "local-size": Change(
        15,
        '"my.op"() {abi = #spv.entry_point_abi<local_size = dense<4> : vector<3xi32>>} : () -> ()',
        '"my.op"() {abi = #spirv.entry_point_abi<workgroup_size = [4, 4, 4]>} : () -> ()',
    ),
    "capability": Change(
        15,
        '"my.op"() {needs = #spv.vce<v1.0, [DotProductKHR], []>} : () -> ()',
        '"my.op"() {needs = #spirv.vce<v1.0, [DotProduct], []>} : () -> ()',
    ),
    "atomic": Change(
        17,
        f'%0 = spirv.AtomicUMax "Device" "None" %p, %i : {_SHARED}',
        f"%0 = spirv.AtomicUMax <Device> <None> %p, %i : {_SHARED}",
    ),
    "shuffle": Change(
        17,
        "%0 = spirv.VectorShuffle [3 : i32, 0 : i32] %v : vector<2xf32>, %v : vector<2xf32> -> vector<2xf32>",
        "%0 = spirv.VectorShuffle [3 : i32, 0 : i32] %v, %v : vector<2xf32>, vector<2xf32> -> vector<2xf32>",
    ),
    "dot": Change(
        17,
        "%0 = spirv.UDot %i, %i {format = #spirv.packed_vector_format<PackedVectorFormat4x8Bit>} : (i32, i32) -> i64",
        "%0 = spirv.UDot %i, %i, <PackedVectorFormat4x8Bit> : i32 -> i64",
    ),
    "matrix-load": Change(
        17,
        f'%0 = spirv.KHR.CooperativeMatrixLoad %p, %i, RowMajor ["Volatile"] : {_SHARED} as {_TILE}',
        f"%0 = spirv.KHR.CooperativeMatrixLoad %p, %i, <RowMajor>, <Volatile> : {_SHARED}, i32 -> {_TILE}",
    ),
    "chain": Change(
        19,
        f'%0 = spirv.AccessChain %s[%one] : {_STRUCT}, i32 loc("a.c":12:34)',
        f'%0 = spirv.AccessChain %s[%one] : {_STRUCT}, i32 -> !spirv.ptr<f32, Workgroup> loc("a.c":12:34)',
    ),
    "pointer-chain": Change(
        19,
        f"%0 = spirv.PtrAccessChain %a[%i, %one] : {_ARRAY}, i32, i32",
        f"%0 = spirv.PtrAccessChain %a[%i %one] : {_ARRAY}, i32, i32 -> !spirv.ptr<f32, CrossWorkgroup>",
    ),
    "reduction": Change(
        19,
        '%0 = spirv.GroupNonUniformFMax "Subgroup" "ClusteredReduce" %f cluster_size(%one) : f32',
        "%0 = spirv.GroupNonUniformFMax <Subgroup> <ClusteredReduce> %f cluster_size(%one) : f32, i32 -> f32",
    ),
    "block-read": Change(
        19,
        '%0 = spirv.INTEL.SubgroupBlockRead "Workgroup" %p : vector<2xi32>',
        f"%0 = spirv.INTEL.SubgroupBlockRead %p : {_SHARED} -> vector<2xi32>",
    ),
    "printf": Change(
        19,
        "%0 = spirv.CL.printf %text, %i, %f : (!spirv.ptr<i8, UniformConstant>, (i32, f32)) -> i32",
        "%0 = spirv.CL.printf %text %i, %f : !spirv.ptr<i8, UniformConstant>, i32, f32 -> i32",
    ),
    "gather": Change(
        20,
        "%0 = spirv.ImageDrefGather %picture : !picture, %v : vector<2xf32>, %f : f32 -> vector<4xf32>",
        "%0 = spirv.ImageDrefGather %picture, %v, %f : !picture, vector<2xf32>, f32 -> vector<4xf32>",
    ),
}
