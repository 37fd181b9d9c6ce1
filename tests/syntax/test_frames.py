"""What is taken from the caches in front of the parser equals what parsing afresh gives."""

from itertools import product
from pathlib import Path

from hypothesis import given, seed, settings
from hypothesis import strategies as st
from kernels import KERNEL

from spv_lsp.dialect.releases import NEWEST, load
from spv_lsp.syntax import frames, tokens
from spv_lsp.syntax.statements import parse_template
from spv_lsp.syntax.templates import CURSOR, MASK, without_names

CASES = "".join(path.read_text() for path in sorted((Path(__file__).parents[1] / "conformance/cases").glob("*.mlir")))
TEMPLATES = sorted({without_names(line.strip())[0] for line in (KERNEL + CASES).splitlines()})
PIECES = [
    *'<>()[]{}"%@^#!:,=?*x-+.$\\ \n',
    *["0", "4", "0x1F", "1.5e-3", "f32", "vector", "dense<", "!a.b<", "#a.b", "->", "//", "é", MASK, CURSOR],
]


def shape(items):
    return [
        (one.kind, one.text, one.start, one.end, one.closed, None if one.children is None else shape(one.children))
        for one in items
    ]


def test_real_templates_get_the_tree_that_lark_gives():
    for template in TEMPLATES:
        assert shape(frames.items_of(template)) == shape(tokens.parse(template)), template


@seed(1)
@settings(max_examples=600)
@given(st.sampled_from(["", *TEMPLATES]), st.integers(0, 80), st.lists(st.sampled_from(PIECES), max_size=8))
def test_broken_templates_get_the_tree_that_lark_gives(template, at, pieces):
    broken = template[:at] + "".join(pieces) + template[at:]
    assert shape(frames.items_of(broken)) == shape(tokens.parse(broken))


def test_all_that_looks_like_a_number_gets_the_tree_that_lark_gives():
    for pieces in product(["", "-", "0", "1", MASK, ".", "e", "+", "x", " ", "f"], repeat=4):
        text = "".join(pieces)
        assert shape(frames.items_of(text)) == shape(tokens.parse(text)), text


def test_lark_parses_one_frame_once(monkeypatch):
    parsed = []
    monkeypatch.setattr(frames, "parse", lambda text: parsed.append(text) or tokens.parse(text))
    frames.items_of('% = spirv.Load "Input" % + + : i32')
    frames.items_of('% = spirv.Load "Function" % + + : vector<4xf32>')
    assert parsed == ['% = "" "" % + + : ""']


def test_a_type_that_is_known_leaves_the_same_marks():
    known = {}
    for template in TEMPLATES:
        cached, fresh = (parse_template(template, load(NEWEST), {}, known_types=types) for types in (known, None))
        assert repr([cached.marks, cached.results, cached.errors]) == repr([fresh.marks, fresh.results, fresh.errors])
    assert known
