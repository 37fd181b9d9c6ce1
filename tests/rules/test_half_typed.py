"""One slip in a finished module gives one diagnostic, though the rules for whole modules could find more."""

import pytest
from marks import analyse, replace_first

from spv_lsp.text.source import Position, Range, apply_edits

TARGET = "#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, api=Vulkan, #spirv.resource_limits<>>"
SHADER = f"""\
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> attributes {{spirv.target_env = {TARGET}}} {{
  spirv.GlobalVariable @id {{flat, location = 0 : i32}} : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @u {{binding = 0 : i32, descriptor_set = 0 : i32}}
    : !spirv.ptr<!spirv.struct<(f32 [0])>, Uniform>
  spirv.func @main() "None" {{
    spirv.Return
  }}
  spirv.EntryPoint "Fragment" @main, @id
  spirv.ExecutionMode @main "OriginUpperLeft"
}}
"""
KERNEL = """\
spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Kernel, Addresses], []> {
  spirv.func @main(%x: f32) "None" {
    %y = spirv.CL.exp %x : f32
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @main
}
"""


def retype(analysis, old, new):
    """Edit the first place where a text stands, and give the codes that are then shown."""
    return [found.code for found in replace_first(analysis, old, new)]


@pytest.mark.parametrize(
    ("text", "right", "wrong", "code"),
    [
        (SHADER, "flat", "falt", "unknown-decoration"),
        (SHADER, "location", "locaton", "unknown-decoration"),
        (SHADER, "binding", "bindng", "unknown-decoration"),
        (SHADER, "@main(", "@mian(", "undefined-symbol"),
        (SHADER, "spirv.EntryPoint", "spirv.EntryPiont", "unknown-op"),
        (SHADER, "spirv.ExecutionMode", "spirv.ExecutoinMode", "unknown-op"),
        (SHADER, 'spirv.EntryPoint "Fragment" @main, @id', "spirv.Entr", "unknown-op"),
        (SHADER, 'spirv.ExecutionMode @main "OriginUpperLeft"', "spirv.Exec", "unknown-op"),
        (KERNEL, '"Kernel"', '"Kernl"', "unknown-keyword"),
    ],
    ids=lambda value: value[:20],
)
def test_a_typo_gives_one_diagnostic(text, right, wrong, code):
    analysis = analyse(text)
    assert analysis.diagnostics() == []
    assert retype(analysis, right, wrong) == [code]
    assert retype(analysis, wrong, right) == []


def test_a_mode_is_missed_once_the_half_typed_op_is_gone():
    analysis = analyse(SHADER)
    retype(analysis, 'spirv.ExecutionMode @main "OriginUpperLeft"', "spirv.Exec")
    assert retype(analysis, "spirv.Exec", "") == ["missing-execution-mode"]


INDEXING = """\
spirv.func @f(%p: !spirv.ptr<!spirv.struct<(f32)>, Private>) "None" {
  %zero = spirv.Constant 0 : i32
  %half = spirv.Constant 0.5 : f32
  %member = spirv.AccessChain %p[%zero] : !spirv.ptr<!spirv.struct<(f32)>, Private>, i32 -> !spirv.ptr<f32, Private>
  %again = spirv.IAdd %zero, %zero : i32
  spirv.Store "Private" %member, %half : f32
  spirv.Return
}
"""


@pytest.mark.parametrize(("line", "last"), [(1, "0 : i"), (2, "0.5 : f")])
def test_while_a_constant_is_typed_only_its_own_line_has_an_error(line, last):
    analysis, whole = analyse(INDEXING), INDEXING.splitlines()[line]
    for length in range(whole.index("spirv") + 1, whole.index(last) + len(last) + 1):
        analysis.edit(Range(Position(line, 0), Position(line, len(whole))), whole[:length])
        assert [found.range.start.line for found in analysis.diagnostics()] == [line], whole[:length]


def test_a_constant_without_a_type_is_offered_that_of_its_use():
    text = INDEXING.replace("0 : i32", "0")
    (found,) = analyse(text).diagnostics()
    assert apply_edits(text, list(found.fixes[0].edits)) == INDEXING


def test_mlir_reports_that_at_the_use_and_so_may_a_test():
    text = INDEXING.replace("0.5 : f32", "0.5").replace("%half : f32", "%half : f32  // expected-error {{type}}")
    assert analyse(text).diagnostics() == []
