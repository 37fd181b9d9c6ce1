"""An error about a target appears exactly where MLIR's own passes fail."""

# ruff: noqa: SIM905 (lists of names read better as text)

import random
import re
from bisect import bisect
from itertools import accumulate

import pytest
from marks import analyse
from tools import mlir_opt

from spv_lsp.dialect.releases import load

RELEASES = [16, 17, 19, 20, 21, 22]
CODES = {"missing-capability", "missing-extension", "version-too-low", "version-too-high", "not-convertible"}


def verdicts(texts, flag, release):
    """The first error of each text, or None. One run of mlir-opt judges them all."""
    run = mlir_opt("\n// -----\n".join(texts), "--split-input-file", flag, release=release)
    assert run.returncode in (0, 1), run.stderr[-2000:]
    ends = list(accumulate(text.count("\n") + 2 for text in texts))
    found = {}
    for error in re.finditer(r"(?m)^(?:within split at )?<stdin>:(\d+)(?: offset )?:\S+ error: (.*)", run.stderr):
        found.setdefault(bisect(ends, int(error[1])), error[2])
    return [found.get(index) for index in range(len(texts))]


def errors(text, release):
    found = analyse(text, release=release).diagnostics()
    errors = [one.message for one in found if one.severity == "error" and one.code in CODES]
    return errors or [one.message for one in found if one.code == "needs-earlier-pass"]


def environment(release, version, names):
    enums = load(release).enums
    lists = (", ".join(name for name in names if name in enums[enum].cases) for enum in ("Capability", "Extension"))
    return "#spirv.target_env<#spirv.vce<v{}, [{}], [{}]>, #spirv.resource_limits<>>".format(version, *lists)


IMAGE = "!spirv.image<{}, {}, NoDepth, Arrayed, SingleSampled, NoSampler, {}>"
TYPES = [
    *"i8 si16 i64 f16 bf16 f64 vector<8xf32> vector<2xi16> !spirv.rtarray<f32> !spirv.array<2xi8>".split(),
    "!spirv.matrix<2xvector<2xf16>>",
    "!spirv.coopmatrix<8x8xi8, Subgroup, MatrixA>",
    "!spirv.arm.tensor<2xf32>",
    IMAGE.format("f16", "Dim1D", "Rg16f"),
    IMAGE.format("f32", "Cube", "Unknown"),
    *(
        f"!spirv.ptr<{pointee}, {storage_class}>"
        for pointee in ("i8", "f16", "bf16", "!spirv.struct<(i16, !spirv.ptr<i8, Workgroup>)>")
        for storage_class in ("Input", "Uniform", "StorageBuffer", "PushConstant", "PhysicalStorageBuffer")
    ),
]
OPS = [
    *(("%r = spirv.Undef : T", of) for of in TYPES),
    ('spirv.Return } spirv.func @g(%a: T) "None" {', "i64"),
    ("spirv.Return } spirv.GlobalVariable @v : !spirv.ptr<T, Private> spirv.func @g() \"None\" {", "f64"),
    ("spirv.Return ^next(%a: T):", "i64"),
    ("%r = spirv.SDot %x, %x : T -> i32", "vector<4xi8>"),
    ("%r = spirv.UDot %x, %x : T -> i32", "vector<2xi16>"),
    ("%r = spirv.SUDot %x, %x, <PackedVectorFormat4x8Bit> : T -> i32", "i32"),
    ("%r = spirv.Dot %x, %x : T -> bf16", "vector<2xbf16>"),
    ("%c = spirv.Undef : i1 %r = spirv.Select %c, %x, %x : i1, T", "vector<2xf32>"),
    ("%r = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %x : T -> T", "i32"),
    ("%r = spirv.GroupIAdd <Workgroup> <InclusiveScan> %x : T", "i32"),
    ("%r = spirv.GroupNonUniformRotateKHR <Subgroup> %x, %x : T, T -> T", "i32"),
    ("spirv.MemoryBarrier <QueueFamily>, <AcquireRelease|UniformMemory>", "i32"),
    ('%r = spirv.Load "Function" %x ["NonPrivatePointer"] : i32', "!spirv.ptr<i32, Function>"),
]  # fmt: skip
FEATURES = """Int8 Int16 Int64 Float16 Float64 Vector16 BFloat16TypeKHR BFloat16DotProductKHR CooperativeMatrixKHR
    TensorsARM Image1D StorageImageExtendedFormats StorageInputOutput16 StorageUniform16 StorageBuffer16BitAccess
    StorageBuffer8BitAccess UniformAndStorageBuffer8BitAccess StoragePushConstant8 StoragePushConstant16 Shader
    PhysicalStorageBufferAddresses DotProduct DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked
    Groups GroupNonUniformArithmetic GroupNonUniformRotateKHR VulkanMemoryModel SPV_KHR_bfloat16 SPV_ARM_tensors
    SPV_KHR_cooperative_matrix SPV_KHR_8bit_storage SPV_KHR_16bit_storage SPV_KHR_storage_buffer_storage_class
    SPV_KHR_physical_storage_buffer SPV_KHR_integer_dot_product SPV_KHR_vulkan_memory_model""".split()


def spirv_module(op, of, target):
    body = f"%x = spirv.Undef : {of}\n" * ("%x" in op) + re.sub(r"\bT\b", of, op)
    body = re.sub(r" (?=%r =|\^next|spirv.func|spirv.Global|})", "\n", body)
    head = f"spirv.module Logical OpenCL attributes {{spirv.target_env = {target}}}"
    return f'{head} {{\nspirv.func @f() "None" {{\n{body}\nspirv.Return\n}}\n}}'


