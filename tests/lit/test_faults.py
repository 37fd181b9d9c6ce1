"""What makes a test fail, or check less than it seems to. The real tools confirm each case."""

# ruff: noqa: E501

import random
import re

import pytest
from marks import analyse, no_crashes
from tools import llvm_tool

from spv_lsp.analysis import Analysis
from spv_lsp.checks.api import Code
from spv_lsp.checks.codes import lit
from spv_lsp.cli.main import main
from spv_lsp.fixes.silencing import comment_fixes
from spv_lsp.text.source import Position, Range, apply_edits

RUN = "// RUN: mlir-opt %s | FileCheck %s"
TWO_RUNS = f"{RUN} --check-prefixes=CHECK,ONE\n{RUN} --check-prefixes=CHECK,TWO"
VERIFY = "// RUN: mlir-opt %s --verify-diagnostics"
CODE = """
func.func @twice(%x: i32) -> i32 {
  %sum = spirv.IAdd %x, %x : i32
  return %sum : i32
}
"""
UNPARSED = "func.func @{}() {{\n  // expected-error @+1 {{{{}}}}\n  %0 = spirv.Constant 1.0 : i32\n}}\n"
FIRST = f"{RUN}\n// CHECK: func\n"

# The comments, with the diagnostic's range between « and »; its code; a part of its message; whether the test fails.
FAULTS = [
    (FIRST + "// CHECK: %[[«SUM»]]", "undefined-check-variable", "is never defined; define it", True),
    (FIRST + "// CHECK: [[SUM:%.]] =\n// CHECK: [[«SUN»]]", "undefined-check-variable", "did you mean 'SUM'?", True),
    (FIRST + "// CHECK: [[«S»]]\n// CHECK: [[S:.]]", "undefined-check-variable", "used before it is defined", True),
    (FIRST + "// CHECK-NOT: [[«S»]]", "undefined-check-variable", "never defined", True),
    (FIRST + "// CHECK: %[[#«N»+1]]", "undefined-check-variable", "never defined", True),
    (f"{TWO_RUNS}\n// ONE: [[S:%0]] =\n// TWO: IAdd\n// CHECK: [[«S»]]", "undefined-check-variable", "only under ONE", True),
    (f"{RUN} --enable-var-scope\n// CHECK: [[S:i32]]\n// CHECK-LABEL: IAdd\n// CHECK: [[«S»]]", "undefined-check-variable", "last label", True),
    (FIRST + "// «CHEKC»: nothing", "misspelt-directive", "did you mean 'CHECK'?", False),
    (FIRST + "// «CHECK-LABLE»: @nothing", "misspelt-directive", "did you mean 'CHECK-LABEL'?", False),
    (FIRST + "// «CHCK-NEXT»: nothing", "misspelt-directive", "did you mean 'CHECK-NEXT'?", False),
    (FIRST + "// «CHECKNEXT»: nothing", "misspelt-directive", "did you mean 'CHECK-NEXT'?", False),
    (FIRST + "// «CHECK NEXT»: nothing", "misspelt-directive", "did you mean 'CHECK-NEXT'?", False),
    (FIRST + "// «check-next»: nothing", "misspelt-directive", "did you mean 'CHECK-NEXT'?", False),
    (FIRST + "// «CHECK-CONT-2»: nothing", "misspelt-directive", "did you mean 'CHECK-COUNT-2'?", False),
    (FIRST + "// «CHECK» spirv.Constant -1 : i8", "misspelt-directive", "no colon", False),
    (FIRST + "// «CHECK-SAME» nothing at all", "misspelt-directive", "no colon", False),
    (FIRST + "// «CHECK :» nothing at all", "misspelt-directive", "no colon", False),
    (FIRST + "// «CHECK_NEXT»: IAdd", "misspelt-directive", "refuses", True),
    (FIRST + "// «CHECK-DAG-NOT»: IMul", "misspelt-directive", "refuses", True),
    (FIRST + "// «VULKAN»-LABEL: @a\n// VULKAN-NEXT: b", "unused-check-prefix", "the prefix VULKAN", False),
    (FIRST + "// «VULKAN»: spirv.IMul %a", "unused-check-prefix", "the prefix VULKAN", False),
    ("// RUN: mlir-opt %s\n// «CHECK»: nothing", "unused-check-prefix", "runs FileCheck", False),
    (f"{RUN} «--check-prefixes=CHECK,ONE»\n// CHECK: func", "prefix-without-directive", "prefix ONE", True),
    ("// RUN: mlir-opt %s | «FileCheck» %s", "prefix-without-directive", "prefix CHECK", True),
    (f"{RUN}\n// «CHECK-NEXT»: func", "misplaced-directive", "no CHECK comes before", True),
    (f"{RUN}\n// CHECK-DAG: func\n// «CHECK-SAME»: @twice", "misplaced-directive", "CHECK-SAME", True),
    (FIRST + "// CHECK: %«[[»S:.*] =\n// CHECK: [[S]]", "invalid-check-pattern", "no matching ']]'", True),
    (FIRST + "// CHECK: %«{{».*} =", "invalid-check-pattern", "no matching '}}'", True),
    (FIRST + "// CHECK: dense<«[[1, 2]]»>", "invalid-check-pattern", "expected [[NAME]]", True),
    (FIRST + "// «CHECK»:", "invalid-check-pattern", "needs a pattern", True),
    (f"{RUN}\n// CHECK-LABEL: @twice([[«X»:.*]]:", "invalid-check-pattern", "cannot have a variable", True),
    (FIRST + "// CHECK-NOT: «spirv.IMull»", "misspelt-check-word", "never fail; did you mean 'spirv.IMul'?", False),
    (FIRST + "// CHECK-NOT: f32, «StorgeBuffer»>", "misspelt-check-word", "did you mean 'StorageBuffer'?", False),
    (FIRST + "// CHECK: «spirv.Iadd»", "misspelt-check-word", "can never match", True),
    (f"{VERIFY}\n// «expected-error» @+2 {{{{no}}}}", "unmet-expectation", "cannot come", True),
    ("// RUN: not «mlir-opt» %s", "unmet-expectation", "wants a failure", True),
    ("// RUN: mlir-opt %s\n" + UNPARSED.format("a").replace("expected-error", "«expected-error»"), "unmet-expectation", "--verify-diagnostics", True),
    ("// RUN: mlir-opt %s\nfunc.func private @twice()\n«// -----»", "missing-split", "@twice is defined twice", True),
    ("// RUN: mlir-opt %s\n!t = i32\n«// -----»\n!t = f32", "missing-split", "!t is defined twice", True),
    (f"{VERIFY}\n{UNPARSED.format('a')}«// -----»\n{UNPARSED.format('b')}", "missing-split", "other chunks' errors", True),
    (f"{VERIFY} | FileCheck %s\n{UNPARSED.format('a')}«// -----»\n// CHECK: IAdd", "missing-split", "no output", True),
]  # fmt: skip
PASSING = [
    FIRST + "// CHECK: [[S:%[0-9]+]] = spirv.IAdd [[A:%arg0]], [[A]]\n// CHECK-NEXT: return [[S]]",
    FIRST + "// CHECK-NOT: IMul [[S]]\n// CHECK-DAG: IAdd\n// CHECK-DAG: return [[S:%0]]",
    FIRST + "// CHECK: %[[#%u,N:]] =\n// CHECK: return %[[#max(N, 0)]]\n// CHECK-NOT: line [[@LINE+1]] [[#@LINE]]",
    f"{RUN} -DOP=IAdd\n// CHECK: [[OP]]",
    f"{TWO_RUNS}\n// ONE: [[S:%0]] =\n// TWO: [[S:%.]] =\n// CHECK: return [[S]]",
    f"{RUN} --check-prefixes=CHECK,ONE --allow-unused-prefixes\n// CHECK: func",
    f"{RUN} --implicit-check-not=IMul",
    "// RUN: mlir-opt %s | not FileCheck %s\n// CHECK: [[UNDEFINED]]",
    FIRST + "// CHECK-NOT{LITERAL}: [[1, 2]] {{\n// CHECK-NOT: [[[S:.]]]\n// CHECK-COUNT-2: %arg0",
    FIRST + "// COM: CHECK: [[UNDEFINED]]\n// TODO-CHECK: spirv.IMul %a\n// // CHEKC: old",
    FIRST + "// CHECK that the sum stays.\n// Check: it does not fold.\n// NOTE: spirv.IAdd %a\n// GLSL: has no such op",
    FIRST + "// CHECK-NOT: spirv.Atomic\n// CHECK-NOT: spirv.GL.{{.*}}Max\n// CHECK-NOT: spirv.target_env spirv.image @Workgroups",
    f"{VERIFY}\nmodule attributes {{llvm.data_layout = \"?\"}} {{}} // expected-error {{{{}}}}",
    "// RUN: mlir-opt %s\nfunc.func private @other()\n// -----",
]  # fmt: skip


