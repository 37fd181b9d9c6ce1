"""A form that is copied from its twin equals the one that parsing gives."""

import pytest
from marks import analyse

from spv_lsp.dialect.releases import NEWEST, load
from spv_lsp.syntax import twins
from spv_lsp.syntax.statements import read_form


def facts(form):
    return repr([form.name, form.symbol, form.references, form.successors, form.attributes, form.marks])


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
    original = read_form(first, load(NEWEST), {})
    assert twins.family(first) == twins.family(second) is not None
    assert twins.can_be_copied(original)
    assert facts(twins.twin(original, second)) == facts(read_form(second, load(NEWEST), {}))


@pytest.mark.parametrize("shape", ['other.op {text = "@a"}', "other.op : !other.type<@a>", "other.op @a::@b"])
def test_a_name_in_an_odd_place_is_parsed(shape):
    assert not twins.can_be_copied(read_form(shape, load(NEWEST), {}))


def test_digits_that_decide_validity_are_kept():
    assert twins.family("% = spirv.Constant dense<[1, 300]> : vector<2xi8>") is None


def test_minus_zero_does_not_share_the_shape_of_other_negative_integers():
    (found,) = analyse("%0 = spirv.Constant -1 : i32\n%1 = spirv.Constant -0 : i32").diagnostics()
    assert (found.code, found.range.start.line) == ("invalid-literal", 1)
