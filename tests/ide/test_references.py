"""In a snippet, «...» marks every mention of one entity, and «=...» its definition."""

import re
from textwrap import dedent

import pytest
from marks import at_cursor

from spv_lsp.analysis import Analysis
from spv_lsp.ide.locations import find_origins
from spv_lsp.ide.references import entity_at, find_definition, find_references, occurrences
from spv_lsp.options import Options
from spv_lsp.text.source import Position, Range

CASES = {
    "result": """
        func.func @f(%a: f32) {
          «=%0» = spirv.FAdd %a, %a : f32 // not this %0
          %01 = spirv.FMul «%0», «%0» {note = "%0"} : f32
        }
        func.func @g(%0: f32) { spirv.ReturnValue %0 : f32 }
    """,
    "argument of a wrapped header": """
        spirv.func @f(%a: f32,
                      «=%b»: f32) "None" {
          spirv.mlir.selection { %0 = spirv.FAdd %a, «%b» : f32 }
        }
    """,
    "sibling regions": """
        func.func @f() {
          spirv.mlir.selection {
            «=%x» = spirv.Undef : f32
            spirv.ReturnValue «%x» : f32
          }
          spirv.mlir.selection { %x = spirv.Undef : f32 }
          %x = spirv.Undef : f32
          spirv.ReturnValue %x : f32
        }
    """,
    "use above its definition": """
        func.func @f() {
          spirv.Branch ^b
        ^a:
          spirv.ReturnValue «%x» : f32
        ^b(«=%x»: f32):
          spirv.Branch ^a
        }
    """,
    "several results": """
        «=%r»:2 = "test.two"() : () -> (f32, f32)
        %s = spirv.FAdd «%r»#0, «%r»#1 : f32
    """,
    "induction variable": """
        func.func @f(%n: index) {
          scf.parallel («=%i») = (%n) to (%n) step (%n) {
            scf.for %j = «%i» to %n step %n { "test.use"(«%i») : (index) -> () }
          }
          scf.parallel (%i) = (%n) to (%n) step (%n) { "test.use"(%i) : (index) -> () }
          %i = arith.constant 0 : index
        }
    """,
    "operand after a region": """
        func.func @f(«=%a»: f32) {
          test.op {
            test.yield «%a»
          } with «%a» : f32
        }
    """,
    "undefined value": """
        func.func @f() { %0 = spirv.FAdd «%no», «%no» : f32 }
        func.func @g() { spirv.ReturnValue %no : f32 }
    """,
    "value in broken statements": """
        spirv.func @f(«=%a»: f32) "Nne" {
          %0 = spirv.FAdd «%a» «%a» : vector<
          %1 = spirv.Nope «%a»
    """,
    "block": """
        func.func @f(%c: i1) {
          spirv.BranchConditional %c, «^bb1», ^bb12
        «=^bb1»:  // pred: ^bb1
          spirv.mlir.loop {
            spirv.Branch ^bb1
          ^bb1:
            spirv.mlir.merge
          }
          cf.br «^bb1»
        ^bb12:
          "spirv.Branch"()[«^bb1»] : () -> ()
        }
    """,
    "symbol": """
        spirv.module Logical GLSL450 {
          spirv.func «=@f»() "None" { spirv.FunctionCall «@f»() : () -> () }
          spirv.EntryPoint "GLCompute" «@f»
          spirv.ExecutionMode «@"f"» "LocalSize", 1, 1, 1
          spirv.EntryPoint oops «@f», @ff
        }
        spirv.module Logical GLSL450 { spirv.func @f() "None" }
    """,
    "nested symbol": """
        gpu.module @kernels {
          gpu.func «=@k»() kernel { gpu.return }
        }
        func.func @k() attributes {uses = [@kernels::«@k», @k, #test.ref<@kernels :: «@k»>]} {
          gpu.launch_func @kernels::«@k» blocks in (%c, %c, %c) threads in (%c, %c, %c)
        }
    """,
    "root of a nested symbol": """
        module «=@a» { module @a { } }
        "test.op"() {to = «@a»::@a} : () -> ()
    """,
    "generic symbol": """
        "spirv.SpecConstant"() {default_value = 1 : i32, sym_name = «="c"», note = "c"} : () -> ()
        spirv.SpecConstantComposite @d («@c», «@c») : vector<2xi32>
    """,
    "symbol of a broken generic op": """
        "spirv.SpecConstant"(oops) {sym_name = «"c"»} : () -> ()
        spirv.SpecConstantComposite @d («@c», «@c») : vector<2xi32>
    """,
    "type alias": """
        «=!t» = f32
        !u = !spirv.ptr<«!t», Function>
        #t = 1
        func.func private @f(memref<4x«!t»>, !test.box<«!t»>, !t.other)
        // -----
        !t = i32
    """,
    "location alias": """
        %0 = spirv.Undef : f32 loc(«#loc1»)
        %1 = spirv.Undef : f32 loc(#loc2)
        «=#loc1» = loc("a":1:1)
        #loc2 = loc(fused[«#loc1», #loc12])
    """,
}


