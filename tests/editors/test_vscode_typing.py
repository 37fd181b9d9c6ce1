"""Typing in real VS Code, with real keys and default settings: a valid file typed key by key comes back."""

import re
from itertools import count
from pathlib import Path

import pytest
from editors.workbench import expect, playwright, wait_for
from tools import mlir_opt

from spv_lsp.analysis import Analysis
from spv_lsp.ide.completion.menu import complete

GPU_KERNEL = """\
gpu.module @k attributes {
  spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.0, [
      Shader
    ], []>,
    #spirv.resource_limits<
    >>
} {
  gpu.func @twice(%m: memref<4xf32>) kernel {
    %i = gpu.thread_id x
    %a = memref.load %m[%i] : memref<4xf32>
    %b = arith.addf %a, %a : f32
    gpu.return
  }
}
"""
LOOP = """\
spirv.module Logical GLSL450
{
  spirv.func @f(%n: i32) "None" {
    %go = spirv.Constant true
    spirv.mlir.loop {
      spirv.Branch ^loop_header(%n : i32)
    ^loop_header(%i: i32):
      spirv.BranchConditional %go, ^loop, ^merge
    ^loop:
      spirv.Branch ^l
    ^l:
      spirv.Branch ^loop_header(%i : i32)
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}
"""
FILES = {
    "example": (Path(__file__).parents[2] / "docs/examples/blur.mlir").read_text(),
    "gpu": GPU_KERNEL,
    "loop": LOOP,
}
FUNCTION = """\
spirv.func @f(%a: f32, %ab: f32, %here: f32, %c: i1, %p: !spirv.ptr<f32, Function>) "None" {{
  spirv.Branch ^loop_header
^loop_header:
  {}
^loop_trailer:
  spirv.Return
}}
"""


def squeezed(text):
    return re.sub(r"\s", "", text)


def brings_up_a_list(typed):
    """Whether the server has suggestions that go on from the end of a text."""
    analysis = Analysis(typed)
    menu = complete(analysis, analysis.source.end)
    word = analysis.source.slice(*menu.word)
    return bool(word or typed.endswith(("<", "["))) and any(item.label.startswith(word) for item in menu.items)


def type_until_listed(window, text, first=""):
    """Type, and wait for the list. VS Code drops a list that the keys have overtaken; the last key then comes again."""
    window.type(text)

    timeouts = (500 * 2**attempt for attempt in count())

    def is_listed():
        try:
            window.suggestion.filter(has_text=first).wait_for(timeout=next(timeouts))
        except playwright.TimeoutError:
            window.press("Backspace")
            window.type(text[-1])
            return False
        return True

    wait_for(is_listed, lambda: f"no list that starts with '{first}' came after '{text}'")


@pytest.mark.parametrize("name", FILES)
def test_a_file_typed_key_by_key_comes_back(window, name):
    lines, lists = [line.strip() for line in FILES[name].splitlines()], 0
    window.edit("")
    for number, line in enumerate(lines):
        if brings_up_a_list("\n".join(lines[: number + 1])):
            type_until_listed(window, line)
            lists += 1
        else:
            window.type(line)
        window.press("Enter")
        if line.endswith("{"):
            window.press("Tab")  # as by someone who indents by hand
    text = window.expect_saved(lambda text: [squeezed(line) for line in text.split("\n") if line.strip()] == [
        squeezed(line) for line in lines if line
    ])  # fmt: skip
    assert lists >= 4
    assert mlir_opt(text).stderr == ""


def test_enter_keeps_a_word_that_the_list_would_change(window):
    window.edit(FUNCTION.format("$0"))
    for line, first in [("%u = spirv.Undef : i4", "i64"), ("spirv.Branch ^loop", "^loop_header")]:
        type_until_listed(window, line, first)
        window.press("Enter")
        window.expect_line(line)


def start_snippet(window, typed, op):
    type_until_listed(window, typed, op)
    window.press("Tab")
    expect(window.page.locator(".snippet-placeholder").first).to_be_attached()


def accept(window, text, first):
    type_until_listed(window, text, first)
    window.press("Tab")
    expect(window.suggestion).to_be_hidden()


