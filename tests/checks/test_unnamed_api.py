"""Where no client API is named and the likely one would find something, one information says so."""

import pytest
from marks import analyse, codes
from validator import complaint

from spv_lsp.fixes.bulk import fix_all
from spv_lsp.fixes.fixer import Fixer
from spv_lsp.text.source import Position, Range, apply_edits

REQUIRES = "requires #spirv.vce<v1.3, [Shader], []>"
TARGET = "#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>"
UNBOUND = f"""\
spirv.module Logical GLSL450 {REQUIRES} {{
  spirv.GlobalVariable @a : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
  spirv.GlobalVariable @b : !spirv.ptr<!spirv.struct<(i32 [0])>, StorageBuffer>
  spirv.func @main() "None" {{
    %a = spirv.mlir.addressof @a : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
    %b = spirv.mlir.addressof @b : !spirv.ptr<!spirv.struct<(i32 [0])>, StorageBuffer>
    spirv.Return
  }}
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}}
"""
BOUND = UNBOUND.replace("@a : !", "@a bind(0, 0) : !", 1).replace("@b : !", "@b bind(0, 1) : !", 1)


def with_target(target):
    return UNBOUND.replace(REQUIRES, f"{REQUIRES} attributes {{spirv.target_env = {target}}}")


def test_one_information_stands_for_all_that_vulkan_would_find():
    assert (complaint(UNBOUND), bool(complaint(UNBOUND, "vulkan1.1"))) == ("", True)
    (found,) = analyse(UNBOUND).diagnostics()
    assert (found.code, found.severity, found.range.start.line) == ("api-not-named", "information", 1)
    assert found.message.startswith("Vulkan's rules are off")
    assert "binding" in found.message
    assert [note.range.start.line for note in found.notes] == [2]


def test_a_kernel_is_presumed_to_be_for_opencl():
    text = """spirv.module Logical OpenCL requires #spirv.vce<v1.0, [Kernel], []> {
      spirv.func @main() "None" {
        spirv.Return
      }
      spirv.EntryPoint "Kernel" @main
    }"""
    (found,) = analyse(text).diagnostics()
    assert found.message.startswith("OpenCL's rules are off")


@pytest.mark.parametrize(
    "text",
    [
        BOUND,
        with_target(TARGET.replace(">, #", ">, api=Metal, #")),
        "// RUN: mlir-opt %s | mlir-opt\n" + UNBOUND,
        "// RUN: mlir-translate --no-implicit-module --serialize-spirv %s | spirv-val -\n" + UNBOUND,
        "// RUN: mlir-opt %s | mlir-runner --shared-libs=%mlir_vulkan_runtime\n" + UNBOUND,
        UNBOUND.partition("  spirv.EntryPoint")[0].replace("Shader", "Shader, Linkage") + "}",
    ],
    ids=["valid", "another API", "a test", "a test of spirv-val", "a test that runs", "a library"],
)
def test_it_is_quiet_otherwise(text):
    assert {"api-not-named", "unbound-resource"}.isdisjoint(codes(text))


def test_a_misspelt_api_is_not_an_unnamed_one():
    assert codes(with_target(TARGET.replace(">, #", ">, api=Vulcan, #"))) == ["unknown-keyword"]


def test_a_setting_names_it_too():
    assert codes(UNBOUND, target="vulkan1.1") == ["unbound-resource"] * 2


@pytest.mark.parametrize(
    "text",
    [UNBOUND, UNBOUND.replace(REQUIRES, ""), with_target(TARGET), f"#env = {TARGET}\n{with_target('#env')}"],
    ids=["requires", "nothing", "a target", "an alias"],
)
def test_its_fix_names_the_api_and_is_left_to_a_person(text):
    analysis = analyse(text)
    (fix, _), _ignore = Fixer(analysis).quick_fixes(analysis.diagnostics())
    assert codes(apply_edits(text, list(fix.edits))) == ["unbound-resource"] * 2
    assert (fix_all(analysis), Fixer(analysis).bulk_fixes(unsafe_too=True)) == ([], [])


def test_it_follows_edits():
    analysis = analyse(UNBOUND)
    for text in (BOUND, UNBOUND, with_target(TARGET.replace(">, #", ">, api=Vulkan, #")), with_target(TARGET)):
        analysis.edit(Range(Position(0, 0), analysis.source.end), text)
        assert analysis.diagnostics() == analyse(text).diagnostics()
