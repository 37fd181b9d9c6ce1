"""A parsed op that is copied from that of another template equals the one that parsing gives."""

import pytest
from marks import analyse

from spv_lsp.dialect.releases import NEWEST, load
from spv_lsp.syntax import template_copies
from spv_lsp.syntax.statements import parse_template


def facts(parsed):
    return repr([parsed.name, parsed.symbol, parsed.references, parsed.successors, parsed.attributes, parsed.marks])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("^bb1(%: i32):", "^end(%: i32):"),
        ("spirv.BranchConditional %, ^a(% : i32), ^b", "spirv.BranchConditional %, ^c(% : i32), ^a"),
        (
            "spirv.SpecConstantComposite @v (@x, @y) : vector<2xi32>",
            "spirv.SpecConstantComposite @w (@y, @z) : vector<2xi32>",
        ),
        ("% = other.call @one {with = {inner = [@two]}}", "% = other.call @six {with = {inner = [@ten]}}"),
        (
            "% = spirv.Constant dense<[1.5, 1.5]> : vector<2xf32>",
            "% = spirv.Constant dense<[2.5, 0.0]> : vector<2xf32>",
        ),
    ],
)
def test_twins(first, second):
    original = parse_template(first, load(NEWEST), {})
    assert template_copies.nameless(first) == template_copies.nameless(second) is not None
    assert template_copies.can_be_copied(original)
    assert facts(template_copies.template_copy(original, second)) == facts(parse_template(second, load(NEWEST), {}))


@pytest.mark.parametrize("template", ['other.op {text = "@a"}', "other.op : !other.type<@a>", "other.op @a::@b"])
def test_a_name_in_an_odd_place_is_parsed(template):
    assert not template_copies.can_be_copied(parse_template(template, load(NEWEST), {}))


def test_digits_that_decide_validity_are_kept():
    assert template_copies.nameless("% = spirv.Constant dense<[1, 300]> : vector<2xi8>") is None


def test_minus_zero_does_not_share_the_shape_of_other_negative_integers():
    (found,) = analyse("%0 = spirv.Constant -1 : i32\n%1 = spirv.Constant -0 : i32").diagnostics()
    assert (found.code, found.range.start.line) == ("invalid-literal", 1)


def test_ops_whose_structs_differ_only_in_name_share_their_rules_but_not_their_types():
    made, used = (
        "%{0} = spirv.Undef : !spirv.struct<{0}, (f32)>",
        "spirv.CompositeExtract %{}[0 : i32] : !spirv.struct<{}, (f32)>",
    )
    lines = [
        made.format("A"),
        made.format("Bee"),
        used.format("A", "A"),
        used.format("Bee", "Bee"),
        used.format("A", "Bee"),
    ]
    analysis = analyse("\n".join(['spirv.func @f() "None" {', *lines, "spirv.Return\n}"]))
    first, second = (op.parsed for op in analysis.document.statements() if op.parsed.key == "Undef")
    assert second.alike is first
    assert [(one.code, one.range.start.line) for one in analysis.diagnostics()] == [("type-mismatch", 5)]


def test_it_still_shows_which_struct_names_are_equal():
    def common(first, second):
        return template_copies.without_struct_names(f"!spirv.struct<{first}, (!spirv.struct<{second}>)>")

    assert common("A", "A") == common("Bee", "Bee") != common("A", "Bee") == common("Bee", "A")


def test_a_struct_name_after_a_space_keeps_its_op_apart():
    template = "% = spirv.Bitcast % : !spirv.struct<A, (f32)> to !spirv.struct< A, (f32)>"
    assert template_copies.without_struct_names(template) is template