def marked(snippet):
    text, ranges, definition = "", [], None
    for index, part in enumerate(re.split("[«»]", dedent(snippet))):
        if index % 2:
            start = Position(text.count("\n"), len(text.rpartition("\n")[2]))
            ranges.append(Range(start, Position(start.line, start.column + len(part.lstrip("=")))))
            definition = ranges[-1] if part[0] == "=" else definition
        text += part.lstrip("=") if index % 2 else part
    return text, ranges, definition


@pytest.mark.parametrize("release", [22, 15])
@pytest.mark.parametrize("case", CASES)
def test_every_mention_leads_to_the_others(case, release):
    text, ranges, definition = marked(CASES[case].replace("spirv.", "spv.") if release == 15 else CASES[case])
    analysis = Analysis(text, Options(release=release))
    for position in (position for where in ranges for position in where):
        found = find_references(analysis, position)
        assert [each.range for each in found] == ranges
        assert [each.range for each in found if each.defines] == ([definition] if definition else [])
        assert find_definition(analysis, position) == definition


def test_an_ops_name_stands_for_its_results():
    text, ranges, _ = marked(CASES["result"])
    assert [each.range for each in find_references(Analysis(text), Position(2, 12))] == ranges


def test_comments_strings_and_types_are_no_names():
    analysis = Analysis('%0 = spirv.Undef {a = "@x %0"} : f32 // %0')
    assert [column for column in range(44) if entity_at(analysis.document, Position(0, column))] == [0, 1, 2]


def test_a_much_used_value_is_sought_only_nearby():
    analysis = Analysis("%a = spirv.Undef : f32\n" + "test.use %a, %ab\n" * 300)
    found = occurrences(analysis, entity_at(analysis.document, Position(0, 0)), range(100, 102))
    assert [each.range.start for each in found] == [(0, 0), (100, 9), (101, 9)]


def test_answers_follow_edits():
    analysis = Analysis('spirv.func @f() "None"\nspirv.EntryPoint "GLCompute" @f\n')
    assert find_definition(analysis, Position(1, 30)).start == (0, 11)
    analysis.edit(Range(Position(0, 0), Position(0, 0)), "\n  ")
    assert find_definition(analysis, Position(2, 30)).start == (1, 13)


def test_an_op_leads_to_its_source_locations():
    analysis = Analysis(
        dedent(r"""
            spirv.Return loc(#loc2)
            func.func private @f(%a: f32 loc("arg.comp":9:9)) loc("f.comp":4:2)
            #loc1 = loc("name"("gr\C3\BCn.comp":12:5))
            #loc2 = loc(callsite(#loc1 at fused["b.comp":3:1, #loc2, unknown]))
        """)
    )
    assert find_origins(analysis, Position(1, 3)) == [("grün.comp", (11, 4)), ("b.comp", (2, 0))]
    assert find_origins(analysis, Position(2, 3)) == [("f.comp", (3, 1))]
    assert find_origins(analysis, Position(2, 36)) == [("arg.comp", (8, 8))]
    assert find_origins(analysis, Position(2, 26)) == []


def test_uses_are_found_on_every_line_of_a_long_text():
    call = "  spirv.FunctionCall @f() : () -> ()\n"
    analysis, position = at_cursor(f'spirv.func @$0f() "None" {{\n{call * 600}  spirv.Return\n}}')
    assert [each.range.start.line for each in find_references(analysis, position)] == list(range(601))
