"""A test is judged as far as its RUN lines go."""

import pytest
from gpu_kernels import kernel
from marks import analyse, at_cursor
from rules.case_files import CASES
from tools import llvm_tool, run_capped

from spv_lsp.checks.codes import CODES
from spv_lsp.checks.rules import all_codes
from spv_lsp.ide.hover.words import hover
from spv_lsp.text.source import Position, Range

SERIALIZE = "mlir-translate --no-implicit-module --serialize-spirv"
# Each line goes further than the one before it, and reaches one more example.
LADDER = [
    ("mlir-opt %s", "type-not-allowed"),
    ("mlir-opt %s --convert-gpu-to-spirv --convert-arith-to-spirv", "not-convertible"),
    ("mlir-opt %s --pass-pipeline='builtin.module(spirv.module(spirv-update-vce))'", "missing-capability"),
    (f"{SERIALIZE} %s", "unknown-built-in"),
    (f"%if spirv-tools %{{ {SERIALIZE} %s | spirv-val %}}", "recursive-call"),
    (f"{SERIALIZE} %s -o %t && spirv-val --target-env vulkan1.1 %t", "unbound-resource"),
    ("mlir-opt %s | mlir-runner --shared-libs=%mlir_vulkan_runtime", "resource-limit"),
]


def codes(run_lines, text, **options):
    script = "".join(f"// RUN: {line}\n" for line in run_lines)
    return {diagnostic.code for diagnostic in analyse(script + text, **options).diagnostics()}


@pytest.mark.parametrize("rung", range(len(LADDER)), ids=[code for _, code in LADDER])
def test_a_fault_shows_once_a_line_reaches_it(rung):
    lines, code = [line for line, _ in LADDER], LADDER[rung][1]
    assert code in codes(lines[rung : rung + 1], all_codes()[code].bad)
    assert rung == 0 or code not in codes(lines[:rung], all_codes()[code].bad)


def test_a_round_trip_gets_only_what_the_verifier_says():
    """Of every code that there is, so also of one that is added later."""
    examples = {name: code.bad for name, code in all_codes().items() if "RUN:" not in code.bad}
    shown = {name for name, text in examples.items() if name in codes(["mlir-opt %s"], text)}
    assert {name for name in shown if all_codes()[name].severity != "error"} <= {code.name for code in CODES}
    assert "type-not-allowed" in shown
    assert shown.isdisjoint(["missing-capability", "missing-extension", "version-too-low", "not-convertible"])


def test_what_a_round_trip_is_told_of_makes_it_fail():
    """Many of the serializer's faults give a wrong binary, of which only spirv-val complains."""
    flags = ["--no-implicit-module", "--test-spirv-roundtrip"]
    cases = [case for case in CASES if case.file.startswith("serializer/") and case.code != "ok" and case.release == 22]
    told = [case for case in cases if case.code in codes([f"mlir-translate %s {' '.join(flags)}"], case.bad)]
    assert {"unwritable-op", "unwritable-type", "late-declaration"} <= {case.code for case in told}
    command = [llvm_tool("mlir-translate"), *flags]
    assert [case.name for case in told if run_capped(command, case.bad).returncode == 0] == []


@pytest.mark.parametrize("line", ["", "mlir-opt", "nothing is stored in a dry run"])
def test_a_run_line_that_never_names_the_file_hides_nothing(line):
    assert "missing-capability" in codes([line], all_codes()["missing-capability"].bad)


def test_not_and_xfail_turn_the_expectation_round():
    text = all_codes()["type-not-allowed"].bad
    assert codes(["not mlir-opt %s"], text) == set()
    assert codes(["mlir-opt %s"], f"// XFAIL: *\n{text}") == set()
    assert codes(["not mlir-opt %s --cse", "mlir-opt %s"], text) == {"type-not-allowed"}
    assert codes([f"{SERIALIZE} %s | not spirv-val"], all_codes()["recursive-call"].bad) == set()


def test_no_tool_of_a_test_reads_the_target_of_the_settings():
    text = 'spirv.module Logical GLSL450 {\n  spirv.func @f(%x: f64) "None" {\n    spirv.Return\n  }\n}\n'
    assert "missing-capability" in codes([], text, target="vulkan1.1")
    assert codes(["mlir-opt %s --spirv-update-vce"], text, target="vulkan1.1") == set()


def test_what_spirv_val_lets_pass_is_left_to_the_device():
    text = """spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage%s], []> {
      spirv.GlobalVariable @v : !spirv.ptr<f16, Input>\n}"""
    assert codes([f"{SERIALIZE} %s | spirv-val"], text % "") == {"missing-capability"}
    assert codes([f"{SERIALIZE} %s | spirv-val"], text % ", Float16") == set()


def test_a_test_that_does_not_split_is_one_text():
    text = "!t = i32\n// -----\nfunc.func private @f(!t)\n"
    assert codes(["mlir-opt %s"], text) == set()
    assert codes(["mlir-opt %s --split-input-file"], text) == {"undefined-alias"}


def test_an_edit_of_the_run_line_changes_the_depth():
    analysis = analyse("// RUN: mlir-opt %s\n" + all_codes()["missing-capability"].bad)
    assert analysis.diagnostics() == []
    analysis.edit(Range(Position(0, 99), Position(0, 99)), " --spirv-update-vce")
    assert [diagnostic.code for diagnostic in analysis.diagnostics()] == ["missing-capability"]


def test_hover_still_says_what_the_code_requires():
    analysis, cursor = at_cursor("""
        // RUN: mlir-opt %s
        spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
          spirv.GlobalVariable @v : !spirv.ptr<f$064, Private>
        }
    """)
    assert analysis.diagnostics() == []
    assert "Float64" in hover(analysis, cursor).text


UNBOUND = """spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @data
      : !spirv.ptr<!spirv.struct<(!spirv.array<4 x vector<3xf32>, stride=12> [0])>, StorageBuffer>
  spirv.func @main() "None" {
    %data = spirv.mlir.addressof @data
        : !spirv.ptr<!spirv.struct<(!spirv.array<4 x vector<3xf32>, stride=12> [0])>, StorageBuffer>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
"""


def test_the_validator_names_the_api_with_its_features():
    validate = f"{SERIALIZE} %s | spirv-val"
    assert codes([validate], UNBOUND) == set()
    assert codes([f"{validate} --target-env vulkan1.1 --scalar-block-layout"], UNBOUND) == {"unbound-resource"}
    assert codes([f"{validate} --target-env=vulkan1.1"], UNBOUND) == {"unbound-resource", "invalid-layout"}


def test_an_edit_of_the_validators_api_is_followed():
    line = f"// RUN: {SERIALIZE} %s | spirv-val"
    analysis, end = analyse(f"{line}\n{UNBOUND}"), Position(0, len(line))
    assert analysis.diagnostics() == []
    analysis.edit(Range(end, end), " --target-env vulkan1.1")
    assert "unbound-resource" in {diagnostic.code for diagnostic in analysis.diagnostics()}


def test_the_validator_names_the_api_of_a_kernel_too():
    text = kernel(
        "%old = memref.atomic_rmw addi %x, %m[%i] : (i32, memref<32xi32>) -> i32", "%m: memref<32xi32>, %x: i32"
    )
    validate = f"mlir-opt %s --test-vulkan-runner-pipeline | {SERIALIZE} | spirv-val"
    assert "invalid-after-lowering" not in codes([validate], text)
    assert "invalid-after-lowering" in codes([f"{validate} --target-env vulkan1.3"], text)
