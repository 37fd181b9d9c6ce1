"""After `check --fix`, no written number has changed, no module fares worse in spirv-val, and no device is lost."""

import random
import re
from pathlib import Path

import pytest
from fixes import harm
from marks import analyse
from rules.case_files import CASES

from spv_lsp.checks.rules import all_codes
from spv_lsp.dialect.releases import NEWEST
from spv_lsp.fixes.bulk import fix_in_place
from spv_lsp.fixes.fixer import Fixer
from spv_lsp.text.source import Position, Range

TOP = Path(__file__).parents[2]
INPUTS = [path.read_text() for path in sorted(Path(__file__).with_name("inputs").glob("*.mlir"))]
TEXTS = [
    *INPUTS,
    *(code.bad for code in all_codes().values()),
    *(case.bad for case in CASES if case.release == NEWEST and not case.is_mlirs),
    *(re.sub(r"(?m)^//.*\n", "", path.read_text()) for path in sorted(TOP.glob("tests/conformance/cases/*.mlir"))),
    *(path.read_text() for path in sorted(TOP.glob("docs/examples/*.mlir"))),
]
MODULES = [text for text in TEXTS if text.startswith("spirv.module") and text.count("spirv.module") == 1]


def harms_of(outcomes):
    return [(outcome.harms, outcome.text) for outcome in outcomes if outcome.harms]


def test_the_cases_and_the_examples_come_to_no_harm():
    outcomes = list(harm.outcomes(MODULES))
    assert len(outcomes) > 40
    assert harms_of(outcomes) == []


@pytest.mark.parametrize("are_configured", [False, True])
def test_nor_do_they_with_a_slip_beside_a_module_without(are_configured):
    rng = random.Random(are_configured)
    trials = [harm.trial(module, rng) for module in rng.sample(MODULES, 120)]
    outcomes = list(harm.outcomes(trials, are_configured=are_configured))
    assert len(outcomes) > 40
    assert harms_of(outcomes) == []


def test_the_judge_sees_each_kind_of_harm(monkeypatch):
    def reckless(analysis):
        fix_in_place(analysis, unsafe_too=True)
        text = analysis.source.text.replace("[Shader]", "[Shader, Float64, VulkanMemoryModel]")
        analysis.edit(Range(Position(0, 0), analysis.source.end), text)

    valid = next(text for text in INPUTS if "stride=12" in text).replace("stride=12", "stride=16")
    monkeypatch.setattr(harm, "fix_in_place", reckless)
    said = str([outcome.harms for outcome in harm.outcomes([valid, valid.replace("stride=16", "stride=12")])])
    assert ("it passed spirv-val" in said, "stride=12" in said, "is lost: Float64" in said) == (True, True, True)


def test_the_guide_lists_every_code_that_is_fixed_in_bulk():
    guide = (TOP / "docs" / "guide" / "fixes.md").read_text()
    safe, unsafe = (re.search(rf"(?s)## {kind} fixes.*?\n## ", guide)[0] for kind in ("Safe", "Unsafe"))
    seen = set()
    for analysis in map(analyse, [*INPUTS, *(code.bad for code in all_codes().values())]):
        fixer = Fixer(analysis)
        fixes = ((found.code, fixer.bulk_fix(found, unsafe_too=True)) for found in analysis.diagnostics())
        seen |= {(code, fix.safe) for code, fix in fixes if fix}
    assert len(seen) > 15
    assert {(code, is_safe) for code, is_safe in seen if f"`{code}`" not in (safe if is_safe else unsafe)} == set()
