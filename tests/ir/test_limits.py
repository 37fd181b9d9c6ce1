"""Past a limit there is one clear diagnostic."""

import pytest
from marks import analyse

from spv_lsp import analysis as analysis_module
from spv_lsp.text.source import Position, Range


def nested_type(depth):
    return f"%0 = spirv.Undef : {'!spirv.array<1 x ' * depth}f32{'>' * depth}"


def nested_attribute(depth):
    return f"#a = {'[' * depth}{']' * depth}"


def nested_regions(depth):
    return "module {\n" * depth + "}\n" * depth


@pytest.mark.parametrize("nested", [nested_type, nested_attribute, nested_regions])
def test_a_thousand_levels(nested):
    assert analyse(nested(1000)).diagnostics() == []
    (found,) = analyse(nested(1001)).diagnostics()
    assert found.code == "limit-exceeded"
    assert "1,000 deep" in found.message


def test_a_thousand_diagnostics():
    found = analyse("spirv.Oops\n" * 1200).diagnostics()
    assert [d.code for d in found] == ["unknown-op"] * 1000 + ["limit-exceeded"]
    assert "200 more" in found[-1].message


def test_a_document_that_is_too_large_is_checked_once_it_shrinks(monkeypatch):
    monkeypatch.setattr(analysis_module, "MAX_BYTES", 100)
    analysis = analyse("spirv.Oops\n" * 10)
    assert [found.code for found in analysis.diagnostics()] == ["limit-exceeded"]
    analysis.edit(Range(Position(1, 0), Position(10, 0)), "")
    assert [found.code for found in analysis.diagnostics()] == ["unknown-op"]


def test_bytecode_in_an_editor():
    (found,) = analyse("ML\ufffdR\rMLIR22.1\0\1\x15").diagnostics()
    assert found.code == "not-text"
    assert "mlir-opt" in found.message


def test_far_past_the_limit_the_rest_is_only_counted():
    *shown, last = analyse("spirv.Oops\n" * 2500).diagnostics()
    assert [found.range.start.line for found in shown] == list(range(1000))
    assert last.message.endswith("there are about 1,500 more")


def test_silenced_problems_do_not_use_up_the_limit():
    (found,) = analyse("spirv.Oops\n" * 2500 + "!t = !spirv.oops\n", severities={"unknown-op": None}).diagnostics()
    assert found.range.start.line == 2500
