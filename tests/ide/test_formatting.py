import random
import re
from textwrap import dedent

import pytest
from tools import mlir_opt

from spv_lsp.analysis import Analysis
from spv_lsp.ide.formatting import CannotFormat, format_edits
from spv_lsp.options import Options
from spv_lsp.text.source import Position, Range, apply_edits

# Spelt as mlir-opt prints it.
PRINTED = """\
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int8], []>, api=Vulkan, \
AMD:DiscreteGPU, #spirv.resource_limits<subgroup_size = 64>>} {
  spirv.module @blur Logical GLSL450 {
    spirv.GlobalVariable @taps bind(0, 1) : !spirv.ptr<!spirv.struct<(!spirv.array<9 x f32, stride=4> [0])>, Uniform>
    spirv.SpecConstant @radius spec_id(3) = 4 : i32
    spirv.SpecConstantComposite @size (@radius, @radius) : vector<2xi32>
    spirv.func @step(%arg0: i32, %arg1: vector<2xf32> {test.flag}) -> f32 "None" {
      %taps_addr = spirv.mlir.addressof @taps : \
!spirv.ptr<!spirv.struct<(!spirv.array<9 x f32, stride=4> [0])>, Uniform>
      %cst0_i32 = spirv.Constant 0 : i32
      %cst1_i32 = spirv.Constant 1 : i32
      %cst_vec_2xi32 = spirv.Constant dense<[1, -2]> : vector<2xi32>
      %0 = spirv.AccessChain %taps_addr[%cst0_i32, %arg0] : \
!spirv.ptr<!spirv.struct<(!spirv.array<9 x f32, stride=4> [0])>, Uniform>, i32, i32 -> !spirv.ptr<f32, Uniform>
      %1 = spirv.Load "Uniform" %0 ["Aligned", 4] : f32
      %2 = spirv.CompositeExtract %arg1[1 : i32] : vector<2xf32>
      %3 = spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %2 cluster_size(%cst1_i32) : f32, i32 -> f32
      %4 = spirv.FunctionCall @step(%arg0, %arg1) : (i32, vector<2xf32>) -> f32
      spirv.MemoryBarrier <Device>, <Acquire|UniformMemory>
      spirv.Switch %arg0 : i32, [
        default: ^bb1(%1 : f32),
        7: ^bb1(%4 : f32)
      ]
    ^bb1(%5: f32):  // 2 preds: ^bb0, ^bb0
      spirv.ReturnValue %5 : f32
    }
  }
  func.func @host(%arg0: memref<?x4xf32, strided<[4, 1], offset: ?>>) attributes {sizes = array<i32: 1, 2>} {
    %0:2 = "test.pair"(%arg0) <{to = @blur::@step}> ({
      "test.end"() : () -> ()
    }, {
    }) {note = "a ,b  // c"} : (memref<?x4xf32, strided<[4, 1], offset: ?>>) -> (f32, f32)
    return
  }
}
"""
WRAPPED = """\
// A comment.
!row = !spirv.array<
  4 x f32
>
module attributes {
  // About the target.
  spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>
} {
  func.func @hanging(
      %a: f32, %b: f32)
      -> f32 attributes {
        test.flag
      } {
    %0 = spirv.FAdd %a,  // the first
        %b
        : f32
    // Before the end.

    return %0 : f32
    // Nothing follows.
  }
}
"""
RESOURCES = '{-#\n  dialect_resources: {\n    builtin: {\n      blob: "0x0400000001000000"\n    }\n  }\n#-}\n'
TOKEN = re.compile(r'//.*|"[^"\n]*"|->|::|[!#][\w.]+<|dense<|(?<=[\d?])x|[%^@]?-?[A-Za-z_][\w.]*|%?-?\d+|\n|\S')


def formatted(text, where=None, release=22):
    return apply_edits(text, format_edits(Analysis(text, Options(release=release)), where))


def scrambled(text, rng):
    """Other white space, wherever MLIR allows it."""

    def gap(match):
        if match["kept"]:
            return match[0]
        pad = [rng.choice(["", "", " ", "   ", "\t"]) for _ in range(2)]
        return " " + pad[0] if match[0].isspace() else pad[0] + match[0].strip() + pad[1]

    text = re.sub(r'(?P<kept>:? *//.*|"[^"\n]*"|::| x )| ?(?:->|[,:=|()\[\]]) ?| +', gap, text)
    return re.sub(r"(?m)^[ \t]*", lambda _: rng.choice(["", "\t", " " * rng.randrange(9)]), text.rstrip("\n")) + "\n"


def test_the_sample_is_what_mlir_opt_prints():
    assert re.sub(r"(?<=\S) +(?!/| )", " ", mlir_opt(PRINTED).stdout).strip() == PRINTED.strip()


@pytest.mark.parametrize("seed", range(15))
def test_any_spacing_returns_to_that_of_mlir_opt(seed):
    messy = scrambled(PRINTED, random.Random(seed))
    assert messy != PRINTED
    assert formatted(messy) == PRINTED


