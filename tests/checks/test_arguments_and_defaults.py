"""Errors that neither an edit nor a setting may hide."""

import pytest
from marks import analyse

from spv_lsp.text.source import Position, Range


def test_renaming_the_first_of_two_arguments_of_one_name():
    analysis = analyse('spirv.func @f(%a: i32, %a: i1) "None" {\n  %0 = spirv.IAdd %a, %a : i32\n  spirv.Return\n}')
    assert [one.code for one in analysis.diagnostics()] == ["redefined-value"]
    analysis.edit(Range(Position(0, 15), Position(0, 16)), "b")
    assert [one.code for one in analysis.diagnostics()] == ["type-mismatch"]


@pytest.mark.parametrize("version", [None, "v1.3", "v1.5"])
def test_a_default_target_lifts_no_error_of_the_verifier(version):
    text = """
        spirv.module Logical GLSL450 {
          spirv.func @f(%value: f32, %id: i32) "None" {
            %0 = spirv.GroupNonUniformBroadcast <Subgroup> %value, %id : f32, i32
            spirv.Return
          }
        }
    """
    target = version and f"#spirv.vce<{version}, [Shader, GroupNonUniformBallot], []>"
    assert [one.code for one in analyse(text, target=target).diagnostics()] == ["not-constant"]
