"""The invariants of docs/internals/architecture.md, on generated texts and edits."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from kernels import KERNEL
from marks import analyse, no_crashes
from tools import mlir_opt

from spv_lsp.analysis import Analysis
from spv_lsp.ir import document, sequence
from spv_lsp.text.source import Position, Range

LINES = KERNEL.split("\n")
FRAGMENTS = [
    *'{}()<>[]"%^@#!:,=x \n\r\f😀',
    "",
    "//",
    "\r\n",
    "// -----\n",
    "} else {",
    "^body:\n",
    "{-#",
    "#-}",
    "f16",
]
fragments = st.sampled_from(FRAGMENTS) | st.sampled_from([f"{line}\n" for line in LINES])
words = st.sampled_from(sorted(set(KERNEL.split()))).map(lambda word: f"{word} ")
edits = st.tuples(
    st.integers(0, len(LINES)),
    st.just(0) | st.integers(0, 70),
    st.sampled_from([(0, 0), (0, 1), (0, 6), (1, 0), (3, 0)]),
    fragments,
)


def apply(analysis, edit):
    line, column, (lines, columns), text = edit
    analysis.edit(Range(Position(line, column), Position(line + lines, column + columns)), text)


def outline(analysis):
    """All that the IR says about where each statement belongs."""
    return [
        (
            s.start,
            s.text,
            s.parsed.template,
            s.block.start.start,
            s.block.end and s.block.end.start,
            s.block.region.index,
        )
        for s in analysis.document.statements()
    ]


def assert_as_if_opened(analysis):
    fresh = Analysis(analysis.source.text)
    assert outline(analysis) == outline(fresh)
    assert analysis.diagnostics() == fresh.diagnostics()


def test_the_kernel_is_clean():
    assert analyse(KERNEL).diagnostics() == []


def test_mlir_accepts_the_kernel():
    assert mlir_opt(KERNEL, "--split-input-file").stderr == ""


@seed(1)
@settings(max_examples=150)
@given(st.lists(fragments | words | st.text(max_size=4), max_size=40).map("".join))
def test_any_text_yields_a_tree_within_the_text(text):
    with no_crashes():
        analysis = Analysis(text)
        ranges = [place.range for found in analysis.diagnostics() for place in (found, *found.notes)]
    source = analysis.source
    for statement in analysis.document.statements():
        assert source.slice(statement.start, statement.position(len(statement.text))) == statement.text
        ranges += [statement.range(part.span) for part in (*statement.parsed.marks, *statement.parsed.uses)]
    for start, end in ranges:
        assert source.clamp(start) == start <= end == source.clamp(end)


@seed(2)
@settings(max_examples=50)
@given(st.lists(st.lists(edits, min_size=1, max_size=3), min_size=1, max_size=3))
def test_any_edits_equal_a_fresh_open(bursts):
    with no_crashes(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(sequence, "_PAGE", 4)
        analysis = Analysis(KERNEL)
        analysis.diagnostics()
        for burst in bursts:
            for edit in burst:
                apply(analysis, edit)
            assert_as_if_opened(analysis)


@seed(3)
@settings(max_examples=20)
@given(st.lists(st.tuples(st.integers(0, 6), edits), min_size=1, max_size=3))
def test_edits_may_arrive_in_the_middle_of_the_work(steps):
    with no_crashes(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(document, "SLICE", 3)
        analysis = Analysis(KERNEL)
        for slices, edit in steps:
            assert all(0 <= done <= 1 for _, done in zip(range(slices), analysis.work(), strict=False))
            apply(analysis, edit)
        assert_as_if_opened(analysis)


@pytest.mark.parametrize("replacement", ["", "  {0}\n", "{0}\n{0}\n"], ids=["deleted", "indented", "doubled"])
def test_an_edit_of_any_one_line_equals_a_fresh_open(replacement):
    analysis = Analysis(KERNEL)
    clean = analysis.diagnostics()
    for number, line in enumerate(LINES[:-1]):
        text = replacement.format(line)
        apply(analysis, (number, 0, (1, 0), text))
        assert_as_if_opened(analysis)
        apply(analysis, (number, 0, (text.count("\n"), 0), f"{line}\n"))
        assert analysis.diagnostics() == clean


def test_the_users_of_a_deleted_alias_miss_it():
    analysis = Analysis("!real = f32\n!whole = i32\n%0 = spirv.Undef : !real\n")
    assert analysis.diagnostics() == []
    apply(analysis, (0, 0, (1, 0), ""))
    assert [found.code for found in analysis.diagnostics()] == ["undefined-alias"]


def test_a_note_follows_an_argument_that_moves():
    analysis = Analysis("func.func @f(%a: f32) {\n  spirv.KHR.AssumeTrue %a\n  return\n}")
    analysis.diagnostics()
    apply(analysis, (0, 11, (0, 0), "longer_"))
    (found,) = analysis.diagnostics()
    assert analysis.source.slice(*found.notes[0].range) == "%a"


def test_an_op_whose_depth_was_guessed_is_paired_again():
    text = "module {\nmodule {\nmodule {\n  func.func @f() {\nmodule {\n    a.b\n   }\n  func.func @g() {\n  }\n}\n}\n"
    analysis = Analysis(text)
    analysis.diagnostics()
    apply(analysis, (1, 8, (0, 0), "}"))
    assert_as_if_opened(analysis)
