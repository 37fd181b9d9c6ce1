"""Lines that differ only in digits are not read again, and must still read as they would alone."""

import random

import pytest

from spv_lsp.dialect.releases import NEWEST, load
from spv_lsp.ir.parse_cache import ParseCache
from spv_lsp.syntax import known_texts
from spv_lsp.syntax.split import split

SHAPES = [
    "%N = spirv.Constant N : iN",
    "%N = spirv.Constant -N : i32",
    "%cN = spirv.Constant N.Ne+N : f32 loc(#locN)",
    "%N = spirv.IAdd %N#N, %N : vector<Nxi32>",
    '%N = spirv.Load "%N" %N : f32',
    '#locN = loc("kN.py":N:N)',
    "spirv.Branch ^bbN(%N : iN)",
    "^bbN(%N: iN):",
    'spirv.func @fN(%N: iN) "None" {',
    "%N = spirv.IAdd (%N, [ %N",
]


def variants(shape, count=200):
    rng = random.Random(shape)
    numbers = ["0", "1", "7", "00", "16", "32", "64"]
    return [
        "".join(
            rng.choice(numbers) if letter == "N" and shape[at : at + 4] != "None" else letter
            for at, letter in enumerate(shape)
        )
        for _ in range(count)
    ]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_pattern_gives_what_reading_gives(shape, monkeypatch):
    monkeypatch.setattr(known_texts, "_MOST_TEXTS", 2)
    cache = ParseCache(load(NEWEST))
    for text in variants(shape):
        parsed, names = cache.texts[text]
        assert (parsed, tuple(names)) == cache._of_text(text), text


def test_a_dump_is_mostly_not_read(monkeypatch):
    monkeypatch.setattr(known_texts, "_MOST_TEXTS", 10)
    cache, read = ParseCache(load(NEWEST)), []
    texts = known_texts.KnownTexts(lambda text: read.append(text) or cache._of_text(text))
    names = [texts[f"%{n} = spirv.IAdd %{n + 1}, %a : i32"][1] for n in range(100, 900)]
    assert names[-1] == ("899", "900", "a")
    assert len(read) < 20


def test_a_line_that_comes_again_is_cut_by_what_follows_it_there():
    def kinds(text):
        return [kind.name for kind, *_ in split(text.splitlines(keepends=True), 0, 0, lambda _: False)]

    region, dictionary = "a.op {\n\n\n  a.use %x\n}\n", "a.op {\n\n\n  key = 1\n}\n"
    assert (kinds(region), kinds(dictionary)) == (["OPEN", "PLAIN", "CLOSE"], ["PLAIN"])
    assert kinds((region + dictionary) * 2) == (kinds(region) + kinds(dictionary)) * 2


def test_each_line_is_cut_as_it_is_alone():
    def segments(lines):
        return [(kind, column, text) for kind, _, column, text in split(lines, 0, 0, lambda name: "func" not in name)]

    lines = [f"  {text}\n" for shape in SHAPES[:-1] for text in variants(shape, 20)]
    assert segments(lines) == [segment for line in lines for segment in segments([line])]
