from textwrap import dedent

import pytest
from marks import analyse

from spv_lsp.fixes.bulk import fix_in_place
from spv_lsp.fixes.fixer import Fixer
from spv_lsp.text.source import apply_edits

WIDE = "spirv.GlobalVariable @v : !spirv.ptr<!spirv.struct<(f64, i64)>, Private>"


def module(triple, body=WIDE, models="Logical GLSL450"):
    return f"spirv.module {models} requires #spirv.vce<{triple}> {{\n{body}\n}}\n"


def offered(text, index=0, **options):
    analysis = analyse(text, **options)
    return Fixer(analysis).fixes(analysis.diagnostics()[index])


def mended(text, unsafe_too=False, **options):
    analysis = analyse(text, **options)
    fix_in_place(analysis, unsafe_too)
    assert Fixer(analysis).bulk_fixes(unsafe_too) == [], "the fixes do not converge"
    return analysis.source.text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[]", "[Shader, Float64, Int64]"),
        ("[Shader]", "[Shader, Float64, Int64]"),
        ("[Shader,Linkage]", "[Shader,Linkage,Float64,Int64]"),
        ("[\n  Shader,\n  Linkage\n]", "[\n  Shader,\n  Linkage,\n  Float64,\n  Int64\n]"),
        ("[\n\tShader // why\n]", "[\n\tShader, // why\n\tFloat64,\n\tInt64\n]"),
        ("[Shader, Linkage,\n  Matrix, Float64]", "[Shader, Linkage,\n  Matrix, Float64, Int64]"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_layout_is_kept(before, after, newline):
    text, wanted = (module(f"v1.0, {listed}, []").replace("\n", newline) for listed in (before, after))
    assert mended(text) == wanted


def test_each_alternative_is_offered_with_what_it_needs_in_turn():
    body = 'spirv.GlobalVariable @n built_in("NumSubgroups") : !spirv.ptr<i32, Input>'
    assert [(fix.title, fix.preferred) for fix in offered(module("v1.0, [Shader], []", body))] == [
        ("Add GroupNonUniform to 'requires' and raise its version to 1.3", True),
        ("Add Kernel to 'requires' (some devices will no longer run it)", False),
    ]


def test_an_extension_or_the_version_that_absorbed_it():
    body = "spirv.GlobalVariable @v : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>"
    assert [fix.title for fix in offered(module("v1.0, [Shader], []", body))] == [
        "Add SPV_KHR_storage_buffer_storage_class to 'requires'",
        "Add SPV_KHR_variable_pointers to 'requires'",
        "Raise the version of 'requires' to 1.3",
    ]


def test_the_alternative_that_the_specification_wants_is_preferred():
    text = """
        #env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>
        spirv.module Logical GLSL450 attributes {spirv.target_env = #env} {
          spirv.func @f(%p: !spirv.ptr<f32, Workgroup>, %v: f32) "None" {
            %r = spirv.EXT.AtomicFAdd <Workgroup> <None> %p, %v : !spirv.ptr<f32, Workgroup>
            spirv.Return
          }
        }"""
    assert "[Shader, AtomicFloat32AddEXT], [SPV_EXT_shader_atomic_float_add]" in mended(text)


def test_an_alias_that_several_modules_share_is_edited_once():
    text = """
        #vce = #spirv.vce<v1.0, [Shader], []>
        #env = #spirv.target_env<#vce, #spirv.resource_limits<>>
        #same = #env
        spirv.module Logical GLSL450 attributes {spirv.target_env = #same} {
          spirv.GlobalVariable @v : !spirv.ptr<f64, Private>
        }
        spirv.module Logical GLSL450 requires #vce {
          spirv.GlobalVariable @v : !spirv.ptr<vector<2xf64>, Private>
          spirv.GlobalVariable @w : !spirv.ptr<i8, Private>
        }"""
    assert mended(text) == dedent(text).replace("[Shader]", "[Shader, Float64, Int8]")


def test_the_target_of_a_gpu_module_is_mended_for_its_lowering():
    text = """
        gpu.module @k [#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>] {
          gpu.func @f(%x: f32) kernel {
            %r = gpu.subgroup_reduce add %x : (f32) -> f32
            gpu.return
          }
        }"""
    assert "<v1.3, [Shader, GroupNonUniformArithmetic], []>" in mended(text)


def test_nothing_is_edited_for_a_default_target_or_for_what_is_silenced():
    plain = f"spirv.module Logical GLSL450 {{\n{WIDE}\n}}"
    assert offered(plain, target="vulkan1.1") == []
    text = module("v1.0, [Shader], []")
    assert mended(text, severities={"missing-capability": None}) == text


def test_a_lower_version_is_offered_but_never_applied():
    body = """spirv.func @f(%p: !spirv.ptr<i32, Workgroup>, %v: i32) "None" {
        %r = spirv.AtomicCompareExchangeWeak <Workgroup> <None> <None> %p, %v, %v : !spirv.ptr<i32, Workgroup>
        spirv.Return }"""
    text = module("v1.5, [Kernel], []", body, "Logical OpenCL")
    assert [(fix.title, fix.preferred) for fix in offered(text)] == [("Lower the version of 'requires' to 1.3", False)]
    assert mended(text) == text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[Int8, Shader]", "[Shader]"),
        ("[Shader, Int8]", "[Shader]"),
        ("[\n  Shader,\n  Int8\n]", "[\n  Shader\n]"),
        ("[Shader, // a, b\n Int8]", "[Shader // a, b\n ]"),
        ("[Int8 // a, b\n , Shader]", "[ // a, b\n Shader]"),
    ],
)
def test_an_unused_capability_is_removed_with_one_comma(before, after):
    text = module(f"v1.0, {before}, []", "")
    (fix,) = offered(text)
    assert apply_edits(text, list(fix.edits)) == module(f"v1.0, {after}, []", "")


