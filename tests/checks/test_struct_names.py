"""A struct's name has one body. mlir-opt, which judges each text here, prints no message if it has two."""

import pytest
from marks import analyse, check
from tools import mlir_opt

from spv_lsp.text.source import Position, Range

A_IN_B = "!spirv.struct<B, (!spirv.ptr<!spirv.struct<A, (!spirv.ptr<!spirv.struct<B>, Uniform>)>, Uniform>)>"
B_IN_A = A_IN_B.translate(str.maketrans("AB", "BA"))


def test_the_second_body_is_marked():
    analysis = check("""
        !first = !spirv.struct<s, (f32)>
        spirv.GlobalVariable @a : !spirv.ptr<!first, Private>
        spirv.GlobalVariable @b : !spirv.ptr<!spirv.struct<s, (i32)>, Private>
        //                                                 ^ error invalid-type: struct 's' already has another body
        spirv.GlobalVariable @c : !spirv.ptr<!spirv.struct<s, (i32)>, Private>
    """)
    assert analysis.diagnostics()[0].notes[0].range.start == (1, 23)


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [
        ("!a = !spirv.struct<S, (f32)>\n!b = !spirv.struct<S, (f32 [0])>", False),
        ("!a = !spirv.struct<S, (f32)>\n!b = !spirv.struct<S, (f32), Block>", False),
        ("func.func private @f(!spirv.struct<S, ()>, !spirv.struct<S, (f32)>)", False),
        ("!a = !spirv.struct<S, (f32)>\n!f = f32\n!b = !spirv.struct<S, (!f)>", True),
        ("!a = !spirv.struct<S, (f32)>\n// -----\n!b = !spirv.struct<S, (i32)>", True),
        (f"!a = {A_IN_B}\n!b = {B_IN_A}", True),
    ],
)
def test_against_mlir(text, is_valid):
    assert (mlir_opt(text, "--split-input-file").returncode == 0) == is_valid
    assert [one.code for one in analyse(text).diagnostics()] == ["invalid-type"] * (not is_valid)


def test_an_edit_to_either_body_is_followed():
    analysis = analyse("!f = f32\n!a = !spirv.struct<S, (!f)>\n!b = !spirv.struct<S, (f32)>")
    for line, column, letter, clashes in (
        (0, 5, "i", True),
        (2, 23, "i", False),
        (0, 5, "f", True),
        (1, 19, "T", False),
    ):
        analysis.edit(Range(Position(line, column), Position(line, column + 1)), letter)
        assert len(analysis.diagnostics()) == clashes
