"""Rules that look at other statements answer again when those change."""

from marks import analyse, check, replace_first

from spv_lsp.analysis import Analysis
from spv_lsp.text.source import Position, Range


def codes_after(analysis, old, new):
    return [found.code for found in replace_first(analysis, old, new)]


def test_a_remembered_struct_index_is_checked_again():
    analysis = analyse("""
        !pair = !spirv.ptr<!spirv.struct<(f32, i32)>, Private>
        spirv.func @f(%p: !pair) "None" {
          %i = spirv.Constant 1 : i32
          %a = spirv.AccessChain %p[%i] : !pair, i32 -> !spirv.ptr<i32, Private>
          %b = spirv.AccessChain %p[%i] : !pair, i32 -> !spirv.ptr<i32, Private>
          spirv.Return
        }""")
    assert codes_after(analysis, "Constant 1", "Constant 7") == ["invalid-index"]
    assert codes_after(analysis, "Constant 7", "Constant 0") == ["inconsistent-types"]
    assert codes_after(analysis, "Constant 0", "Constant 1") == []


def test_a_terminator_goes_and_comes_back():
    analysis = analyse("""
        spirv.func @f() "None" {
          %x = spirv.Undef : f32
          spirv.Return // end
        }""")
    assert codes_after(analysis, "spirv.Return", "") == ["missing-terminator"]
    assert codes_after(analysis, "// end", "spirv.Kill") == []


def test_calls_and_returns_follow_the_signature():
    analysis = analyse("""
        spirv.func @f(%x: f32) -> f32 "None" {
          %y = spirv.FunctionCall @f(%x) : (f32) -> f32
          spirv.ReturnValue %y : f32
        }""")
    assert codes_after(analysis, '-> f32 "None"', '-> f16 "None"') == ["return-mismatch"] * 2
    assert codes_after(analysis, "-> f16", "-> f32") == []


def test_a_dropped_attribute_is_a_warning():
    check("""
        spirv.GlobalVariable @v {location = "first"} : !spirv.ptr<f32, Private>
        //                                  ^^^^^^^ warning invalid-attribute: MLIR drops this one
    """)


def test_one_mistyped_specialization_constant_is_reported_once():
    (found,) = analyse("""
        spirv.SpecConstant @a = 1 : ui32
        spirv.SpecConstantComposite @b (@a) : !spirv.array<1 x i32>
        spirv.SpecConstantComposite @c (@a, @a) : vector<2xi32>
    """).diagnostics()
    assert (found.code, [note.range.start.line for note in found.notes]) == ("constituent-mismatch", [1, 3])


def test_the_notes_of_many_duplicates_follow_edits():
    lines = ['spirv.func @f() "None" {', *(f"%{n} = spirv.IAdd %x, %x : i32" for n in range(30)), "spirv.Return", "}"]
    analysis = Analysis("\n".join(lines))
    for line, removed, text in [(28, 0, "\n"), (29, 1, ""), (5, 1, ""), (21, 0, "  "), (22, 0, "\n"), (1, 1, "")]:
        assert len(analysis.diagnostics()[0].notes) == 20
        analysis.edit(Range(Position(line, 0), Position(line + removed, 0)), text)
        assert analysis.diagnostics() == Analysis(analysis.source.text).diagnostics()
