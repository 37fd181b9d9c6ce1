import pytest

from spv_lsp.text.spelling import closest, listing, shortened

NAMES = ["StorageBuffer", "Private", "Uniform", "UniformConstant"]


@pytest.mark.parametrize(
    ("word", "meant"),
    [("StorgeBuffer", "StorageBuffer"), ("private", "Private"), ("Unifrom", "Uniform"), ("Zebra", None), ("", None)],
)
def test_closest(word, meant):
    assert closest(word, NAMES) == meant


def test_one_slip_is_found_among_very_many_names():
    assert closest("vlaue77777", {f"value{number}" for number in range(100_000)}) == "value77777"


def test_listing():
    assert [listing("abc"[:length]) for length in range(4)] == ["", "a", "a or b", "a, b or c"]


def test_shortened():
    assert shortened("a\n  b" + "c" * 100, 10) == "a bcccc..."
