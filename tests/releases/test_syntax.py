"""Hand-parsed syntax at the edges of its releases, against the two releases of MLIR that CI has."""

import pytest
from marks import analyse
from older_syntax import in_function
from tools import mlir_opt

from spv_lsp.dialect.releases import RELEASES

CHAIN = "spirv.AccessChain %a[{}] : !spirv.ptr<!spirv.array<2 x f32>, CrossWorkgroup>, i32"
# With the releases that accept each.
STATEMENTS = {
    "spirv.Undef : !spirv.array<2 x bf16>": range(21, 25),
    "spirv.Undef : !spirv.array<2 x f32, stride=-4>": RELEASES,
    "spirv.Undef : !spirv.array<2 x f32, stride=0>": [],
    "spirv.Undef : !spirv.struct<(f32), Block>": [22, 24],
    "spirv.Undef : !spirv.struct<(f32 [0, MatrixStride=16])>": RELEASES,
    "spirv.Undef : !spirv.struct<(f32 [0, MatrixStride=16 : i32])>": [22, 24],
    "spirv.Undef : !spirv.coopmatrix<4x4xf32, Subgroup>": [15, 16],
    "spirv.Undef : !spirv.NV.coopmatrix<4x4xf32, Subgroup>": [17],
    "spirv.Undef : !spirv.jointmatrix<4x4xf32, RowMajor, Subgroup>": range(16, 20),
    "spirv.MemoryBarrier Device, Acquire": [15],
    "spirv.MemoryBarrier Device, Acquire|UniformMemory": [],
    "spirv.CompositeConstruct %f, %f : vector<2xf32>": [15],
    "spirv.CompositeConstruct %f : vector<2xf32>": [],
    "spirv.CompositeConstruct %f, %i : vector<2xf32>": [],
    'spirv.AtomicIAdd "Device" "None" %p, %f : !spirv.ptr<i32, Workgroup>': [],
    'spirv.GroupNonUniformIAdd "Subgroup" "Reduce" %i {my.note} : i32': [],
    f'%0 = {CHAIN.format("%i")}\n%1 = spirv.Load "CrossWorkgroup" %0 : f32': range(15, 20),
    f'%0 = {CHAIN.format("%i")}\n%1 = spirv.Load "CrossWorkgroup" %0 : i32': [],
    CHAIN.format("%i, %i"): [],
    'spirv.Store "Workgroup" %p, %i : i32 {my.note}': [],
    'spirv.SpecConstantOperation wraps "spirv.Not"(%one) : (i32) -> i32 {my.note}': RELEASES,
    'spirv.Variable bind(0, 1) built_in("Position") : !spirv.ptr<f32, Function>': [],
}


def accepts(text, release):
    return not any(found.severity == "error" for found in analyse(text, release=release).diagnostics())


@pytest.mark.parametrize("statement", STATEMENTS)
def test_the_releases_that_accept(statement):
    accepting = [release for release in RELEASES if accepts(in_function(statement, release), release)]
    assert accepting == [release for release in RELEASES if release in STATEMENTS[statement]]


@pytest.mark.parametrize("release", [15, 22])
@pytest.mark.parametrize("statement", STATEMENTS)
def test_mlir_agrees(statement, release):
    process = mlir_opt(in_function(statement, release), release=release)
    assert (process.returncode == 0) == (release in STATEMENTS[statement]), process.stderr


@pytest.mark.parametrize("key", ["builtin", "built_in"])
def test_both_keys_name_a_built_in_up_to_21(key):
    text = f'spirv.GlobalVariable @v {{{key} = "Position"}} : !spirv.ptr<vector<4xf32>, Output>'
    (variable,) = analyse(text, release=21).document.statements()
    assert variable.parsed.attributes["built_in"].value == "Position"
