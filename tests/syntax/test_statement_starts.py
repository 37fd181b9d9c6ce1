"""Where a statement starts, among text that only looks like it, and words that cannot be one."""

import pytest
from marks import analyse, check


@pytest.mark.parametrize("key", ["#t", '#box.target<"a", "b">'])
def test_an_attribute_as_a_key(key):
    check(f"""
        #t = #box.target<"a">
        #objects = #box.objects<{{
          {key} = [],
          #t = [#box.object<{{path = "a.spv"}}>]
        }}>
        box.source @e attributes {{
          objects = #box.objects<{{
            {key} = [
              #box.object<{{path = "a.spv"}}>
            ]
          }}>
        }} {{
        }}
        box.dispatch objects({{
          {key} = [],
          #t if(%device: !box.device) -> i1 {{
            box.return %device : i1
          }} = [],
          #t = []
        }})
    """)


def test_an_open_bracket_does_not_swallow_the_next_alias():
    analysis = analyse("#a = [1,\n#b = 2\n")
    assert [statement.parsed.name for statement in analysis.document.statements()] == ["#a", "#b"]


@pytest.mark.parametrize("word", ["attributes", "my_attributes", "wraps", "operation", "to", "a.br"])
def test_a_name_that_ends_in_a_keyword(word):
    check(f"""
        module @{word} {{
          func.func @f(%{word}: i32) {{
            other.use %{word} %0 = spirv.Not %{word} : i32
            other.use @{word}
            %1 = other.next
            %2 = spirv.IAdd %0, %1 : i32
            return
          }}
        }}
    """)


@pytest.mark.parametrize("before", ["func.func private @f(i32)", "%0 = spirv.Undef : i32", "module {\n}", "#a = 1"])
def test_a_generic_op_without_a_dialect(before):
    assert analyse(f'{before}\n"start"() : () -> ()\n').diagnostics() == []


@pytest.mark.parametrize("op", ["spriv.module Logical GLSL450 {\n}", 'sirv.func @f() "None"', "spirvv.mlir.loop"])
def test_a_misspelt_dialect(op):
    [found] = analyse(op).diagnostics()
    assert (found.code, found.fixes[0].edits[0].text) == ("unknown-op", "spirv." + op.split()[0].partition(".")[2])


def test_other_dialects_have_modules_too():
    assert analyse("spirv_ext.module {\n}\nsparse.func @f()").diagnostics() == []


@pytest.mark.parametrize("words", ["hello world", "TODO: finish this", "hello"])
@pytest.mark.parametrize(
    "text",
    [
        "$",
        "$\nmodule {\n}",
        "module {\n}\n$",
        "module {\n  $\n}",
        "func.func @f() {\n  $\n  return\n}",
        "func.func @f() {\n  %c = arith.constant 0 : i32\n  $\n  return\n}",
        "func.func @f(%m: memref<f32>) {\n  %c = memref.load %m[] : memref<f32>\n  $\n  return\n}",
        'spirv.func @f() "None" {\n  $\n  spirv.Return\n}',
        'spirv.func @f() "None" {\n  %c = spirv.Undef : i32\n  $\n  spirv.Return\n}',
    ],
)
def test_words_that_cannot_be_an_op(text, words):
    [found] = analyse(text.replace("$", words)).diagnostics()
    assert (found.severity, found.range.start.line) == ("error", text[: text.index("$")].count("\n"))


def test_words_that_can_be_an_op_or_the_rest_of_one():
    check("""
        other.region {
          verbatim text
        }
        func.func @f(%a: i32) {
          %0 = arith.index_cast %a : i32
          to index
          other.task %a : i32
            nowait untied
          other.barrier
          nowait
          %1 = constant @f : (i32) -> ()
          return
        }
    """)
