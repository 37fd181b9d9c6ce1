"""Edits that reach far, and the short cuts that make them cheap. Each must end as opening the text afresh does."""

import pytest
from gpu_kernels import kernel
from marks import replace_first

from spv_lsp.analysis import Analysis
from spv_lsp.checks.engine.checker import Checker
from spv_lsp.ir.index import Index
from spv_lsp.text.source import Position, Range

STEPS = 200
STRAIGHT = "\n".join(
    [
        "spirv.module Logical GLSL450 {",
        '  spirv.func @f(%v0: i32) "None" {',
        *(f"    %v{n + 1} = spirv.IAdd %v{n}, %v0 : i32" for n in range(STEPS)),
        "    spirv.Return\n  }\n}\n",
    ]
)
IF = """    spirv.mlir.selection {
      spirv.BranchConditional %c, ^bb1, ^bb2
    ^bb1:
      spirv.Branch ^bb2 // then N
    ^bb2:
      spirv.mlir.merge // merge N
    }
"""
BRANCHES = "".join(
    [
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {\n",
        '  spirv.func @f(%c: i1) "None" {\n',
        *(IF.replace("N", f"{n}.") for n in range(20)),
        "    spirv.Return\n  }\n}\n",
    ]
)


def retyped(analysis, old, new):
    """The codes after an edit of the first place that has some text."""
    assert replace_first(analysis, old, new) == Analysis(analysis.source.text).diagnostics()
    return [found.code for found in analysis.diagnostics()]


def opened(text):
    analysis = Analysis(text)
    assert analysis.diagnostics() == []
    return analysis


def counted(monkeypatch, owner, method, analysis, old, new):
    """How many statements an edit passes to a method."""
    seen, original = [], getattr(owner, method)
    line, text = next((line, text) for line, text in enumerate(analysis.source.lines) if old in text)
    with monkeypatch.context() as patch:
        patch.setattr(owner, method, lambda self, ops, *rest: seen.extend(ops) or original(self, ops, *rest))
        analysis.edit(Range(Position(line, text.index(old)), Position(line, text.index(old) + len(old))), new)
        found = analysis.diagnostics()
    assert found == Analysis(analysis.source.text).diagnostics()
    return len(seen)


def test_a_label_moves_the_statements_after_it_without_linking_them_again(monkeypatch):
    analysis = opened(STRAIGHT)
    assert counted(monkeypatch, Index, "add", analysis, "    %v100 =", "^middle: %v100 =") <= 3
    assert [found.code for found in analysis.diagnostics()] == ["missing-terminator"]
    assert retyped(analysis, "^middle:", "   ") == []


def test_a_moved_value_is_out_of_reach_after_its_new_region():
    analysis = opened(STRAIGHT)
    retyped(analysis, "    %v100 =", "    spirv.mlir.selection {\n    %v100 =")
    assert "undefined-value" in retyped(analysis, "    %v110 =", "    }\n    %v110 =")


def test_a_moved_value_may_stop_reaching_a_use_that_stays():
    analysis = opened(
        STRAIGHT.replace("spirv.Return", "spirv.Branch ^end\n^end:\n%w = spirv.Not %v150 : i32\nspirv.Return")
    )
    assert retyped(analysis, "    %v100 =", "spirv.Branch ^end\n^aside:\n%v100 =") == ["use-before-definition"]


def test_uses_that_lose_their_value_share_one_problem_and_get_it_back():
    analysis = opened(STRAIGHT)
    assert retyped(analysis, "(%v0:", "(%first:") == ["undefined-value"]
    assert len({problem for _, problem in analysis.checker.problems()}) == 2  # one for each operand
    assert retyped(analysis, "GLSL450 {", "GLSL450 { %v0 = spirv.Undef : i32")[-1] == "isolated-value"
    assert "isolated-value" not in retyped(analysis, "(%first:", "(%v0:")


def test_a_misspelt_function_keeps_its_body(monkeypatch):
    analysis = opened(STRAIGHT)
    assert counted(monkeypatch, Checker, "_check", analysis, "spirv.func", "spirv.funcx") <= 3
    assert [found.message for found in analysis.diagnostics()] == [
        "unknown op 'spirv.funcx'; did you mean 'spirv.func'?"
    ]


def test_a_brace_at_the_start_of_a_line_is_the_one_that_is_blamed():
    analysis = opened(STRAIGHT)
    retyped(analysis, "    %v100 =", "spirv.mlir.selection {     %v100 =")
    found = analysis.diagnostics()
    assert (found[0].range.start, found[0].message) == ((101, 21), "this '{' has no matching '}'")
    assert len(found) <= 2


def test_constructs_that_are_laid_out_alike_are_spared():
    assert len(opened(BRANCHES).checker._outlines.spared) == 20 * 6


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("spirv.Branch ^bb2 // then 7.", "spirv.Branch ^bb9"),
        ("spirv.Branch ^bb2 // then 7.", "spirv.Branch ^bb1"),
        ("spirv.Branch ^bb2 // then 7.", ""),
        ("// then 7.", "\n      %x = spirv.Undef : i32"),
        ("spirv.mlir.merge // merge 7.", "%x = spirv.Undef : i32\n      spirv.mlir.merge"),
    ],
)
def test_an_edit_in_a_spared_construct_is_checked(old, new):
    assert retyped(opened(BRANCHES), old, new)