def calling(op, capability, models):
    target = f"#spirv.target_env<#spirv.vce<v1.0, [{capability}], []>, #spirv.resource_limits<>>"
    function = f'spirv.func @f(%x: f32, %y: f64) "None" {{\n%r = {op}\nspirv.Return\n}}'
    return f"spirv.module {models} attributes {{spirv.target_env = {target}}} {{\n{function}\n}}\n"


@pytest.mark.parametrize(
    ("op", "capability", "models", "other"),
    [
        ("spirv.CL.exp %x : f32", "Shader", "Logical GLSL450", "spirv.GL.Exp"),
        ("spirv.GL.InverseSqrt %x : f32", "Kernel", "Logical OpenCL", "spirv.CL.rsqrt"),
        ("spirv.CL.exp %y : f64", "Shader", "Logical GLSL450", None),  # GL.Exp takes no f64
        ("spirv.Undef : vector<8xf32>", "Shader", "Logical GLSL450", None),  # Vector16 implies Kernel
    ],
)
def test_a_shader_never_gains_kernel_nor_a_kernel_shader(op, capability, models, other):
    assert f"[{capability}, Float64]" in mended(calling(op, capability, models))
    analysis = analyse(calling(op, f"{capability}, Float64", models))
    (found,) = (one for one in analysis.diagnostics() if one.code == "missing-capability")
    preferred = [fix.edits[0].text for fix in Fixer(analysis).fixes(found) if fix.preferred]
    assert preferred == ([other] if other else [])


def test_fixing_all_gives_every_math_op_its_counterpart():
    lines = [f"%erf{n} = spirv.CL.erf %x : f32" for n in range(3)]  # these have the diagnostics, and no counterpart
    lines += [f"%exp{n} = spirv.CL.exp %x : f32" for n in range(100)]
    lines += ['%generic = "spirv.CL.exp"(%x) : (f32) -> f32']
    lines += ["%kept = spirv.CL.sin %x : f32  // spv-lsp: ignore[missing-capability]"]
    shader = calling("\n".join(["spirv.Undef : f32", *lines]), "Shader, Float64", "Logical GLSL450")
    kernel = calling("spirv.CL.exp %x : f32", "Kernel, Float64", "Logical OpenCL")
    assert mended(shader + kernel, unsafe_too=True) == shader.replace("CL.exp", "GL.Exp") + kernel
