"""Which release a text is checked as."""

import random

import pytest
from marks import analyse, check, no_crashes
from older_syntax import CHANGES, in_function

from spv_lsp import analysis as analysis_module
from spv_lsp.dialect import differences, jsonlines, releases
from spv_lsp.dialect.releases import RELEASES
from spv_lsp.generate.dialect.comparison import differences_data
from spv_lsp.options import Options
from spv_lsp.releases.compatibility import DialectCache, ReleaseCompatibility, is_clean, read_alone
from spv_lsp.releases.detect import first_guess
from spv_lsp.text.source import Position, Range

OLD, NEW = (text.removeprefix("%0 = ") for text in CHANGES["chain"][1:])
SPELLINGS = [text.removeprefix("%0 = ") for change in CHANGES.values() for text in change[1:]]
TYPOS = ["spirv.Iadd %i, %i : i32", "spirv.Undef : !spirv.ptr<f32, Privat>", "spirv.IAdd %i %i : i32", "spv.Nope"]


def body(*statements):
    return in_function("\n  ".join(statements), 22)


def test_the_index_of_differences_is_fresh():
    assert differences_data() == jsonlines.shipped(differences.FILE)


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_the_newest_release_that_fits_wins(change):
    assert analyse(in_function(change.old, change.last)).release == change.last
    assert analyse(in_function(change.new, 22)).release == 22


def test_one_remark_on_the_statement_that_decided():
    check("""
        func.func @f(%p: !spirv.ptr<vector<2xi32>, Workgroup>, %i: i32) {
          %0 = spirv.AccessChain %p[%i] : !spirv.ptr<vector<2xi32>, Workgroup>, i32
          %1 = spirv.AtomicIIncrement "Device" "None" %0 : !spirv.ptr<i32, Workgroup>
        //     ^^^^^^^^^^^^^^^^^^^^^^ information older-release: as MLIR 17
          %2 = spirv.AtomicIDecrement "Device" "None" %0 : !spirv.ptr<i32, Workgroup>
          return
        }
        """)


def test_an_older_release_must_fit_strictly_better():
    tie = analyse(body(OLD, NEW))
    assert (tie.release, [found.code for found in tie.diagnostics()]) == (22, ["outdated-syntax"])
    assert analyse(body(OLD, OLD, NEW)).release == 19
    assert analyse(body(OLD, "spirv.IsFinite %f : f32")).release == 22


@pytest.mark.parametrize("typo", TYPOS)
def test_text_that_no_release_accepts_changes_nothing(typo):
    assert analyse(body(typo, typo)).release == 22
    assert analyse(body(typo, typo, OLD)).release == 19


def test_a_new_rule_is_no_matter_of_spelling():
    check("""
        !t = !spirv.sampled_image<!spirv.image<f32, Buffer, NoDepth, NonArrayed, SingleSampled, NoSampler, Unknown>>
        // < error invalid-type: MLIR 21 still allowed it
        """)


def test_a_pin_wins_and_can_be_lifted():
    analysis = analyse(body(OLD), release=17)
    assert (analysis.release, analysis.diagnostics()) == (17, [])
    analysis.configure(Options())
    assert analysis.release == 19


def test_inferred_verdicts_equal_those_of_reading():
    extra = [
        "spirv.Undef : !spirv.array<2xbf16>",
        "spirv.Undef : !spirv.struct<(f32), Block>",
        "spirv.IsFinite %f : f32",
    ]
    text = "\n".join(SPELLINGS + TYPOS + extra)
    readings = {release: list(analyse(text, release=release).document.statements()) for release in RELEASES}
    for statements in zip(*readings.values(), strict=True):
        parse_cache = [statement.parsed for statement in statements]
        verdicts = [is_clean(read_alone(parsed, parsed.dialect)) for parsed in parse_cache]
        for parsed in parse_cache[::3]:
            fit = ReleaseCompatibility(parsed, DialectCache())
            assert [fit.accepted_by(release) for release in RELEASES] == verdicts, (
                parsed.template,
                parsed.dialect.release,
            )


@pytest.mark.parametrize("typo", [*TYPOS, "spirv.AccesChain %p[%i]", NEW.replace("Workgroup", "Workgrop")])
def test_a_typo_loads_no_other_release(typo, monkeypatch):
    asked = []
    monkeypatch.setattr(
        DialectCache, "__getitem__", lambda _, release: asked.append(release) or releases.borrow(release)
    )
    assert analyse(body(NEW, typo)).diagnostics()
    assert asked == []


@pytest.mark.parametrize("release", [15, 19])
def test_a_large_older_file_is_read_once(release, monkeypatch):
    read_as, document = [], analysis_module.Document
    monkeypatch.setattr(
        analysis_module,
        "Document",
        lambda dialect, *rest, **named: read_as.append(dialect.release) or document(dialect, *rest, **named),
    )
    analyse(in_function("\n  ".join([OLD] * 2500), release))
    assert read_as == [release]


def test_edits_end_where_opening_afresh_does():
    rng, analysis, seen = random.Random(0), analyse(body(OLD)), set()
    for _ in range(60):
        line = rng.randrange(2, len(analysis.source.lines) - 2)
        removed = rng.random() < 0.6 and line < len(analysis.source.lines) - 3
        text = rng.choice(["", rng.choice(SPELLINGS + TYPOS) + "\n"])
        analysis.edit(Range(Position(line, 0), Position(line + removed, 0)), text)
        fresh = analyse(analysis.source.text)
        with no_crashes():
            assert (analysis.release, analysis.diagnostics()) == (fresh.release, fresh.diagnostics())
        seen.add(analysis.release)
    assert len(seen) > 2


def test_18_accepts_what_either_neighbour_does():
    atomic, tile = CHANGES["atomic"], "spirv.Undef : !spirv.NV.coopmatrix<4x4xf16, Subgroup>"
    analysis = analyse(body(atomic.old, atomic.new.replace("%0", "%1"), tile, OLD), release=18)
    assert (analysis.release, analysis.diagnostics()) == (18, [])
    assert [found.severity for found in analyse(body(NEW), release=18).diagnostics()] == ["error"]


def test_a_long_function_of_an_older_release_is_not_first_read_as_the_newest():
    constants = [f"%c{n} = spirv.Constant {n} : i32\n" for n in range(1000)]
    chains = ["%p = spirv.AccessChain %a[%c0] : !spirv.ptr<!spirv.array<4 x f32>, Function>, i32\n"] * 2000
    assert first_guess(constants + chains) == 19
