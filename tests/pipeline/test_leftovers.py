"""Ops that convert one by one, and yet leave something that stops the build or the validator."""

import pytest
from lowered import FINISH, derived, fault, said
from marks import analyse

from spv_lsp.fixes.bulk import fix_in_place
from spv_lsp.reports.pipeline import NoPipeline

PLAIN = f"builtin.module(convert-gpu-to-spirv,{FINISH})"
COMPARISON = "%is_sound = arith.cmpi eq, %a, %b : i32"


def kernel(arguments, body, capabilities="Shader", beside=""):
    triple = f"#spirv.vce<v1.3, [{capabilities}], [SPV_KHR_storage_buffer_storage_class]>"
    target = f"spirv.target_env = #spirv.target_env<{triple}, api=Vulkan, #spirv.resource_limits<>>"
    abi = "spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>"
    function = (
        f"gpu.func @main({arguments}) kernel attributes {{{abi}}} {{\n%t = gpu.thread_id x\n{body}\ngpu.return\n}}"
    )
    return f"module attributes {{{target * bool(capabilities)}}} {{\ngpu.module @m {{\n{beside}{function}\n}}\n}}\n"


def widening(narrow, wide, capabilities):
    body = f"""%v = memref.load %x[%t] : memref<64x{narrow}>
        %w = arith.{"extf" if "f" in narrow else "extsi"} %v : {narrow} to {wide}
        memref.store %w, %y[%t] : memref<64x{wide}>"""
    return kernel(f"%x: memref<64x{narrow}>, %y: memref<64x{wide}>", body, capabilities)


def with_unsafe_fixes(text):
    analysis = analyse(text)
    fix_in_place(analysis, unsafe_too=True)
    return analysis.source.text


NARROW_LOADS = [
    ("f16", "f32", "Float16", "StorageBuffer16BitAccess"),
    ("vector<4xf16>", "vector<4xf32>", "Float16", "StorageBuffer16BitAccess"),
    ("vector<4xi8>", "vector<4xi32>", "Int8", "StorageBuffer8BitAccess"),
]


@pytest.mark.parametrize(("narrow", "wide", "arithmetic", "storage"), NARROW_LOADS)
def test_a_load_needs_the_storage_of_a_type_that_the_target_computes_in(narrow, wide, arithmetic, storage):
    text = widening(narrow, wide, f"Shader, {arithmetic}")
    assert "can only contain spirv.* ops" in fault(text, PLAIN)
    cause = f"memref.load cannot emulate {narrow} in a StorageBuffer, so it needs the capability {storage}"
    assert f"error[missing-capability]: {cause}" in said(text)
    assert fault(with_unsafe_fixes(text), PLAIN) == ""


@pytest.mark.parametrize(("narrow", "wide", "arithmetic", "storage"), NARROW_LOADS)
def test_the_remedy_for_a_miscompiled_load_converts(narrow, wide, arithmetic, storage):
    text = widening(narrow, wide, "Shader")
    (warning,) = said(text)
    assert f"give the target {arithmetic} and {storage}" in warning
    fixed = with_unsafe_fixes(text)
    assert (said(fixed), fault(fixed, PLAIN)) == ([], "")


@pytest.mark.parametrize(("carried", "converts_in_19"), [("index", False), ("i16", False), ("i32", True)])
def test_an_old_while_loop_carries_only_types_that_stay(carried, converts_in_19):
    body = f"""%last = scf.while (%n = %start) : ({carried}) -> {carried} {{
          %more = arith.cmpi ne, %n, %end : {carried}
          scf.condition(%more) %n : {carried}
        }} do {{
        ^body(%m: {carried}):
          %next = arith.xori %m, %end : {carried}
          scf.yield %next : {carried}
        }}"""
    text = kernel(f"%start: {carried}, %end: {carried}", body)
    for release, converts in (19, converts_in_19), (22, True):
        assert (fault(text, PLAIN, release=release) == "") == converts
        assert isinstance(derived(text, release=release), NoPipeline) != converts


@pytest.mark.parametrize(
    "head",
    ["linalg.exp", "linalg.abs", "linalg.elementwise kind=#linalg.elementwise_kind<tanh>", "linalg.map {math.sin}"],
)
def test_a_linalg_op_leaves_its_math(head):
    text = kernel(
        "%x: memref<64xf32>, %y: memref<64xf32>", f"{head} ins(%x : memref<64xf32>) outs(%y : memref<64xf32>)"
    )
    assert "convert-linalg-to-loops,convert-math-to-spirv" in str(derived(text))
    assert fault(text, derived(text)) == ""


def passing_a_buffer(capabilities):
    helper = """func.func @at(%m: memref<64xf32>, %i: index) -> f32 {
        %v = memref.load %m[%i] : memref<64xf32>
        return %v : f32
        }\n"""
    body = "%r = func.call @at(%x, %t) : (memref<64xf32>, index) -> f32\nmemref.store %r, %x[%t] : memref<64xf32>"
    return kernel("%x: memref<64xf32>", body, capabilities, helper)


def test_a_shader_cannot_pass_a_buffer_to_a_function():
    text = passing_a_buffer("Shader")
    assert "variable pointers" in fault(text, derived(text))
    (warning,) = said(text, str(derived(text)))
    assert warning.startswith("warning[invalid-after-lowering]: func.call passes a memref")


def test_passes_that_follow_an_attached_target_are_checked_under_it():
    assert "does not see the kernel's target" in derived(passing_a_buffer("")).reason


def test_the_attempt_fails_at_the_op_that_stands_in_the_way():
    body = "%s = math.sin %v : f32\n%e = math.erf %s : f32\nmemref.store %e, %x[%t] : memref<64xf32>"
    text = kernel("%v: f32, %x: memref<64xf32>", body)
    assert "math.erf" in fault(text, derived(text).attempt)


@pytest.mark.parametrize(
    "body",
    [
        "memref.copy %x, %y : memref<8xf32> to memref<8xf32>",
        "affine.for %i = 0 to 8 {\n%v = affine.load %x[%i] : memref<8xf32>\naffine.store %v, %y[%i] : memref<8xf32>\n}",
        'cf.assert %is_sound, "unsound"',
    ],
)
def test_an_op_that_folding_does_not_remove_is_an_error_under_the_runner(body):
    text = kernel("%x: memref<8xf32>, %y: memref<8xf32>, %a: i32, %b: i32", f"{COMPARISON}\n{body}")
    assert "failed to legalize" in fault(text, "builtin.module(test-vulkan-runner-pipeline)")
    assert [line.partition(":")[0] for line in said(text, "vulkan-runner")] == ["error[needs-earlier-pass]"]


def test_a_linalg_op_on_arguments_of_open_size_has_no_pipeline():
    text = kernel(
        "%x: memref<?xf32>, %y: memref<?xf32>", "linalg.copy ins(%x : memref<?xf32>) outs(%y : memref<?xf32>)"
    )
    assert "makes memref.dim of linalg.copy" in derived(text).reason
    assert "memref.dim" in fault(text, f"builtin.module(convert-linalg-to-loops,convert-gpu-to-spirv,{FINISH})")


def test_a_function_with_no_body_has_no_pipeline():
    text = kernel("%v: f32", "%r = func.call @far(%v) : (f32) -> f32", beside="func.func private @far(f32) -> f32\n")
    assert derived(text).reason == "func.func cannot be lowered: nothing defines it; give it a body"
    assert "external functions" in fault(text, derived(text).attempt)
