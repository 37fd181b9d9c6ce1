"""The rules on a kernel's own faults, against a simulation of each thread of random kernels.

For the share of faults that are caught, on other seeds:

    PYTHONPATH=.:tests python tests/semantics/test_simulation.py 1000 3000
"""

import sys
from collections import Counter

import pytest
from marks import analyse
from semantics.random_kernels import as_gpu, as_spirv, random_kernel, simulate
from tools import mlir_opt

from spv_lsp.text.source import apply_edits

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


if __name__ == "__main__":
    for form in FORMS:
        counts, false = judged(range(*map(int, sys.argv[1:])), form)
        shares = [f"{code} {counts[code, 'caught']}/{counts[code]}" for code in CODES]
        print(f"{form}: {counts['warnings']} warnings, {len(false)} false; caught", ", ".join(shares), *false[:5])
