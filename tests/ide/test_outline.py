"""The outline, folding, selection ranges and workspace symbols."""

import os
import random
from itertools import pairwise

import pytest

from spv_lsp.analysis import Analysis
from spv_lsp.ide.folding import folds
from spv_lsp.ide.inlay_hints import inlay_hints
from spv_lsp.ide.outline import MOST_BOUNDARIES, flattened, outline
from spv_lsp.ide.references import find_references
from spv_lsp.ide.selection import selection_ranges
from spv_lsp.ide.semantic_tokens import semantic_tokens
from spv_lsp.ide.workspace_symbols import matcher, scan_symbols
from spv_lsp.server.symbol_files import SymbolFiles
from spv_lsp.text.source import Position

TEXT = """\
// Two lines
// of comment.
!pixel = vector<4xf32>
#loc1 = loc("a":1:1)
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @image
      : !spirv.ptr<!pixel, Private>
  spirv.SpecConstant @gain = 2.0 : f32
  spirv.func @main(%a: vector<2xf32>, %b: i1) "None" {
    spirv.mlir.loop {
      spirv.Branch ^body
    ^body:
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
}
"""


def sketch(entries, depth=0):
    return [
        row
        for entry in entries
        for row in [
            f"{'  ' * depth}{entry.name} [{entry.detail}] {entry.range.start.line}-{entry.range.end.line}",
            *sketch(entry.children, depth + 1),
        ]
    ]


def test_the_outline():
    assert sketch(outline(Analysis(TEXT))) == [
        "!pixel [vector<4xf32>] 2-2",
        "spirv.module [] 4-19",
        "  @image [!spirv.ptr<vector<4xf32>, Private>] 5-6",
        "  @gain [f32] 7-7",
        "  @main [(vector<2xf32>, i1) -> ()] 8-17",
        "    spirv.mlir.loop [] 9-15",
        "      ^body [] 11-12",
        "      ^merge [] 13-14",
        "  @main [GLCompute entry point] 18-18",
    ]


def test_a_function_without_its_brace_holds_its_body():
    entries = outline(Analysis("func.func @f() {\n  return\n^b:\n  return\nfunc.func @g() {\n}"))
    assert sketch(entries) == ["@f [() -> ()] 0-3", "  ^b [] 2-3", "@g [() -> ()] 4-5"]


def test_a_huge_outline_leaves_out_control_flow():
    labels = "".join(f"^b{n}:\n" for n in range(MOST_BOUNDARIES))
    assert [entry.name for entry, _ in flattened(outline(Analysis(f"func.func @f() {{\n{labels}}}")))] == ["@f"]


def test_folds():
    analysis = Analysis(TEXT)
    assert [fold[:2] for fold in folds(analysis)] == [
        (0, 1), (2, 3), (4, 18), (5, 6), (8, 16), (9, 14), (11, 12), (13, 14)
    ]  # fmt: skip
    assert [fold.first for fold in folds(analysis) if fold.is_comment] == [0]
    assert [fold[:2] for fold in folds(analysis, limit=2)] == [(4, 18), (8, 16)]


def selections(line, word):
    analysis = Analysis(TEXT)
    position = Position(line, analysis.source.line(line).index(word) + 1)
    return [
        analysis.source.slice(start, end) if start.line == end.line else (start.line, end.line)
        for start, end in selection_ranges(analysis, position)
    ]


def test_a_selection_grows_through_types_and_arguments():
    assert selections(8, "f32") == [
        "f32", "2xf32", "<2xf32>", "vector<2xf32>", "%a: vector<2xf32>", "%a: vector<2xf32>, %b: i1",
        "(%a: vector<2xf32>, %b: i1)", (8, 17), (5, 18), (4, 19), (2, 19), (0, 20),
    ]  # fmt: skip


def test_a_selection_grows_through_blocks_and_regions():
    assert selections(12, "^merge")[:6] == ["^merge", "spirv.Branch ^merge", (11, 12), (10, 14), (9, 15), (9, 16)]


@pytest.mark.parametrize("seed", range(40))
def test_any_text_gives_well_formed_answers(seed):
    rng, text = random.Random(seed), TEXT
    for _ in range(4):
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice([*'{}(<"\n%@^', "", "\n// -----\n"]) + text[at + rng.choice([0, 1, 9]) :]
    analysis = Analysis(text)
    source, last = analysis.source, analysis.source.end.line
    for entry, _ in flattened(outline(analysis)):
        assert entry.name
        for inner in (entry.selection, *(child.range for child in entry.children)):
            assert entry.range.start <= inner.start <= inner.end <= entry.range.end
    assert all(0 <= fold.first < fold.last <= last for fold in folds(analysis))
    assert all(source.clamp(hint.position) == hint.position for hint in inlay_hints(analysis, 0, last))
    edges = [
        Position(run.line, run.column + column + step)
        for run in semantic_tokens(analysis, 0, last)
        for column, length, *_ in run.row
        for step in (0, length)
    ]
    assert edges == sorted(map(source.clamp, edges))
    for _ in range(20):
        position = source.clamp(Position(rng.randrange(last), rng.randrange(40)))
        chain = [(position, position), *selection_ranges(analysis, position)]
        assert all(outer[0] <= inner[0] and inner[1] <= outer[1] for inner, outer in pairwise(chain))
        assert all(source.slice(*each.range)[0] in '%^@!#"' for each in find_references(analysis, position))


def test_scanning_finds_what_the_outline_finds():
    text = TEXT + 'func.func private @"a b"()\n// func.func @no()\n"spirv.func"() <{sym_name = "g"}> ({\n}) : () -> ()'
    entries = [entry for entry, _ in flattened(outline(Analysis(text))) if "entry point" not in entry.detail]
    expected = [(entry.name, entry.category, entry.selection) for entry in entries if entry.name[0] == "@"]
    assert len(expected) == 5
    assert scan_symbols(text) == scan_symbols(text.replace("\n", "\r\n")) == expected


def test_ranking():
    assert [matcher("@Blur")(name) for name in ("@blur", "@blur_x", "@x_blur", "@b_l_u_r", "@rulb")] == [
        0, 1, 2, 3, None
    ]  # fmt: skip
    assert (matcher("")("@a"), matcher("]^\\")("@a")) == (1, None)


def names(files):
    return sorted(symbol.name for symbols in files.symbols.values() for symbol in symbols)


def test_files_are_followed_as_they_change(tmp_path):
    (tmp_path / ".git").mkdir()
    for name in ("a.mlir", "b.mlir", "c.txt", ".git/d.mlir"):
        (tmp_path / name).write_text(f"module @{name[-6:].strip('.')[0]} {{}}")
    (tmp_path / "binary.mlir").write_bytes(b"ML\xefR")
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe.mlir")
    files = SymbolFiles()
    files.refresh([tmp_path], seconds=60)
    assert names(files) == ["@a", "@b"]
    (tmp_path / "a.mlir").unlink()
    (tmp_path / "b.mlir").write_text("module @other {}")
    files.refresh([tmp_path], seconds=60)
    assert names(files) == ["@other"]


def test_a_walk_that_runs_out_of_time_goes_on_later(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.mlir").write_text(f"module @{name} {{}}")
    files = SymbolFiles()
    for count in (1, 2, 3):
        files.refresh([tmp_path], seconds=0)
        assert len(names(files)) == count
