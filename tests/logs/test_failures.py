"""In the log of a real compilation that failed, the only error names the cause."""

import re

import pytest
from marks import analyse
from tools import llvm_tool, mlir_opt, run_capped

BUFFER = "memref<8xf32, #spirv.storage_class<StorageBuffer>>"
ABI = "attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>}"
EXTENSION = "SPV_KHR_storage_buffer_storage_class"
TARGET = f"spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], [{EXTENSION}]>, #spirv.resource_limits<>>"
KERNEL = f"""
module attributes {{gpu.container_module, {TARGET}}} {{
  gpu.module @kernels {{
    gpu.func @k(%buffer: {BUFFER}) kernel {ABI} {{
      %i = gpu.thread_id x
      %x = memref.load %buffer[%i] : {BUFFER}
      %y = arith.negf %x : f32
      memref.store %y, %buffer[%i] : {BUFFER}
      gpu.return
    }}
  }}
}}
"""
POINTER = "!spirv.ptr<!spirv.struct<(f32, i32)>, StorageBuffer>"
SHADER = f"""
spirv.module Logical GLSL450 attributes {{{TARGET}}} {{
  spirv.GlobalVariable @v bind(0, 0) : {POINTER}
  spirv.func @f(%unused: f64) "None" {{
    %pointer = spirv.mlir.addressof @v : {POINTER}
    %whole = spirv.Load "StorageBuffer" %pointer : !spirv.struct<(f32, i32)>
    %elected = spirv.GroupNonUniformElect <Subgroup> : i1
    spirv.Return
  }}
}}
"""
CONVERT = "--convert-gpu-to-spirv"
AFTER_ALL, BEFORE_ALL = "--mlir-print-ir-after-all", "--mlir-print-ir-before-all"
FAILURES = {
    "a missing pass": (KERNEL.replace("arith.negf", "math.sqrt"), CONVERT, "math.sqrt", "run --convert-math-to-spirv"),
    "no workgroup size": (KERNEL.replace(ABI, ""), CONVERT, "gpu.func", "only with spirv.entry_point_abi"),
    "an extension": (KERNEL.replace(EXTENSION, ""), CONVERT, "memref.load", EXTENSION),
    "a capability": (KERNEL.replace("f32", "f64"), CONVERT, "gpu.func", "needs the capability Float64"),
    "a version": (SHADER, "--spirv-update-vce", "spirv.GroupNonUniformElect", "requires min version v1.3"),
    "the verifier": (SHADER, "--decorate-spirv-composite-type-layout", "spirv.Load", "LayoutPass fails on this op"),
}


def errors_of(analysis):
    return [diagnostic for diagnostic in analysis.diagnostics() if diagnostic.severity == "error"]


@pytest.mark.parametrize("printing", [AFTER_ALL, BEFORE_ALL, "--mlir-print-ir-after-failure"])
@pytest.mark.parametrize("failure", FAILURES)
def test_the_only_error_names_the_cause(failure, printing):
    source, failing_pass, op, cause = FAILURES[failure]
    analysis = analyse(mlir_opt(source, "--symbol-dce", failing_pass, printing).stderr)
    (error,) = errors_of(analysis)
    assert (error.code, analysis.source.slice(*error.range).strip('"')) == ("compiler-error", op)
    assert cause in error.message


def test_the_cause_is_told_once_with_a_note_where_it_came_in():
    log = mlir_opt(KERNEL.replace(ABI, ""), "--symbol-dce", "--cse", CONVERT, AFTER_ALL).stderr
    (error,) = analyse(log).diagnostics()
    assert error.notes[-1].message == "the cause is first seen here, after SymbolDCE"


@pytest.mark.parametrize(("printing", "when"), [(AFTER_ALL, "after CSE"), (BEFORE_ALL, "in TestCrashRecoveryPass")])
def test_a_crash_is_an_error(printing, when):
    (error,) = analyse(mlir_opt(KERNEL, "--cse", "--test-pass-crash", printing).stderr).diagnostics()
    assert (error.severity, error.message) == ("error", f"the compiler crashed {when}")


@pytest.mark.parametrize("printing", [AFTER_ALL, BEFORE_ALL])
def test_an_error_that_threads_held_back_still_finds_its_op(printing):
    source, failing_pass, op, _ = FAILURES["a capability"]
    log = mlir_opt(source, "--symbol-dce", failing_pass, printing).stderr
    message = re.search(r"^<stdin>.*?(?=^// -----|\Z)", log, re.MULTILINE | re.DOTALL)[0]
    other_code = f"// -----// IR Dump {'After' if printing == AFTER_ALL else 'Before'} CSE (cse) //----- //\n"
    analysis = analyse(log.replace(message, "") + other_code + "func.func @other() {\n  return\n}\n" + message)
    (error,) = errors_of(analysis)
    assert (error.code, analysis.source.slice(*error.range)) == ("compiler-error", op)
    assert "needs the capability Float64" in error.message


def test_a_crash_quotes_its_assertion():
    assertion = "mlir-opt: Pass.cpp:12: void run(): Assertion `x' failed."
    log = f"// -----// IR Dump Before CSE (cse) //----- //\nmodule {{\n}}\n{assertion}\nStack dump:\n"
    assert [error.message for error in errors_of(analyse(log))] == [f"the compiler crashed in CSE: {assertion}"]


def test_a_log_that_is_cut_off_says_so():
    log = mlir_opt(KERNEL, "--cse", "--symbol-dce", "--cse", AFTER_ALL).stderr
    cut = log[log.index("thread_id") : log.rindex("storage_class")]
    assert [(diagnostic.severity, diagnostic.message[:26]) for diagnostic in analyse(cut).diagnostics()] == [
        ("warning", "the log starts in the midd"),
        ("warning", "the log ends in the middle"),
    ]


def test_a_brace_that_is_missing_from_a_single_dump_is_a_syntax_error():
    errors = errors_of(analyse("// -----// IR Dump After CSE (cse) //----- //\nmodule {\n"))
    assert [error.message for error in errors] == ["this '{' has no matching '}'"]


WIDENING = """
func.func @main(%halves: tensor<61xf16>) -> tensor<61xf32> {
  %floats = arith.extf %halves : tensor<61xf16> to tensor<61xf32>
  return %floats : tensor<61xf32>
}"""


BYTES = """
func.func @main(%a: tensor<16x16xi8>, %b: tensor<16x16xi8>, %c: tensor<16x16xi32>) -> tensor<16x16xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<16x16xi8>, tensor<16x16xi8>) outs(%c : tensor<16x16xi32>) -> tensor<16x16xi32>
  return %r : tensor<16x16xi32>
}"""


@pytest.mark.parametrize(
    ("source", "capability"),
    [(WIDENING, "StorageBuffer16BitAccess"), (BYTES, "StorageBuffer8BitAccess")],
    ids=["halves", "bytes"],
)
def test_a_cast_that_is_left_at_a_buffer_is_explained_by_the_device(source, capability):
    compiler = [llvm_tool("iree-compile", 24), "-"]
    flags = ["--iree-hal-target-device=vulkan", "--iree-vulkan-target=valhall4", "--compile-to=executable-sources"]
    sources = run_capped([*compiler, *flags], source).stdout.replace("|b16|b8", "")
    flags = ["--compile-from=executable-sources", "-o", "/dev/null", AFTER_ALL, "--mlir-disable-threading"]
    (error,) = errors_of(analyse(run_capped([*compiler, *flags], sources).stderr))
    assert f"in a StorageBuffer needs the capability {capability}" in error.message
