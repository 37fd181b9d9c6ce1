"""The minimal triple, held against the real spirv-val."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
from marks import analyse
from validator import complaint

from spv_lsp.fixes.minimal_triple import minimal_triple_fix
from spv_lsp.reports.minimal_triple import modules_of, requirements_of
from spv_lsp.requirements.of_ops import requirement_uses_of, requirements_of_uses
from spv_lsp.text.source import apply_edits


def shader(body="", declarations="", models="Logical GLSL450", interface=""):
    return f"""spirv.module {models} REQUIRES {{
      {declarations}
      spirv.func @main() "None" {{
        {body}
        spirv.Return
      }}
      spirv.EntryPoint "GLCompute" @main{interface}
      spirv.ExecutionMode @main "LocalSize", 1, 1, 1
    }}"""


def library(arguments, body="", models="Logical GLSL450"):
    return f'spirv.module {models} REQUIRES {{\n spirv.func @f({arguments}) "None" {{\n{body}\nspirv.Return\n}}\n}}'


BYTES = "!spirv.ptr<!spirv.struct<(!spirv.rtarray<i8, stride=1> [0])>, StorageBuffer>"
IMAGE = "!spirv.image<f32, {}, NoDepth, {}, SingleSampled, NoSampler, {}>"
LINE, CUBES = IMAGE.format("Dim1D", "NonArrayed", "Rg16f"), IMAGE.format("Cube", "Arrayed", "R32f")
OPENCL = "Physical64 OpenCL"
MODULES = {
    "empty shader": shader(),
    "no entry point": library(""),
    "wide scalars": shader("%a = spirv.Constant 1 : i64\n %b = spirv.Constant 1.0 : f64"),
    "bytes in a buffer": shader(declarations=f"spirv.GlobalVariable @b bind(0, 0) : {BYTES}"),
    "listed buffer": shader(
        declarations="spirv.GlobalVariable @p : !spirv.ptr<f32, Private>",
        body="%p = spirv.mlir.addressof @p : !spirv.ptr<f32, Private>",
        interface=", @p",
    ),
    "built-in": shader(declarations='spirv.GlobalVariable @n built_in("DrawIndex") : !spirv.ptr<i32, Input>'),
    "spec constant": shader(declarations="spirv.SpecConstant @s spec_id(1) = 1 : i64"),
    "decoration": library("%a: i32", "%r = spirv.IAdd %a, %a {no_signed_wrap} : i32"),
    "reduction": library("%a: f32", "%r = spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %a : f32 -> f32"),
    "uniform product": library("%a: f32", "%r = spirv.KHR.GroupFMul <Workgroup> <Reduce> %a : f32", OPENCL),
    "long vector": library("%a: vector<8xf16>", models=OPENCL),
    "select": library("%c: i1, %a: vector<2xf32>", "%r = spirv.Select %c, %a, %a : i1, vector<2xf32>"),
    "wide atomic": library(
        "%p: !spirv.ptr<i64, Workgroup>, %v: i64",
        "%r = spirv.AtomicIAdd <Workgroup> <None> %p, %v : !spirv.ptr<i64, Workgroup>",
    ),
    "float atomic": library(
        "%p: !spirv.ptr<f64, Workgroup>, %v: f64",
        "%r = spirv.EXT.AtomicFAdd <Workgroup> <None> %p, %v : !spirv.ptr<f64, Workgroup>",
    ),
    "dot product": library("%a: vector<2xi16>", "%r = spirv.SDot %a, %a : vector<2xi16> -> i32"),
    "1D image": library(f"%i: {LINE}, %at: i32", f"%r = spirv.ImageRead %i, %at : {LINE}, i32 -> vector<4xf32>"),
    "cube array": library(
        f"%i: {CUBES}, %at: vector<3xi32>", f"%r = spirv.ImageRead %i, %at : {CUBES}, vector<3xi32> -> vector<4xf32>"
    ),
    "device scope": library(
        "", "spirv.MemoryBarrier <Device>, <AcquireRelease|WorkgroupMemory>", models="Logical Vulkan"
    ),
    "cooperative matrix": library("%m: !spirv.coopmatrix<8x8xf32, Subgroup, MatrixA>", models="Logical Vulkan"),
    "physical buffer": library("%a: i64", models="PhysicalStorageBuffer64 GLSL450"),
    "bf16": library("%a: bf16"),
}


def deduced(text, **options):
    analysis = analyse(text, **options)
    return requirements_of(analysis, modules_of(analysis)[0])


@pytest.mark.parametrize("name", MODULES)
def test_the_triple_is_sufficient_and_nothing_can_be_dropped(name):
    def requiring(triple):
        return MODULES[name].replace("REQUIRES", f"requires {triple}")

    triple = deduced(MODULES[name].replace("REQUIRES", "")).triple
    assert complaint(requiring(triple)) == ""
    assert [one.message for one in analyse(requiring(triple)).diagnostics()] == []
    smaller = [triple.without(item) for item in (*triple.capabilities, *triple.extensions)]
    if triple.version > (1, 0):
        smaller.append(replace(triple, version=(1, triple.version[1] - 1)))
    for less in smaller:
        assert complaint(requiring(less)).startswith("spirv-val"), f"{less} does as well as {triple}"


def test_a_variable_pointer_is_deduced():
    pointer = "!spirv.ptr<f32, Workgroup>"
    text = library(f"%c: i1, %p: {pointer}", f"%r = spirv.Select %c, %p, %p : i1, {pointer}")
    triple = deduced(text.replace("REQUIRES", "")).triple
    assert "VariablePointers" in triple.capabilities
    assert complaint(text.replace("REQUIRES", f"requires {triple}")) == ""


MINIMAL = "#spirv.vce<v1.0, [Shader, Linkage], []>"
GENERIC = """"spirv.module"() <{{addressing_model = #spirv.addressing_model<Logical>,
    memory_model = #spirv.memory_model<GLSL450>{}}}> ({{\n^entry:\n}}) : () -> ()"""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("spirv.module @m Logical GLSL450 {\n}", f"spirv.module @m Logical GLSL450 requires {MINIMAL} {{\n}}"),
        (
            "#t = #spirv.vce<v1.5, [], []>\nspirv.module Logical GLSL450 requires #t {\n}",
            f"#t = #spirv.vce<v1.5, [], []>\nspirv.module Logical GLSL450 requires {MINIMAL} {{\n}}",
        ),
        (
            "spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [\nInt8, // a, b\nShader, // c\nInt16 // d\n],"
            " [SPV_KHR_8bit_storage, // e\nSPV_KHR_16bit_storage]> {\n}",
            f"spirv.module Logical GLSL450 requires // a, b\n// c\n// d\n// e\n{MINIMAL} {{\n}}",
        ),
        (GENERIC.format(""), GENERIC.format(f", vce_triple = {MINIMAL}")),
    ],
)
def test_it_is_written_once(before, after):
    analysis = analyse(before)
    fix = minimal_triple_fix(analysis, requirements_of(analysis, *modules_of(analysis)))
    assert apply_edits(before, list(fix.edits)) == after
    assert deduced(after).fix() is None