def passes(text, tmp_path):
    (tmp_path / "test.mlir").write_text(text)
    tools = llvm_tool("FileCheck").removesuffix("FileCheck")
    return main(["test", str(tmp_path / "test.mlir"), "--tools", tools]) == 0


def position_after(text):
    return Position(text.count("\n"), len(text.rpartition("\n")[2]))


@pytest.mark.parametrize(
    ("comments", "code", "message", "fails"), FAULTS, ids=[f"{one[1]}: {one[2]}" for one in FAULTS]
)
def test_a_slip_gives_one_diagnostic_at_its_word(comments, code, message, fails, tmp_path):
    before, word, after = re.split("[«»]", comments + CODE)
    (diagnostic,) = analyse(before + word + after).diagnostics()
    assert (diagnostic.code, diagnostic.range) == (code, (position_after(before), position_after(before + word)))
    assert message in diagnostic.message
    assert fails or diagnostic.severity == "warning"
    assert passes(before + word + after, tmp_path) != fails


@pytest.mark.parametrize("comments", PASSING, ids=range(len(PASSING)))
def test_a_passing_test_is_quiet(comments, tmp_path):
    assert analyse(comments + CODE).diagnostics() == []
    assert passes(comments + CODE, tmp_path)


@pytest.mark.parametrize("code", [code for code in vars(lit).values() if isinstance(code, Code)], ids=lambda c: c.name)
def test_the_examples_are_true(code, tmp_path):
    assert passes(code.good, tmp_path)
    assert passes(code.bad, tmp_path) == (code.severity == "warning" and code.name != "unmet-expectation")


