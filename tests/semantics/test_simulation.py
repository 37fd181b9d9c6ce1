"""The rules on a kernel's own faults, against a simulation of each thread of random kernels.

For the share of faults that are caught, on other seeds:

    PYTHONPATH=.:tests python tests/semantics/test_simulation.py 1000 3000
"""

import random
import re
import sys
from collections import Counter

import pytest
from marks import analyse, no_crashes
from semantics.random_kernels import as_gpu, as_spirv, indices_taken, random_kernel, simulate
from tools import mlir_opt

from spv_lsp.semantics.ranges import range_of
from spv_lsp.semantics.uniformity import Uniformity, uniformity_of
from spv_lsp.semantics.view import Op
from spv_lsp.text.source import Position, Range, apply_edits

CODES = ("out-of-bounds", "divergent-barrier", "data-race")
FORMS = ("gpu", "spirv", "spirv with variables")
OUTSIDE_VALUES = (0, 1, 3, 9, 20)


def kernel_and_text(seed, form):
    kernel = random_kernel(seed, in_spirv=form != "gpu")
    return kernel, *(as_gpu(kernel) if form == "gpu" else as_spirv(kernel, form.endswith("variables")))


def judged(seeds, form):
    """A warning is true if its op has that fault whatever comes from outside.

    A kernel's fault is caught if it gets a warning with that code. One message stands for many ops.
    """
    counts, false = Counter(), []
    for seed in seeds:
        kernel, text, statements = kernel_and_text(seed, form)
        certain = set.intersection(*(simulate(kernel, n) for n in OUTSIDE_VALUES))
        diagnostics = analyse(text).diagnostics()
        assert [one.message for one in diagnostics if one.severity == "error"] == []
        warnings = [one for one in diagnostics if one.code in CODES and one.severity == "warning"]
        false += [
            (seed, one.message) for one in warnings if (one.code, statements[one.range.start.line]) not in certain
        ]
        counts["warnings"] += len(warnings)
        for code in {code for code, _ in certain}:
            counts[code] += 1
            counts[code, "caught"] += any(one.code == code for one in warnings)
    return counts, false


@pytest.mark.parametrize("form", FORMS)
def test_no_warning_is_false_and_most_faults_are_caught(form):
    counts, false = judged(range(60), form)
    assert false == []
    for code in CODES:
        assert counts[code, "caught"] >= 0.8 * counts[code] > 3, counts


@pytest.mark.parametrize("form", FORMS[:2])
def test_the_fix_ends_its_race_and_adds_no_divergent_barrier(form):
    mended = []
    for seed in range(80):
        _, text, _ = kernel_and_text(seed, form)
        before = analyse(text).diagnostics()
        race = next((one for one in before if one.code == "data-race" and one.fixes), None)
        if race and not any(one.code == "divergent-barrier" for one in before):
            mended.append(apply_edits(text, list(race.fixes[0].edits)))
            after = analyse(mended[-1]).diagnostics()
            assert not any(one.code == "divergent-barrier" for one in after), seed
            assert (race.message, race.range.start.line + 1) not in [(d.message, d.range.start.line) for d in after], (
                seed
            )
    assert len(mended) > 5
    assert mlir_opt("\n// -----\n".join(mended), "--split-input-file").stderr == ""


@pytest.mark.parametrize("form", FORMS)
def test_each_index_lies_in_its_range_and_a_uniform_one_is_the_same_for_all(form):
    uniform = 0
    for seed in range(25):
        kernel, text, statements = kernel_and_text(seed, form)
        analysis = analyse(text)
        taken = indices_taken(kernel, OUTSIDE_VALUES)
        for statement in analysis.document.statements():
            if statement.parsed.operands.get("indices") and (groups := taken.get(statements[statement.line])):
                op = Op(statement, analysis.checker._context)
                low, high = range_of(op.operand("indices"), at=op)
                assert low <= min(map(min, groups)) <= max(map(max, groups)) <= high, seed
                if uniformity_of(op.operand("indices")) is Uniformity.UNIFORM:
                    uniform += 1
                    assert all(len(group) == 1 for group in groups), seed
    assert uniform > 5


@pytest.mark.parametrize("form", FORMS)
def test_after_an_edit_the_faults_are_those_of_a_fresh_open(form):
    rng = random.Random(form)
    for seed in range(200, 204):
        analysis = analyse(kernel_and_text(seed, form)[1])
        for _ in range(12):
            lines = analysis.source.text.split("\n")
            line = rng.randrange(2, len(lines) - 3)
            words = list(re.finditer(r"(?<=onstant )\d+|%\w+|(?<=\.)\w+" if rng.random() < 0.7 else ".+", lines[line]))
            word = rng.choice(words or [re.match("", "")])
            start, end = Position(line, word.start()), Position(line, word.end())
            alike = re.findall(r"%\w+" if word[0][:1] == "%" else r"(?<=\.)\w+|\b\d\b", analysis.source.text)
            new = rng.choice([rng.choice(alike), rng.choice(alike), "", rng.choice(lines).strip("{}")])
            for where, text in (
                (Range(start, end), new),
                (Range(start, Position(line, start.column + len(new))), word[0]),
            ):
                analysis.edit(where, text)
                with no_crashes():
                    assert analysis.diagnostics() == analyse(analysis.source.text).diagnostics(), (seed, line, text)


if __name__ == "__main__":
    for form in FORMS:
        counts, false = judged(range(*map(int, sys.argv[1:])), form)
        shares = [f"{code} {counts[code, 'caught']}/{counts[code]}" for code in CODES]
        print(f"{form}: {counts['warnings']} warnings, {len(false)} false; caught", ", ".join(shares), *false[:5])
