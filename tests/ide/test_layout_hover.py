"""Hover on a buffer's struct."""

from marks import at_cursor

from spv_lsp.ide.hover.words import hover


def shown(text, markdown=False):
    return hover(*at_cursor(text), markdown).text


def variable(of, storage_class):
    return f"spirv.module Logical GLSL450 {{\n  spirv.GlobalVariable @v : !spirv.ptr<{of}, {storage_class}>\n}}"


def test_each_member_has_its_offset_size_and_alignment():
    struct = "!spirv.str$0uct<(f32 [0], vector<3xf32> [16], !spirv.rtarray<i32, stride=4> [28])>"
    assert shown(variable(struct, "StorageBuffer")).split("\n\n")[2:4] == [
        "Layout 28 bytes before the runtime array, with 12 of padding. Alignments are those of the std430 rules.",
        "offset   size  alignment  member\n"
        "     0      4          4  0: f32\n"
        "     4     12             padding\n"
        "    16     12         16  1: vector<3xf32>\n"
        "    28  n x 4          4  2: !spirv.rtarray<i32, stride=4>",
    ]


def test_a_struct_without_offsets_shows_those_that_it_would_get():
    text = shown(variable("!spirv.str$0uct<(f32, !spirv.array<2 x f32>)>", "Uniform"), markdown=True)
    assert "It has no offsets yet; these, and the alignments, are those of the std140 rules." in text
    assert "```text\noffset  size  alignment  member\n" in text
    assert "\n    16    20         16  1: !spirv.array<2 x f32>\n```" in text


def test_an_alias_of_a_pointer_shows_its_struct():
    alias = "!p = !spirv.ptr<!spirv.struct<(f64 [0], f32 [4])>, PushConstant>\n"
    assert "1: f32 (overlaps)" in shown(f"{alias}spirv.module Logical GLSL450 {{\nspirv.GlobalVariable @v : !$0p\n}}")


def test_a_struct_that_the_driver_lays_out_has_no_table():
    assert "Layout" not in shown(variable("!spirv.str$0uct<(f32, f32)>", "Private"))
