"""The rules in CONTRIBUTING.md work as they are printed there."""

import re
from pathlib import Path

from marks import analyse
from rules.case_files import cases_in
from rules.probing import only_rules
from validator import complaints

GUIDE = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text(encoding="utf-8")


def block(language, number=0):
    return re.findall(rf"(?s)```{language}\n(.*?)```", GUIDE)[number]


def test_the_rule_passes_its_cases():
    module = {}
    exec(block("python"), module)
    slip, near_miss = cases_in("vulkan/guide", block("text"))
    with only_rules(module["unbound_resource"]):
        (found,) = analyse(slip.bad).diagnostics()
        assert analyse(slip.good).diagnostics() == []
        assert [other.code for other in analyse(near_miss.good).diagnostics()] == ["api-not-named"]
    assert (found.code, found.range) == (slip.code, slip.range)
    assert slip.message in found.message
    assert found.citation.url.endswith("#VUID-StandaloneSpirv-UniformConstant-06677")
    bad, *good = complaints([slip.bad, slip.good, near_miss.good])
    assert (slip.tools in bad, good) == (True, ["", ""])


def test_the_context_rule_follows_values():
    module = {}
    exec(block("python", 1), module)
    text = """spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
      spirv.func @f(%x: i32) "None" {
        %two = spirv.Constant 2 : i32
        %none = spirv.ISub %two, %two : i32
        %a = spirv.SDiv %x, %two : i32
        %b = spirv.SDiv %x, %none : i32
        spirv.Return
      }
    }"""
    with only_rules(module["division_by_zero"]):
        (found,) = (found for found in analyse(text).diagnostics() if found.severity == "warning")
    assert (found.range, found.notes[0].range.start.line) == (((5, 28), (5, 33)), 3)


def test_the_files_that_it_names_exist():
    named = set(re.findall(r"(?:spv_lsp|tests|docs)/[\w/.-]*\w", GUIDE))
    assert len(named) > 10
    assert [name for name in named if not (Path(__file__).parents[2] / name).exists()] == []
