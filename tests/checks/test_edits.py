"""Rules that look at other statements answer again when those change."""

from marks import analyse, check

from spv_lsp.text.source import Position, Range


def codes_after(analysis, old, new):
    line, text = next((line, text) for line, text in enumerate(analysis.source.lines) if old in text)
    start = text.index(old)
    analysis.edit(Range(Position(line, start), Position(line, start + len(old))), new)
    return [found.code for found in analysis.diagnostics()]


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
