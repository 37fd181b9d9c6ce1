"""Type constraints: what they allow, and how they read."""

import pytest

from spv_lsp.dialect.releases import NEWEST, RELEASES, load
from spv_lsp.model.constraints import allows, constraint_of, describe
from spv_lsp.model.types import I32, UNKNOWN, VectorType


@pytest.mark.parametrize(
    ("key", "name", "text"),
    [
        ("Load", "ptr", "a pointer"),
        ("Load", "value", "a SPIR-V type"),
        ("LogicalNot", "operand", "i1, or a vector of 2, 3, 4, 8 or 16 of them"),
        ("GL.PackHalf2x16", "operand", "a vector of 2 components, each f32"),
        ("EXT.SetMeshOutputs", "vertex_count", "i32 or ui32"),
        ("GroupNonUniformRotateKHR", "delta", "a signless or unsigned integer of 8, 16, 32 or 64 bits"),
    ],
)
def test_description(key, name, text):
    assert describe(constraint_of(load(NEWEST), key, name)) == text


def test_what_integer_arithmetic_allows():
    constraint = constraint_of(load(NEWEST), "IAdd", "result")
    types = [I32, UNKNOWN, VectorType((4,), I32), VectorType((5,), I32), VectorType((4,), I32, (0,))]
    assert [allows(constraint, found) for found in types] == [True, True, True, False, False]


@pytest.mark.parametrize("release", RELEASES)
def test_no_description_shows_the_datas_own_words(release):
    for spec in load(release).ops.values():
        for value in spec.operands + spec.results:
            words = describe(value.constraint).replace(",", "").split()
            assert not {"int", "ptr", "rtarray", "coopmatrix", "arm.tensor"} & set(words), (spec.name, words)
