"""Accepting a suggestion in the middle of valid text."""

import random
import re
from pathlib import Path

import pytest
from kernels import KERNEL
from marks import at_cursor

from spv_lsp.analysis import Analysis
from spv_lsp.ide.completion.menu import complete
from spv_lsp.text.source import Position, Range, TextEdit, apply_edits

ROOT = Path(__file__).parents[2]
ODD_SPELLINGS = """\
#ones = dense<1> : vector<2xi32>
#scope = #spirv.scope<Workgroup>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.SpecConstant @"a size" = 1 : i32
  spirv.GlobalVariable @out {location = 0 : i32, flat} : !spirv.ptr<!spirv.array<4 x vector<2xf32>>, Output>
  spirv.func @f(%my-value: i32, %p: !spirv.ptr<i32, Workgroup>) -> i32 "Inline|Pure" {
    %r:2 = "other.op"() : () -> (i32, i32)
    %sum = spirv.IAdd
      %r#0, %r#1 : i32
    %n = spirv.mlir.referenceof @"a size" : i32
    %v = spirv.Constant dense<1> : vector<2xi32>
    %w = spirv.Constant #ones
    %t = spirv.Constant true
    %old = spirv.AtomicIAdd <Workgroup> <Acquire|UniformMemory> %p, %my-value : !spirv.ptr<i32, Workgroup>
    %x = spirv.Load "Workgroup" %p ["Volatile"] : i32
    %y = spirv.FunctionCall @f(%x, %p) : (i32, !spirv.ptr<i32, Workgroup>) -> i32
    spirv.MemoryBarrier #spirv.scope<Device>, <None>
    spirv.mlir.selection
    {
    }
    spirv.ReturnValue %y : i32
  }
}
gpu.module @k [#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>] {
  gpu.func @g(%x: f32) kernel {
    %y = arith.addf %x, %x fastmath<fast> : f32
    gpu.return
  }
}
"""
FILES = {
    "kernel": KERNEL,
    "odd spellings": ODD_SPELLINGS,
    "example": (ROOT / "docs/examples/blur.mlir").read_text(),
    **{path.name: path.read_text() for path in sorted((ROOT / "tests/conformance/cases").glob("0[0-7]*.fixed.mlir"))},
}
WORD = re.compile(r'//.*|@"[^"]*"|%[\w$.-]+(?:#\d+)?|[\^@!#]?[A-Za-z_][\w$.]*|(?<=\dx)[a-z]\w*|\d+')
# These must be offered. Other words, such as a new name or a number, need not be.
MUST_BE_OFFERED = re.compile(r"[!#]?spirv\..*|[A-Z]\w+")


def accepted(text, position, menu, item):
    end = Position(position.line, menu.word.end.column + item.tail)
    inserted = re.sub(r"\$\{\d+[:|]?([^,|}]*)[^}]*\}", r"\1", item.snippet) or item.text or item.label
    return apply_edits(text, [TextEdit(Range(menu.word.start, end), inserted)])


@pytest.mark.parametrize("name", FILES)
def test_accepting_the_word_that_is_there_changes_nothing(name):
    text, chance = FILES[name], random.Random(0)
    analysis, tried = Analysis(text), 0
    for number, line in enumerate(text.split("\n")):
        for word in WORD.finditer(line):
            for column in {word.start(), chance.randint(word.start(), word.end()), word.end()}:
                position = Position(number, column)
                menu = complete(analysis, position)
                # Also an item that spells out more than the word, such as a whole type.
                rest = line[word.start() :]
                right = [i for i in menu.items if i.label == word[0] or ("<" in i.label and rest.startswith(i.label))]
                where = f"{line[:column]}|{line[column:]}"
                assert right or not MUST_BE_OFFERED.fullmatch(word[0]), where
                for item in right:
                    tried += 1
                    assert accepted(text, position, menu, item) == text, where
    assert tried > 20


FUNCTION = 'spirv.func @f(%a: f32, %p: !spirv.ptr<i32, Workgroup>) "None" {{\n  %r:2 = other.op\n  {}\n}}'


@pytest.mark.parametrize(
    ("before", "label", "after"),
    [
        ("%x = spirv.F$0Add %a, %a : f32", "spirv.FMul", "%x = spirv.FMul %a, %a : f32"),
        ("%x = spirv.F$0Add\n %a, %a : f32", "spirv.FMul", "%x = spirv.FMul\n %a, %a : f32"),
        ('%x = spirv.Load "Fu$0nction" %p', "Workgroup", '%x = spirv.Load "Workgroup" %p'),
        ('%x = spirv.Load $0"Function" %p', "Workgroup", '%x = spirv.Load "Workgroup" %p'),
        ("spirv.MemoryBarrier $0<Device>, <None>", "Subgroup", "spirv.MemoryBarrier <Subgroup>, <None>"),
        ("spirv.ReturnValue $0%r#1 : f32", "%a", "spirv.ReturnValue %a : f32"),
        ("spirv.ReturnValue %r#$01 : f32", "%r#0", "spirv.ReturnValue %r#0 : f32"),
        ("%x = spirv.Undef : vec$0tor<4xf32>", "f32", "%x = spirv.Undef : f32"),
        ("%x = spirv.Undef : vec$0tor<4xf32>", "tensor", "%x = spirv.Undef : tensor<4xf32>"),
        (
            "%x = spirv.AtomicIIncrement <Device> <None> %p : !spirv.p$0tr<f32, Input> // old",
            "!spirv.ptr<i32, Workgroup>",
            "%x = spirv.AtomicIIncrement <Device> <None> %p : !spirv.ptr<i32, Workgroup> // old",
        ),
    ],
)
def test_another_item_replaces_all_of_the_old_one(before, label, after):
    analysis, position = at_cursor(FUNCTION.format(before))
    menu = complete(analysis, position)
    [item] = [item for item in menu.items if item.label == label]
    assert accepted(analysis.source.text, position, menu, item) == FUNCTION.format(after)


def test_the_name_of_a_result_is_not_completed():
    assert complete(*at_cursor(FUNCTION.format("%$0 = spirv.FAdd %a, %a : f32"))).items == []
