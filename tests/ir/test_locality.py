"""An edit is followed where it lands. These count work; they do not time it."""

import pytest

from spv_lsp.analysis import Analysis
from spv_lsp.checks.engine.checker import Checker
from spv_lsp.ir import parse_cache
from spv_lsp.ir.structure import Builder
from spv_lsp.text.source import Position, Range

STEPS = 600
TEXT = "\n".join(
    [
        "module attributes {spirv.target_env = "
        "#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {",
        "  spirv.module Logical GLSL450 {",
        '    spirv.func @f(%v0: i32) "None" {',
        *(
            f"      %c{n} = spirv.Constant {n + 100} : i32\n      %v{n + 1} = spirv.IAdd %v0, %c{n} : i32"
            for n in range(STEPS)
        ),
        "      spirv.Return\n    }\n  }\n}\n",
    ]
)
MIDDLE = 4 + STEPS  # an IAdd


@pytest.fixture
def work(monkeypatch):
    """The templates that are parsed, and the statements that are checked."""
    parsed, checked = [], []
    parse_template, check = parse_cache.parse_template, Checker._check
    monkeypatch.setattr(
        parse_cache,
        "parse_template",
        lambda template, *rest: parsed.append(template) or parse_template(template, *rest),
    )
    monkeypatch.setattr(Checker, "_check", lambda self, ops, visited: checked.extend(ops) or check(self, ops, visited))
    return parsed, checked


def test_equal_templates_are_parsed_once(work):
    assert Analysis(TEXT).diagnostics() == []
    assert len(work[0]) == 6


@pytest.mark.parametrize(
    ("line", "before", "typed", "codes"),
    [
        (MIDDLE, " %v0", "x", ["unknown-op"]),
        (MIDDLE, "i32", "vector<", ["syntax-error"]),
        (MIDDLE, "%", "%fresh = spirv.Undef : i64\n      ", ["missing-capability"]),
        (MIDDLE, "%", "spirv.mlir.selection {\n      ", ["syntax-error"]),
        (MIDDLE, "%", "spirv.mlir.selection {\n      }\n      ", []),
        (MIDDLE, "%", "spirv.mlir.selection {\n        spirv.mlir.merge\n      ", ["syntax-error"]),
        (MIDDLE, "%", "  }\n      ", ["syntax-error"]),
        (2, "{", "attributes {note = 1} ", []),
        (0, "module", "!pointer =\n", ["syntax-error"]),
        (0, "module", "%early =\n", ["syntax-error"]),
        (2, "spirv", "spirv.SpecConstant @size =\n    ", ["syntax-error"]),
        (2, "spirv", "spirv.GlobalVariable @v {location =\n    ", ["syntax-error"]),
        (0, "Shader", "X", ["unknown-capability"]),
        (0, "Shader", "Int64, ", []),
    ],
)
def test_an_edit_checks_a_handful_of_statements(work, line, before, typed, codes):
    analysis = Analysis(TEXT)
    analysis.diagnostics()
    for calls in work:
        calls.clear()
    where = Position(line, analysis.source.line(line).index(before))
    analysis.edit(Range(where, where), typed)
    assert [found.code for found in analysis.diagnostics()] == codes
    assert len(work[0]) <= 2
    assert 0 < len(work[1]) <= 10


def test_a_new_brace_steps_over_untouched_ops(monkeypatch):
    function = 'spirv.func @f{}() "None" {{\n' + "  spirv.mlir.selection {{\n  }}\n" * 20 + "  spirv.Return\n}}\n"
    analysis = Analysis("".join(map(function.format, range(10))))
    assert analysis.diagnostics() == []
    placed, step = [], Builder._step
    monkeypatch.setattr(
        Builder, "_step", lambda self, boundary, block: placed.append(boundary) or step(self, boundary, block)
    )
    analysis.edit(Range(Position(11, 0), Position(11, 0)), "  spirv.mlir.loop {\n")
    assert [found.message for found in analysis.diagnostics()] == ["this '{' has no matching '}'"]
    assert len(placed) <= 8


def test_indenting_a_line_leaves_the_regions_alone(monkeypatch):
    analysis = Analysis(TEXT)
    assert analysis.diagnostics() == []
    rebuilds, run = [], Builder.run
    monkeypatch.setattr(Builder, "run", lambda self: rebuilds.append(self) or run(self))
    for removed, typed in [(0, "  "), (8, ""), (0, " " * 6)]:
        analysis.edit(Range(Position(MIDDLE, 0), Position(MIDDLE, removed)), typed)
        assert analysis.diagnostics() == []
    assert rebuilds == []


def test_kernels_are_checked_again_for_the_limits_but_not_for_the_triple(work):
    abi = "spirv.entry_point_abi = #spirv.entry_point_abi<subgroup_size = 64>"
    kernels = (f'spirv.func @k{n}() "None" attributes {{{abi}}} {{ spirv.Return }}' for n in range(20))
    header = TEXT.partition("\n")[0]
    analysis = Analysis("\n".join([header, *kernels, "}"]))
    assert analysis.diagnostics() == []
    for before, typed, count in [("Shader", "Int64, ", 0), (">>}", "subgroup_size = 32", 20)]:
        work[1].clear()
        where = Position(0, analysis.source.line(0).index(before))
        analysis.edit(Range(where, where), typed)
        assert [found.code for found in analysis.diagnostics()] == ["resource-limit"] * count
        assert len(work[1]) == 1 + count