def disagreements(texts, flag, release, is_about_target, misses_too=True):
    rejected = agreed = 0
    wrong = []
    for text, verdict in zip(texts, verdicts(texts, flag, release), strict=True):
        if verdict is None or re.search(is_about_target, verdict):
            found = errors(text, release)
            if bool(found) == bool(verdict):
                agreed, rejected = agreed + 1, rejected + bool(verdict)
            elif found or misses_too:
                wrong.append(f"{text}\nMLIR: {verdict}\nus: {found}")
    assert wrong or 10 < rejected < agreed - 10, "the sample must have both outcomes"
    return wrong


@pytest.mark.parametrize("release", RELEASES)
def test_errors_agree_with_update_vce(release, rounds=3):
    rng = random.Random(release)
    texts = []
    for op, of in OPS * rounds:
        names = ["Kernel", *(name for name in FEATURES if rng.random() < 0.7)]
        texts.append(spirv_module(op, of, environment(release, rng.choice(["1.0", "1.3", "1.4", "1.5", "1.6"]), names)))
    assert disagreements(texts, "--spirv-update-vce", release, "requires (at least|min version)") == []


ARITHMETIC = [
    *(("arith.muli %x, %x : T", of) for of in "i8 i24 i64 i128 index vector<5xi32> vector<8xi32>".split()),
    *(("arith.addf %x, %x : T", of) for of in "f16 f32 f64 vector<2x2xf32> vector<1xf64>".split()),
    *((f"arith.{op} %x, %y : T", of) for op in ("divui", "remui", "maxsi", "cmpi ult,") for of in ("i16", "i64")),
    ("arith.cmpf olt, %x, %y : T", "f64"),
    ("arith.select %c, %x, %y : T", "i64"),
    ("arith.extf %x : T to f64", "f32"),
    ("arith.trunci %x : T to i8", "i32"),
    ("arith.constant 0.1 : f64", "f32"),
]  # fmt: skip
GPU = [
    *(
        (f"gpu.{op} : (T) -> T", of)
        for op, types in {
            "all_reduce add %x {}": "f16 f32 i64 i1",
            "all_reduce mul %x uniform {}": "f32 i8",
            "all_reduce xor %x {}": "i32",
            "subgroup_reduce add %x uniform": "f32 f64 vector<2xf32>",
            "subgroup_reduce maxui %x": "i32",
            "subgroup_reduce add %x cluster(size = 4)": "f32",
            "subgroup_reduce add %x uniform cluster(size = 4)": "i32",
            "subgroup_reduce add %x cluster(size = 4, stride = 2)": "f32",
        }.items()
        for of in types.split()
    ),
    *((f"gpu.shuffle {mode} %x, %one, %lanes : T", "f32") for mode in ("xor", "idx", "up", "down")),
    ("gpu.shuffle xor %x, %one, %one : T", "f32"),
    ("gpu.shuffle xor %x, %one, %y : T", "i32"),
    *((f"gpu.rotate %x, 1, {width} : T", "f32") for width in (16, 64)),
    *(("memref.load %x[%i] : T", f"memref<4x{of}>") for of in ("f32", "i8", "f16", "f64", "vector<8xf32>")),
]
KERNEL_FEATURES = """Int8 Int16 Int64 Float16 Float64 Vector16 Groups GroupNonUniformArithmetic GroupNonUniformClustered
    GroupUniformArithmeticKHR GroupNonUniformShuffle GroupNonUniformShuffleRelative GroupNonUniformRotateKHR
    StorageBuffer8BitAccess StorageBuffer16BitAccess SPV_KHR_storage_buffer_storage_class SPV_KHR_8bit_storage
    SPV_KHR_16bit_storage""".split()
ABI = "spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>"


def before_lowering(op, of, target, in_kernel):
    results = "%r, %valid" if re.match("gpu.(shuffle|rotate)", op) else "%r"
    signature = f"@f(%x: {of}, %y: {of}, %c: i1, %i: index)"
    body = f"%one = arith.constant 1 : i32\n%lanes = arith.constant 32 : i32\n{results} = " + re.sub(r"\bT\b", of, op)
    if not in_kernel:
        return f"module attributes {{spirv.target_env = {target}}} {{\nfunc.func {signature} {{\n{body}\nreturn\n}}\n}}"
    function = f"gpu.func {signature} kernel attributes {{{ABI}}} {{\n{body}\ngpu.return\n}}"
    head = f"module attributes {{gpu.container_module, spirv.target_env = {target}}}"
    return f"{head} {{\ngpu.module @k {{\n{function}\n}}\n}}"


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("in_kernel", [False, True], ids=["arith", "gpu"])
def test_errors_agree_with_the_conversions(release, in_kernel, rounds=2):
    rng = random.Random(release)
    texts = []
    for op, of in (GPU + ARITHMETIC if in_kernel else ARITHMETIC * 2) * rounds:
        base = ["Shader"] if "memref" in op or rng.random() < 0.6 else ["Kernel", "Addresses"]
        names = [*base, *(name for name in KERNEL_FEATURES if rng.random() < 0.6)]
        texts.append(before_lowering(op, of, environment(release, rng.choice(["1.0", "1.3", "1.5"]), names), in_kernel))
    flag = "--convert-gpu-to-spirv" if in_kernel else "--convert-arith-to-spirv"
    assert disagreements(texts, flag, release, "legalize|emulation", misses_too=release == 22) == []