TABLE = shader(declarations="spirv.GlobalVariable @table {non_writable} : !spirv.ptr<f32, Private>")
BARRIER = library("", "spirv.ControlBarrier <Workgroup>, <Workgroup>, <None>").removesuffix("}") + (
    'spirv.EntryPoint "Vertex" @f\n}'
)


def requiring(text, version):
    return text.replace("REQUIRES", f"requires #spirv.vce<v{version}, [Shader], []>" if version else "")


def after_writing(text, may_try=True):
    analysis = analyse(text)
    fix = minimal_triple_fix(analysis, requirements_of(analysis, modules_of(analysis)[0]), may_try)
    return apply_edits(text, fix.edits if fix else ())


@pytest.mark.parametrize(
    ("text", "lowest"), [(TABLE, "1.4"), (BARRIER, "1.3"), (shader(), "1.0")], ids=["table", "barrier", "plain"]
)
def test_the_version_that_is_written_is_the_lowest_that_spirv_val_accepts(text, lowest):
    for written in ("1.6", lowest, None):
        assert after_writing(requiring(text, written)).split() == requiring(text, lowest).split()
    assert complaint(requiring(text, lowest), f"spv{lowest}") == ""


def test_a_version_that_was_not_tried_is_not_lowered():
    text = requiring(TABLE, "1.6")
    assert after_writing(text.replace("[Shader]", "[Shader, Int8]"), may_try=False) == text


def test_what_cannot_be_seen_to_be_used_is_kept():
    text = library("").replace("REQUIRES", "requires #spirv.vce<v1.5, [Shader, Int8, RuntimeDescriptorArray], []>")
    assert str(deduced(text).triple).endswith("[Linkage, RuntimeDescriptorArray], [SPV_EXT_descriptor_indexing]>")


def test_a_module_with_an_error_gets_no_edit():
    found = deduced(library("", "%r = spirv.Nope").replace("REQUIRES", ""))
    assert not found.is_complete
    assert found.fix() is None


def run(*arguments, text=""):
    command = [sys.executable, "-m", "spv_lsp", "requirements", *arguments]
    return subprocess.run(command, input=text, capture_output=True, text=True, timeout=60, check=False)


def test_the_command_names_the_line_behind_each_item():
    text = MODULES["wide scalars"].replace("REQUIRES", "")
    plain = run("-", text=text)
    assert plain.returncode == 0
    assert "module requires #spirv.vce<v1.0, [Shader, Int64, Float64], []>\n" in plain.stdout
    assert "  capability Float64\n    line 5: f64\n" in plain.stdout
    (module,) = json.loads(run("--format", "json", "-", text=text).stdout)["modules"]
    cause = {"subject": "f64", "line": 5, "column": 28}
    assert module["items"][-1] == {"kind": "capability", "name": "Float64", "causes": [cause], "more": 0}


def test_the_commands_exit_codes(tmp_path):
    assert run("-", text=library("", "%r = spirv.Nope").replace("REQUIRES", "")).returncode == 1
    missing = run(str(tmp_path / "absent.mlir"))
    assert missing.returncode == 2
    assert "absent.mlir" in missing.stderr


def test_a_groups_key_tells_what_its_ops_require():
    buffer = "spirv.GlobalVariable @v bind(0, 0) : !spirv.ptr<!spirv.struct<(f16 [0], i64 [8])>, StorageBuffer>"
    text = shader("%wide = spirv.Constant 1.0 : f64", buffer).replace("REQUIRES", "")
    ops = {statement.parsed for statement in analyse(text).document.statements() if statement.is_op}
    by_key = {op: requirements_of_uses(op.plan.requirements, op.dialect) for op in ops}
    assert by_key == {op: {use.requirement for use in requirement_uses_of(op)} for op in ops}
    assert {"Float64", "Int64"} <= {name for each in by_key.values() for one in each for name in one.names}