@pytest.mark.parametrize("text", [WRAPPED, RESOURCES])
def test_continuation_lines(text):
    assert formatted(re.sub(r"(?m)^ +", "", text)) == text
    assert formatted(re.sub(r"(?m)^(?=.)", "\t ", text)) == text


def test_aligned_lines_stay_aligned():
    text = "   func.func  private @f(%a : f32,\n" + " " * 25 + "%b : f32,\n %c : f32)\n"
    assert formatted(text) == "func.func private @f(%a: f32,\n" + " " * 21 + "%b: f32,\n    %c: f32)\n"


def test_the_rows_of_a_dense_literal_move_together():
    text = "  %0 = arith.constant dense<[[1,  2],\n                             [3, 40]]> : tensor<2x2xi32>"
    assert formatted(text) == dedent(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("%0=spirv.Undef:!spirv.array<4xvector<2 x f32>>  ", "%0 = spirv.Undef : !spirv.array<4 x vector<2xf32>>"),
        ("module{spirv.Return}", "module { spirv.Return }"),
        ("module   {}", "module {}"),
        (" !a=f32\r\n \r\n\t!b=!a\r!c = f32 //  c ", "!a = f32\r\n\r\n!b = !a\r!c = f32 //  c "),
        ("  %0  =  test.op  %a ,%b:f32", "%0 = test.op  %a ,%b:f32"),
        ('"test.op"( ){a=#test.x< 1 ,\n   2 >}:()->()', '"test.op"() {a = #test.x< 1 ,\n   2 >} : () -> ()'),
        ("#m=affine_map<(d0,d1)->(d0 - d1)>", "#m = affine_map<(d0, d1)->(d0 - d1)>"),
        ('spirv.Return  loc("a":1:2)', 'spirv.Return loc("a":1:2)'),
        (" !e = tensor<0 x f32>", "!e = tensor<0 x f32>"),
        ("  // only a comment\n  ", "// only a comment\n"),
        ("", ""),
    ],
)
def test_single_cases(text, expected):
    assert formatted(text) == expected


def test_the_oldest_release():
    assert formatted(" %0=spv.Variable:!spv.ptr<f32,Function>", release=15) == (
        "%0 = spv.Variable : !spv.ptr<f32, Function>"
    )


@pytest.mark.parametrize("broken", ["%0 = spirv.FAdd %a  %a:f32 ", "spirv.Nope  %a", "test.op ( %a ,", "%0  = 1"])
def test_a_broken_statement_is_left_alone(broken):
    text = f"func.func @f(%a:f32) {{\n     {broken}\n%1 = spirv.Undef:f32\n }}"
    assert formatted(text) == f"func.func @f(%a: f32) {{\n     {broken}\n  %1 = spirv.Undef : f32\n}}"


@pytest.mark.parametrize("text", ["module {\n   spirv.Return\n", " spirv.Return\n}", "ML\xefR\x00\n   \n"])
def test_what_is_not_formatted_at_all(text):
    with pytest.raises(CannotFormat):
        formatted(text)


def test_a_range_changes_its_lines_as_the_whole_would():
    messy = scrambled(PRINTED + WRAPPED, random.Random(1))
    old, new = messy.split("\n"), formatted(messy).split("\n")
    for first in range(len(old) - 2):
        result = formatted(messy, Range(Position(first, 1), Position(first + 2, 0)))
        assert result.split("\n") == old[:first] + new[first : first + 2] + old[first + 2 :]


def test_rewrapping_changes_nothing_for_mlir_opt():
    rng = random.Random(0)
    texts = [re.sub(r", (?![\^])", lambda _: rng.choice([", ", ",\n"]), PRINTED) for _ in range(5)]
    before, after = (mlir_opt("// -----\n".join(each), "--split-input-file") for each in (texts, map(formatted, texts)))
    assert (after.stdout, before.returncode) == (before.stdout, 0)


@pytest.mark.parametrize("seed", range(60))
def test_damaged_text_keeps_its_tokens_and_settles_at_once(seed):
    rng = random.Random(seed)
    text = scrambled(rng.choice([PRINTED, WRAPPED + RESOURCES]), rng)
    for _ in range(4):
        at = rng.randrange(len(text))
        cut = rng.choice([0, 0, 1, 3])
        if not {"{", "}"} & set(text[at : at + cut]):
            text = text[:at] + rng.choice(["\n", "\n", "", " ", "(", ">", ",", "%x", "\xa0"]) + text[at + cut :]
    try:
        once = formatted(text)
    except CannotFormat:
        assert any("'{'" in each.message for each in Analysis(text).diagnostics())
        return
    assert TOKEN.findall(once) == TOKEN.findall(text)
    assert formatted(once) == once


def test_a_launch_keeps_the_spacing_that_mlir_opt_gives_it():
    launch = "gpu.launch_func  @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)  args(%n : index)"
    assert format_edits(Analysis(f"func.func @main(%n: index) {{\n  {launch}\n  return\n}}\n")) == []
