import pytest

from spv_lsp.text.spelling import closest, listing, shortened

NAMES = ["StorageBuffer", "Private", "Uniform", "UniformConstant"]


@pytest.mark.parametrize(
    ("word", "meant"),
    [("StorgeBuffer", "StorageBuffer"), ("private", "Private"), ("Unifrom", "Uniform"), ("Zebra", None), ("", None)],
)
def test_closest(word, meant):
    assert closest(word, NAMES) == meant


def test_the_nearest_version_is_meant():
    assert closest("v1.7", [f"v1.{minor}" for minor in range(7)]) == "v1.6"


def test_a_keyword_is_found_behind_the_name_of_its_enum():
    assert closest("SpvStorageClassUniform", NAMES) == "Uniform"


def test_one_slip_is_found_among_very_many_names():
    assert closest("vlaue77777", {f"value{number}" for number in range(100_000)}) == "value77777"


def test_listing():
    assert [listing("abc"[:length]) for length in range(4)] == ["", "a", "a or b", "a, b or c"]


def test_shortened():
    assert shortened("a\n  b" + "c" * 100, 10) == "a bcccc..."
