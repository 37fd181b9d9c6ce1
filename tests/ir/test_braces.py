"""A missing brace gives one error, at the op that lost it."""

from textwrap import dedent

import pytest
from marks import analyse

TIDY = """\
    spirv.module Logical GLSL450 {
      spirv.func @f(%c: i1) "None" {
        spirv.mlir.selection {
          spirv.BranchConditional %c, ^then, ^end
        ^then:
          spirv.Branch ^end
        ^end:
          spirv.mlir.merge
        } // 2
        %0 = spirv.LogicalNot %c : i1
        spirv.Return
      } // 1
      spirv.GlobalVariable @v : !spirv.ptr<f32, Private>
    } // 0
    %0 = spirv.Undef : i1"""
FLAT_MODULE = """\
    module {
    func.func @f(%c: i1) {
      scf.if %c {
        %0 = spirv.LogicalNot %c : i1
      } // 2
      %0 = spirv.LogicalNot %c : i1
      return
    } // 1
    func.func @g(%c: i1) {
      return
    }
    }"""
SLOPPY = """\
    spirv.module Logical GLSL450 {
      spirv.func @f(%c: i1) "None" {
      %0 = spirv.LogicalNot %c : i1
        spirv.Return
      }
      spirv.func @g(%c: i1) "None" {
        spirv.Return
      } // 5
      spirv.SpecConstant @s = true
    } // 0"""


@pytest.mark.parametrize("text", [TIDY, FLAT_MODULE, SLOPPY], ids=["tidy", "flat module", "sloppy"])
def test_each_missing_brace_is_blamed_on_its_op(text):
    """A comment names the line on which the brace opens."""
    lines = dedent(text).split("\n")
    assert analyse("\n".join(lines)).diagnostics() == []
    closers = [number for number, line in enumerate(lines) if "//" in line]
    found = [analyse("\n".join(lines[:number] + lines[number + 1 :])).diagnostics() for number in closers]
    assert [[(each.range.start.line, each.message) for each in errors] for errors in found] == [
        [(int(lines[number].split()[-1]), "this '{' has no matching '}'")] for number in closers
    ]
