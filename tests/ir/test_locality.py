"""An edit is followed where it lands. These count work; they do not time it."""

import pytest
from marks import analyse, replace_first

from spv_lsp.analysis import Analysis
from spv_lsp.checks.engine.checker import Checker
from spv_lsp.checks.engine.target_scopes import TargetScopes
from spv_lsp.ir import parse_cache
from spv_lsp.ir.structure import Builder
from spv_lsp.reports.module import as_json
from spv_lsp.semantics.lockstep import suspects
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


def indexed_buffers(count):
    """Each of its access chains picks a buffer by a local variable that holds the thread's id."""
    array = "!spirv.ptr<!spirv.array<4 x !spirv.struct<(f32 [0]), Block>>, StorageBuffer>"
    steps = (
        f'%i{n} = spirv.Load "Function" %local : i32\n'
        f"%p{n} = spirv.AccessChain %buffers[%i{n}, %zero] : {array}, i32, i32 -> !spirv.ptr<f32, StorageBuffer>\n"
        f'%x{n} = spirv.Load "StorageBuffer" %p{n} : f32\n'
        for n in range(count)
    )
    return f"""spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {{
        spirv.GlobalVariable @buffers bind(0, 0) : {array}
        spirv.GlobalVariable @id built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
        spirv.func @main() "None" {{
        %local = spirv.Variable : !spirv.ptr<i32, Function>
        %zero = spirv.Constant 0 : i32
        %buffers = spirv.mlir.addressof @buffers : {array}
        %address = spirv.mlir.addressof @id : !spirv.ptr<i32, Input>
        %id = spirv.Load "Input" %address : i32
        spirv.Store "Function" %local, %id : i32
        {"".join(steps)}spirv.Return
        }}
        spirv.EntryPoint "GLCompute" @main, @id
        spirv.ExecutionMode @main "LocalSize", 4, 1, 1
        }}"""


def replaced(analysis, old, new):
    """The messages after an edit."""
    return [one.message for one in replace_first(analysis, old, new)]


@pytest.mark.parametrize("name", ["%i25", "%x25"])
def test_an_edit_of_one_load_spares_what_follows_from_the_others(work, name):
    analysis = analyse(indexed_buffers(50), target="vulkan1.3")
    assert "depends on the thread" in analysis.diagnostics()[0].message
    work[1].clear()
    replaced(analysis, f"{name} =", "%renamed =")
    assert 0 < len(work[1]) < 10


def test_an_edit_of_a_plain_load_does_not_look_at_the_other_accesses(monkeypatch):
    analysis, chains, indices_of = analyse(indexed_buffers(50)), [], suspects.indices_of
    monkeypatch.setattr(suspects, "indices_of", lambda chain: chains.append(chain) or indices_of(chain))
    assert replaced(analysis, "%x25 =", "%renamed =") == []
    assert not chains
    assert "reads past the end" in replaced(analysis, '"LocalSize", 4', '"LocalSize", 5')[0]


def test_an_edit_of_the_store_reaches_all_its_loads():
    analysis = analyse(indexed_buffers(5), target="vulkan1.3")
    for old, new, is_by_thread in [("%local, %id", "%local, %zero", False), ("%local, %zero", "%local, %id", True)]:
        assert any("depends on the thread" in message for message in replaced(analysis, old, new)) == is_by_thread


def test_target_rules_run_again_only_for_a_group_that_is_new_or_blamed(monkeypatch):
    more = "%allowed = spirv.Undef : !spirv.matrix<2 x vector<2xf32>>\n      %wide = spirv.Undef : i64\n      "
    analysis, runs, check = analyse(TEXT.replace("spirv.Return", f"{more}spirv.Return")), [], TargetScopes._check
    monkeypatch.setattr(TargetScopes, "_check", lambda *given, **named: runs.append(given) or check(*given, **named))
    assert as_json(analysis)["modules"][0]["capabilities"]  # a report asks every group for its members
    (message,) = replaced(analysis, "%allowed =", "%renamed =")
    assert "Int64" in message
    assert not runs
    assert replaced(analysis, "%wide =", "%other = spirv.Undef : i64\n      %wide =") == [message] * 2
    assert "Float64" in replaced(analysis, "Undef : i64", "Undef : f64")[0]