def test_a_construct_in_a_loops_header_is_not_hidden_by_the_outline():
    loop = (
        "spirv.mlir.loop {\nspirv.Branch ^h\n^h:\nINNER\nspirv.Return\n^k:\nspirv.Branch ^h\n^e:\nspirv.mlir.merge\n}\n"
    )
    head, _, _ = BRANCHES.partition("    spirv.mlir.selection")
    text = head + loop.replace("INNER", IF) + loop.replace("INNER", "%u = spirv.Undef : i32") + "spirv.Return\n}\n}"
    assert [found.code for found in Analysis(text).diagnostics()] == ["invalid-branch"]


def test_a_use_without_a_name_is_wrong_beside_such_a_definition():
    analysis = opened(STRAIGHT)
    retyped(analysis, "%v1 =", "% =")
    assert retyped(analysis, "%v1,", "%,") == ["syntax-error"] * 2


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("!a = i32 // 1\n!a = i32 // 2\n", "redefined-alias"),
        (
            "spirv.module Logical GLSL450 {\nspirv.SpecConstant @a = true // 1\nspirv.SpecConstant @a = true // 2\n}",
            "redefined-symbol",
        ),
    ],
)
def test_a_second_definition_is_right_once_the_first_has_gone(text, code):
    analysis = Analysis(text)
    assert [found.code for found in analysis.diagnostics()] == [code]
    assert retyped(analysis, "a = ", "b = ") == []
    assert retyped(analysis, "b = ", "a = ") == [code]


def test_the_users_of_a_location_miss_its_alias():
    analysis = opened('%0 = spirv.Constant 1 : i32 loc(#loc1)\n#loc1 = loc("k.py":1:2)\n')
    assert retyped(analysis, "#loc1 =", "#loc2 =") == ["undefined-alias"]
    assert retyped(analysis, "#loc2 =", "#loc1 =") == []
    assert retyped(analysis, 'loc("k.py":1:2)', "1") == ["syntax-error"]


def codes_after_replacing(text, old, new):
    """Before and after one edit. The latter must be those of a fresh start."""
    analysis = Analysis(text)
    before = [one.code for one in analysis.diagnostics()]
    return before, retyped(analysis, old, new)


def test_a_marker_that_becomes_a_banner_or_ceases_to_be_one():
    text, banner = "// -----\n" + kernel("%r = math.exp %x : f32", "%x: f32"), "// IR Dump After CSE (cse) //----- //"
    assert codes_after_replacing(text, "-\n", f"-{banner}\n") == (["needs-earlier-pass"], [])
    assert codes_after_replacing(text.replace("-\n", f"-{banner}\n"), banner, "") == ([], ["needs-earlier-pass"])


def test_a_brace_that_moves_above_a_terminator():
    text = """spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @f(%c: i1, %a: i32, %b: i32) "None" {
    spirv.BranchConditional %c, ^join(%a : i32), ^join(%b : i32)
  ^join(%kept: i32):
    %unused = spirv.Not %kept : i32
    spirv.Return
  }
  spirv.SpecConstant @size = 1 : i32
}"""
    rest = "  }\n  spirv.SpecConstant @size = 1 : i32\n"
    before, after = codes_after_replacing(text, f"    spirv.Return\n{rest}", f"{rest}    spirv.Return\n")
    assert before == ["unwritable-block-argument"]
    assert "unwritable-block-argument" not in after


def test_a_comment_far_down_hides_a_flood_however_that_came_about():
    flood = "".join(f"%a{n} = spirv.IAdd %x, %x : f32\n" for n in range(1999))
    expected = "// expected-error @+1 {{undeclared}}\n%q = spirv.IAdd %none, %none : i32\n"
    text = f'spirv.func @f(%x: f32) "None" {{\n{flood}{expected}spirv.Return\n}}'
    assert codes_after_replacing(text, "%a0 ", "%more = spirv.IAdd %x, %x : f32\n%a0 ") == ([], [])
