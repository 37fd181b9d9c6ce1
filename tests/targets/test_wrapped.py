"""A target inside another dialect's attribute."""

import pytest
from marks import analyse

from spv_lsp.fixes.bulk import fix_all
from spv_lsp.text.source import Position, Range, apply_edits

TARGET = "#spirv.target_env<#spirv.vce<v1.3, [Shader, Linkage], []>, #spirv.resource_limits<>>"
WRAPPER = f'#box.target<"vulkan", {{spirv.target_env = {TARGET}}}>'
MODULE = "spirv.module Logical GLSL450 {\nspirv.GlobalVariable @v : !spirv.ptr<f64, Private>\n}"
CARRIERS = {
    "inline": f"box.variant @v target({WRAPPER}) {{\n$\n}}",
    "alias": f"#t = {WRAPPER}\nbox.variant @v target(#t) {{\nbuiltin.module {{\n$\n}}\n}}",
    "generic": f'#t = {WRAPPER}\n"box.variant"() ({{\n$\n}}) {{target = #t}} : () -> ()',
    "aliases": f"#c = {{env = {TARGET}}}\n#t = #box.target<#c>\n#d = [#box.device<[#t]>]\nmodule attributes {{box.to = #d}} {{\n$\n}}",  # noqa: E501
}


def codes(text):
    return [(one.code, one.severity) for one in analyse(text).diagnostics()]


@pytest.mark.parametrize("carrier", CARRIERS)
def test_it_applies_to_the_modules_under_it_and_can_be_mended(carrier):
    text = CARRIERS[carrier].replace("$", MODULE)
    assert codes(text) == [("missing-capability", "warning")]
    assert apply_edits(text, fix_all(analyse(text))) == text.replace("Linkage", "Linkage, Float64")


@pytest.mark.parametrize("carrier", CARRIERS)
def test_code_that_is_not_yet_spirv_stays_unchecked(carrier):
    function = "func.func @f(%a: f64) {\n%0 = arith.addf %a, %a : f64\nreturn\n}"
    assert codes(CARRIERS[carrier].replace("$", function)) == []


def test_the_nearest_counts_and_of_several_none():
    enough = WRAPPER.replace("Shader", "Shader, Float64")
    assert codes(f"box.all {WRAPPER} {{\nbox.variant {enough} {{\n{MODULE}\n}}\n}}") == []
    assert codes(f"box.all [{WRAPPER}, {enough}] {{\n{MODULE}\n}}") == []
    assert codes(f"box.all [{enough}, {WRAPPER}] {{\n{MODULE}\n}}") == []


def test_an_edit_to_the_alias_is_followed():
    analysis = analyse(CARRIERS["alias"].replace("$", MODULE))
    at = Position(0, analysis.source.text.index("Shader"))
    analysis.edit(Range(at, at), "Float64, ")
    assert analysis.diagnostics() == []