def fill(window, *places):
    """Type into each place and leave it by Tab. A place with a second text first accepts that from the list."""
    for text, *first in places:
        if first:
            accept(window, text, *first)
        else:
            window.type(text)
        window.press("Tab")


def test_tab_goes_from_place_to_place_in_a_snippet(window):
    window.edit("%xyz = other.op")  # a word of another file, which a `y` would match
    window.edit(FUNCTION.format("$0"))
    start_snippet(window, "spirv.FAd", "spirv.FAdd")
    window.expect_line("%result = spirv.FAdd %operand1, %operand2 : result-type")
    fill(window, ["%sum"], ["%a", "%a"], ["%ab", "%ab"], ["f32", "f32"])
    window.expect_line("%sum = spirv.FAdd %a, %ab : f32")

    window.press("Enter")
    start_snippet(window, "spirv.BranchCon", "spirv.BranchConditional")
    fill(window, ["%c", "%c"], ["^loop", "^loop_header"])
    type_until_listed(window, "^loop", "^loop_header")
    window.press("ArrowDown")
    expect(window.suggestion).to_contain_text("^loop_trailer")
    window.press("Tab")
    window.expect_line("spirv.BranchConditional %c, ^loop, ^loop_trailer")


SHADER = """\
!buffer = !spirv.ptr<!spirv.struct<(!spirv.array<4 x f32>)>, Function>
spirv.module Logical GLSL450 {{
  spirv.func @helper_two(%a: i32, %b: i32) "None" {{
    spirv.Return
  }}
  spirv.func @main(%buf: !buffer, %x: i32) "None" {{
    {}
    spirv.Return
  }}
  spirv.func @last() "None" {{
    spirv.Return
  }}
}}
"""


@pytest.mark.parametrize("line_end", [["Enter"], ["Tab", "Enter"]], ids=["enter", "tab"])
def test_a_function_typed_with_snippets(window, line_end):
    window.edit(SHADER.format("$0"))
    start_snippet(window, "spirv.Const", "spirv.Constant")
    fill(window, ["zero"], ["0"])
    accept(window, "i32", "i32")
    window.press(*line_end)

    window.type("%p = spirv.AccessChain %buf[")  # no snippet: that of the line above must be over
    accept(window, "%ze", "%zero")
    window.type(", %x] : !buffer, i32, i32 -> !spirv.ptr<f32, Function>\n")

    start_snippet(window, "spirv.Const", "spirv.Constant")
    fill(window, ["yes"])
    window.type("true")
    window.expect_line("%yes = spirv.Constant true")
    window.press("Escape", *line_end)

    start_snippet(window, "spirv.FunctionCa", "spirv.FunctionCall")
    fill(window, ["@help", "@helper_two"])
    accept(window, "%ze", "%zero")
    window.type(", ")
    fill(window, ["%x", "%x"], ["i32, i32", "i32"])
    window.press("Delete", *line_end)

    expected = SHADER.format("""
        %zero = spirv.Constant 0 : i32
        %p = spirv.AccessChain %buf[%zero, %x] : !buffer, i32, i32 -> !spirv.ptr<f32, Function>
        %yes = spirv.Constant true
        spirv.FunctionCall @helper_two(%zero, %x) : (i32, i32) -> ()""")
    lines = [line.strip() for line in expected.split("\n") if line.strip()]
    text = window.expect_saved(lambda text: [line.strip() for line in text.split("\n") if line.strip()] == lines)
    assert mlir_opt(text).stderr == ""


def test_tab_keeps_a_function_that_is_not_written_yet(window):
    window.edit(SHADER.format("$0"))
    start_snippet(window, "spirv.FunctionCa", "spirv.FunctionCall")
    fill(window, ["@helper", "@helper_two"], ["%x"])
    window.expect_line("spirv.FunctionCall @helper(%x) : (types) -> (types)")


