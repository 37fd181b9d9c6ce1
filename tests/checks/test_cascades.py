"""One slip gives one error, and hides no other."""

import pytest
from marks import analyse, check


def test_a_misspelt_keyword_leaves_the_types_of_its_op_in_force():
    check("""
        spirv.func @f(%x: f32) "Inlin" {
        //                      ^^^^^ error unknown-keyword
          %y = spirv.SNegate %x : i32
          //                 ^^ error type-mismatch
          spirv.Return
        }
    """)


HEAD = 'spirv.func @f(%a: vector<2xf32> {my.hint = 1}, %b: f32) "None" attributes {note = 2} {'


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("vector<", "vector<<"),
        ("2xf32>", "2xf32"),
        ("= 1}", "= 1}}"),
        ("= 1}", "= 1)}"),
        ("{my.hint", "my.hint"),
        ("{note", "note"),
        ("= 2}", "= 2}}"),
    ],
)
def test_a_slipped_bracket_in_a_signature_gives_one_error(right, wrong):
    text = f"spirv.module Logical GLSL450 {{\n  {HEAD}\n    %c = spirv.FNegate %b : f32\n    spirv.Return\n  }}\n}}"
    assert analyse(text).diagnostics() == []
    assert [found.range.start.line for found in analyse(text.replace(right, wrong)).diagnostics()] == [1]


def test_a_doubled_opening_brace_gives_one_error():
    (found,) = analyse("func.func @f() {{\n  return\n}\nfunc.func @g() {\n  return\n}").diagnostics()
    assert found.range.start == (0, 16)


def test_a_broken_signature_excuses_only_the_names_in_it():
    check("""
        func.func @f(%a: vector<<2xf32>, %b: f32) {
        // < error syntax-error
          %c = spirv.FAdd %b, %d : f32
          //                  ^^ error undefined-value
          return
        }
    """)


@pytest.mark.parametrize("typed", ["%sum", "%sum ="])
def test_a_result_with_no_op_yet_has_its_error_on_its_own_line(typed):
    text = f"""spirv.func @f(%p: !spirv.ptr<f32, Function>) "None" {{
      %old = spirv.Load "Function" %p : f32
      {typed}
      spirv.Store "Function" %p, %sum : f32
      spirv.Return
    }}"""
    assert [diagnostic.range.start.line for diagnostic in analyse(text).diagnostics()] == [2]
