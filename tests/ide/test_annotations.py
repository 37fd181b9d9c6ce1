"""Inlay hints and semantic tokens."""

import pytest

from spv_lsp.analysis import Analysis
from spv_lsp.ide.inlay_hints import inlay_hints
from spv_lsp.ide.semantic_tokens import semantic_tokens
from spv_lsp.ide.token_classes import Class, Modifier


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("spirv.IEqual %a, %a : i32", "i1"),
        ("spirv.FOrdLessThan %a, %a : vector<3xf32>", "vector<3xi1>"),
        ("spirv.CompositeExtract %a[0 : i32] : vector<4xi32>", "i32"),
        ("spirv.AtomicIAdd <Device> <None> %a, %b : !spirv.ptr<i32, Workgroup>", "i32"),
        ("spirv.Constant true", "i1"),
        ("spirv.Constant 1 : i32", None),
        ("spirv.IAdd %a, %a : i32", None),
        ("spirv.IAdd %a, %a : !word", None),
        ('spirv.Load "Function" %a : f32', None),
        ("spirv.FunctionCall @f() : () -> vector<2xf32>", None),
        ('"spirv.IEqual"(%a, %a) : (i32, i32) -> i1', None),
        ("spirv.CompositeExtract %a[0 : i32] : vector<4xi3z>", None),
        ("spirv.IEqual %a, : i32", None),
        ("test.op %a : i32", None),
    ],
)
def test_hints(op, expected):
    hints = list(inlay_hints(Analysis(f"!word = i32\n  %name = {op}"), 0, 1))
    assert hints == ([((1, 7), expected)] if expected else [])


def test_hints_keep_to_their_lines():
    analysis = Analysis("".join(f"%{n} = spirv.Constant true\n" for n in range(12)))
    assert [hint.position for hint in inlay_hints(analysis, 9, 10)] == [(9, 2), (10, 3)]


TEXT = """\
spirv.func @f(%in: vector<2xf32>,
    %n: i32) "Inline|Pure" {
  %x = spirv.IAdd %n, %n : i32 // spirv.IAdd
  %y = spirv.IAdd %x, %n : i32 // spirv.IAdd
^next:
  %p = spirv.mlir.addressof @g {note = "a"} : !spirv.ptr<f32, Privat>
}
spirv.GlobalVariable @g bind(0, 1) : !spirv.ptr<f32, Private>
"""


def tokens(line):
    analysis = Analysis(TEXT)
    return [
        f"{analysis.source.line(run.line)[run.column + column :][:length]} {Class(kind).name.lower()}"
        + "*" * bool(modifiers & Modifier.DECLARATION)
        for run in semantic_tokens(analysis, 0, 9)
        for column, length, kind, modifiers in run.row
        if run.line == line
    ]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (0, "spirv.func function, @f function*, %in parameter*, vector type, 2 number, f32 type"),
        (1, "%n parameter*, i32 type, Inline enum_member, Pure enum_member"),
        (2, "%x variable*, spirv.IAdd function, %n parameter, %n parameter, i32 type"),
        (3, "%y variable*, spirv.IAdd function, %x variable, %n parameter, i32 type"),
        (4, "^next label*"),
        (5, '%p variable*, spirv.mlir.addressof function, @g variable, note property, "a" string, '
            "!spirv.ptr type, f32 type"),
        (7, "spirv.GlobalVariable function, @g variable*, bind keyword, 0 number, 1 number, !spirv.ptr type, "
            "f32 type, Private enum_member"),
    ],
)  # fmt: skip
def test_tokens(line, expected):
    assert ", ".join(tokens(line)) == expected


def test_a_range_has_the_tokens_of_its_lines():
    analysis = Analysis(TEXT)
    everything = list(semantic_tokens(analysis, 0, 9))
    for line in range(9):
        assert list(semantic_tokens(analysis, line, line)) == [run for run in everything if run.line == line]