def test_enter_accepts_only_what_the_arrows_have_chosen(window):
    window.edit(FUNCTION.format("$0"))
    type_until_listed(window, "spirv.Branch ^loop", "^loop_header")
    window.press("ArrowDown", "Enter")
    window.expect_line("spirv.Branch ^loop_trailer")

    window.press("Enter")
    start_snippet(window, "%v = spirv.Loa", "spirv.Load")
    expect(window.suggestion).to_contain_text("StorageBuffer")
    window.press("ArrowDown", "Enter")
    window.expect_line('%v = spirv.Load "UniformConstant" %ptr : type')

    window.press("Enter")
    start_snippet(window, "%w = spirv.Loa", "spirv.Load")
    expect(window.suggestion).to_contain_text("StorageBuffer")
    window.press("Enter")
    window.type("// next")
    window.expect_line('%w = spirv.Load "StorageBuffer" %ptr : type')
    window.expect_line("// next")


def test_brackets_typed_over_a_place(window):
    window.edit(FUNCTION.format("$0"))
    start_snippet(window, "%k = spirv.Consta", "spirv.Constant")
    fill(window, ["[1 : i32]"], ["!spirv.array<1 x i32>"])
    window.expect_line("%k = spirv.Constant [1 : i32] : !spirv.array<1 x i32>")


def test_choices_and_a_body_in_a_snippet(window):
    window.edit("spirv.module Logical GLSL450 {\n  $0\n}\n")
    start_snippet(window, "spirv.fun", "spirv.func")
    fill(window, ["main"], [""])
    expect(window.suggestion).to_contain_text("None")
    window.press("ArrowDown")
    expect(window.suggestion).to_contain_text("Inline")
    window.press("Tab")
    expect(window.page.locator(".snippet-placeholder")).to_have_count(0)
    accept(window, "spirv.Retur", "spirv.Return")
    window.type(" // done")
    expected = 'spirv.module Logical GLSL450 { spirv.func @main() "Inline" { spirv.Return // done } }'
    window.expect_saved(lambda text: text.split() == expected.split())


def test_a_symbol_typed_with_its_sigil_in_a_snippet(window):
    window.edit("spirv.module Logical GLSL450 {\n  $0\n}\n")
    start_snippet(window, "spirv.fun", "spirv.func")
    window.type("@main")
    window.expect_line('spirv.func @main() "None" {')
    fill(window, [""], [""])
    expect(window.suggestion).to_contain_text("None")
    window.press("Escape")


def test_a_suggestion_replaces_the_word_at_the_cursor(window):
    cases = [
        ("%0 = spirv.F", "Add %a, %a : f32", "Mul", "%0 = spirv.FMul %a, %a : f32"),
        ('%1 = spirv.Load "Fu', 'nction" %p : f32', "", '%1 = spirv.Load "Function" %p : f32'),
        ("%2 = spirv.Load ", '"Function" %p : f32', "Priv", '%2 = spirv.Load "Private" %p : f32'),
        ("%3 = spirv.FNegate ", "%a : f32", "", "%3 = spirv.FNegate %2 : f32"),
    ]
    window.edit(FUNCTION.format("\n  ".join(before + after for before, after, _, _ in cases)))
    for (before, after, typed, expected), label in zip(cases, ["FMul", "Function", "Private", "%2"], strict=True):
        window.go_to(before + after, len(before))
        window.press("Control+Space")
        expect(window.suggestion).to_be_visible()
        window.type(typed)
        expect(window.suggestion).to_contain_text(label)
        window.press("Tab")
        window.expect_line(expected)


def test_an_arrow_inside_angle_brackets_that_were_closed_automatically(window):
    window.edit("")
    window.type("#a = affine_map<(d) -")
    window.expect_line("#a = affine_map<(d) ->>")
    window.type("> (d)")  # and not the last bracket, which is there already
    window.expect_line("#a = affine_map<(d) -> (d)>")
    window.type(">\n!b = tuple<tuple<() -> i32>>")
    window.expect_saved(lambda text: squeezed(text) == "#a=affine_map<(d)->(d)>!b=tuple<tuple<()->i32>>")


def test_a_bracket_that_closes_an_inner_pair_leaves_the_outer_one(window):
    window.edit("")
    window.type("module {\n")
    window.page.keyboard.insert_text("module { // pasted\n")
    window.type("}\n// end")
    window.expect_saved(lambda text: squeezed(text) == "module{module{//pasted}//end}")