@pytest.mark.parametrize(
    "comments",
    [
        "// RUN: mlir-opt %s --verify-diagnostics --cse\n// expected-error @+2 {{of a pass}}",
        "// RUN: my-opt %s --verify-diagnostics\n// expected-error @+2 {{of a fork}}",
        "// RUN: mlir-opt %s | FileCheck %s --check-prefix=%target\n// AMD-LABEL: @twice",
        "// RUN: mlir-opt %s | python check.py %s\n// CHECK-LABEL: @twice",
        "// RUN: %opt %s\nfunc.func private @twice()\n// -----",
        "// CHEKC: [[ in a file that is no test",
    ],
)
def test_what_cannot_be_seen_is_not_judged(comments):
    assert analyse(comments + CODE).diagnostics() == []


def test_a_variable_from_before_a_label_depends_on_the_configuration():
    text = f"{RUN}\n// CHECK: [[S:a]] [[$G:b]]\n// CHECK-LABEL: c\n// CHECK: [[S]] [[$G]]\n"
    assert [(one.severity, one.range.start) for one in analyse(text).diagnostics()] == [("information", (3, 12))]


def test_a_variable_that_only_another_prefix_defines_again_is_a_slip():
    text = f"{TWO_RUNS}\n// TWO: [[S:a]]\n// CHECK-LABEL: c\n// ONE: [[S:b]]\n// CHECK: [[S]]\n"
    (diagnostic,) = analyse(text).diagnostics()
    assert (diagnostic.severity, "defined only under ONE" in diagnostic.message) == ("warning", True)


def test_a_target_that_is_hidden_for_lack_of_a_split():
    target = "#spirv.target_env<#spirv.vce<v1.0, [Shader, Float64], []>, #spirv.resource_limits<>>"
    text = f"module attributes {{spirv.target_env = {target}}} {{}}\n// -----{CODE}"
    (diagnostic,) = analyse(f"// RUN: mlir-opt %s --convert-arith-to-spirv\n{text}").diagnostics()
    assert (diagnostic.code, diagnostic.severity) == ("missing-split", "information")
    assert analyse(f"// RUN: mlir-opt %s --convert-gpu-to-spirv\n{text}").diagnostics() == []


def test_fixes_and_settings():
    text = FIRST + "// CHECK-NXET: IAdd" + CODE
    analysis = analyse(text)
    (diagnostic,) = analysis.diagnostics()
    assert apply_edits(text, list(diagnostic.fixes[0].edits)) == text.replace("NXET", "NEXT")
    (ignore,) = comment_fixes(diagnostic, analysis)
    assert analyse(apply_edits(text, list(ignore.edits))).diagnostics() == []
    assert analyse(text, severities={"misspelt-directive": None}).diagnostics() == []


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_line_ends_make_no_difference(newline):
    for comments, *_ in FAULTS:
        text = re.sub("[«»]", "", comments + CODE)
        assert Analysis(text.replace("\n", newline)).diagnostics() == Analysis(text).diagnostics()


def test_any_edits_give_the_diagnostics_of_a_fresh_open():
    chance = random.Random(1)
    pieces = [f"{line}\n" for comments, *_ in FAULTS for line in re.sub("[«»]", "", comments).split("\n")]
    with no_crashes():
        analysis = Analysis(FIRST + CODE)
        for _ in range(400):
            start = Position(chance.randrange(len(analysis.source.lines)), chance.choice([0, 0, 0, 3, 12]))
            end = chance.choice([start, start, Position(start.line + 1, 0), Position(start.line + 2, 0)])
            analysis.edit(Range(start, end), chance.choice([chance.choice(pieces), chance.choice(pieces), "", "\n"]))
            assert analysis.diagnostics() == Analysis(analysis.source.text).diagnostics(), analysis.source.text
