"""What the engine does for a rule's author, shown with rules that exist only here."""

import pytest
from marks import analyse, replace_first
from rules.probing import only_rules

import spv_lsp
from spv_lsp.checks.api.code import Code
from spv_lsp.checks.api.problem import where
from spv_lsp.checks.api.rule import context_rule, op_rule
from spv_lsp.checks.engine.checker import Checker
from spv_lsp.checks.queries.conditions import VULKAN, reached_from
from spv_lsp.checks.queries.types import holding
from spv_lsp.cli.main import main
from spv_lsp.semantics.call_graph import calls_in
from spv_lsp.semantics.context import query
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.source import Position, Range

PROBE = Code("probe-code", Severity.WARNING, "A probe.")
VARIABLE = "spirv.GlobalVariable @okay : !spirv.ptr<f32, Private>"
LOADS = "\n".join(f"%u{n} = spirv.Undef : f32" for n in range(50))
MODULE = f"""spirv.module Logical GLSL450 attributes {{
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, api=OpenCL, #spirv.resource_limits<>>
}} {{
  spirv.func @leaf() "None" {{
    {LOADS}
    spirv.Return
  }}
  spirv.func @other() "None" {{
    spirv.Return
  }}
  spirv.func @main() "None" {{
    spirv.FunctionCall @leaf() : () -> ()
    spirv.Return // last
  }}
  spirv.EntryPoint "Fragment" @main
}}"""


def on_undef(**declared):
    return op_rule("Undef", emits=[PROBE], **declared)(lambda op: [PROBE.at(None, "found")])


def probed(analysis):
    return [found for found in analysis.diagnostics() if found.code == PROBE.name]


@pytest.fixture
def edit(monkeypatch):
    """Replace a word, and return how many statements were checked again."""
    checked, check = [], Checker._check
    monkeypatch.setattr(Checker, "_check", lambda self, ops, visited: checked.extend(ops) or check(self, ops, visited))

    def replace(analysis, old, new):
        checked.clear()
        replace_first(analysis, old, new)
        return len(checked)

    return replace


def test_an_edit_of_the_target_matters_only_if_it_changes_the_api(edit):
    with only_rules(on_undef(only_in=VULKAN)):
        analysis = analyse(MODULE)
        assert edit(analysis, "Shader", "Shader, Int64") == 1
        assert probed(analysis) == []
        assert edit(analysis, "OpenCL", "Vulkan") == 51
        assert len(probed(analysis)) == 50


def test_the_rules_of_an_api_wait_until_it_is_named_or_likely(edit):
    ran = []
    with only_rules(op_rule("Undef", emits=[PROBE], api="Vulkan")(lambda op: ran.append(op) or [])):
        analysis = analyse(MODULE.replace("GLSL450", "OpenCL"))
        assert (analysis.diagnostics(), ran) == ([], [])
        edit(analysis, "api=OpenCL", "api=Vulkan")
        assert len(ran) == 1


def test_a_module_that_comes_to_require_kernel_is_held_to_its_rules(edit):
    head = "spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Addresses, Linkage], []> {"
    analysis = analyse(f"{head}\n  spirv.GlobalVariable @v : !spirv.ptr<si32, CrossWorkgroup>\n}}")
    assert "signed-in-kernel" not in [found.code for found in analysis.diagnostics()]
    edit(analysis, "Linkage", "Linkage, Kernel")
    assert "signed-in-kernel" in [found.code for found in analysis.diagnostics()]


@pytest.mark.parametrize(
    ("kind", "count"), [("struct", 1), ("rtarray", 1), ("i1", 1), ("f32", 0), ("image", 0), ("ptr", 1)]
)
def test_holding_looks_through_types_and_aliases(kind, count):
    text = "!s = !spirv.struct<(!spirv.rtarray<i1>)>\n%0 = spirv.Undef : !spirv.ptr<!s, Function>"
    with only_rules(on_undef(when=holding(kind))):
        assert len(probed(analyse(text))) == count


def test_a_condition_is_not_asked_of_an_op_that_is_right():
    asked = []
    rule = op_rule("Undef", emits=[PROBE], only_in=where(lambda op, _: asked.append(op)))(lambda op: [])
    with only_rules(rule):
        assert probed(analyse(MODULE)) == asked == []


def test_a_new_call_matters_only_if_it_changes_the_stages(edit):
    with only_rules(on_undef(only_in=reached_from(lambda stage: stage.model != "Fragment"))):
        analysis = analyse(MODULE)
        assert edit(analysis, "spirv.Return // last", "spirv.FunctionCall @other() : () -> ()\nspirv.Return") < 5
        assert probed(analysis) == []
        edit(analysis, '"Fragment"', '"Vertex"')
        first = probed(analysis)[0]
        assert first.message == "found, but the Vertex entry point @main reaches it"
        assert [analysis.source.line(note.range.start.line).split()[0] for note in first.notes] == [
            "spirv.EntryPoint",
            "spirv.FunctionCall",
        ]
        edit(analysis, "FunctionCall @leaf", "FunctionCall @other")
        assert probed(analysis) == []


def test_an_answer_follows_the_statements_that_it_holds(edit):
    """The answer is equal before and after, since a function's header is the same object when it is read again."""

    @context_rule("func", emits=[PROBE])
    def calls_a_pure_function(op, context):
        if any("Pure" in callee.parsed.keywords("function_control") for callee in calls_in(op, context)):
            yield PROBE.at(None, "found")

    with only_rules(calls_a_pure_function):
        analysis = analyse(
            MODULE.replace('@leaf() "None" {', '@leaf() "None" {\n} attributes {x}\nspirv.func @f() "None" {')
        )
        assert probed(analysis) == []
        edit(analysis, '@leaf() "None"', '@leaf() "Pure"')
        assert len(probed(analysis)) == 1


def test_answers_that_nobody_reads_are_dropped():
    with only_rules(on_undef(only_in=reached_from(lambda stage: False))):
        analysis = analyse(MODULE)
        dependencies = analysis.checker.dependencies
        assert dependencies._answers
        analysis.edit(Range(Position(4, 0), Position(54, 0)), "")
        analysis.diagnostics()
        assert (dependencies._answers, dependencies._readers) == ({}, {})


@pytest.mark.parametrize(
    ("text", "decides"),
    [
        (VARIABLE, lambda op: op.symbol.name.startswith("gl_")),
        (VARIABLE, lambda op: op.symbol.name == "main"),
        (VARIABLE, lambda op: op.symbol.name in {"okay", "other"}),
        ("%a = spirv.Constant 7 : i32", lambda op: op.integer("value") == 7),
    ],
)
def test_an_op_rule_that_a_masked_word_would_decide_raises(text, decides):
    rule = op_rule(emits=[PROBE])(lambda op: [PROBE.at(None, "found")] if decides(op) else [])
    with only_rules(rule):
        (diagnostic,) = spv_lsp.check(text)
    assert (diagnostic.code, "MaskedError" in diagnostic.message) == ("internal-error", True)


def test_an_op_rule_can_show_a_masked_name():
    rule = op_rule(emits=[PROBE])(lambda op: [PROBE.at(None, f"found @{op.symbol.name}")])
    with only_rules(rule):
        analysis = analyse(f"{VARIABLE}\n{VARIABLE.replace('okay', 'fine')}")
        assert [found.message for found in probed(analysis)] == ["found @okay", "found @fine"]


def test_a_code_that_is_not_declared_fails_a_test():
    rule = op_rule("Undef", emits=[])(lambda op: [PROBE.at(None, "found")])
    with only_rules(rule), pytest.raises(AssertionError, match="does not declare"):
        analyse("%a = spirv.Undef : f32")


@query
def _broken_query(function, context):
    return 1 / len(calls_in(function, context))


CRASHES = {
    "op rule": op_rule("Undef", emits=[])(lambda op: 1 / 0),
    "when": op_rule("Undef", emits=[], when=lambda op: 1 / 0)(lambda op: []),
    "context rule": context_rule("Undef", emits=[])(lambda op, context: 1 / 0),
    "condition": on_undef(only_in=where(lambda op, context: 1 / 0)),
    "query": context_rule("Undef", emits=[])(
        lambda op, context: [] * int(_broken_query(context.function(op), context))
    ),
}


@pytest.mark.parametrize("rule", CRASHES.values(), ids=CRASHES)
def test_a_crash_is_one_diagnostic(rule):
    with only_rules(rule):
        (found,) = spv_lsp.check(MODULE)
    assert (found.code, found.range.start.line) == ("internal-error", 4)
    assert "ZeroDivisionError" in found.message


def test_a_query_recovers_from_a_crash(edit):
    with only_rules(CRASHES["query"]):
        analysis = analyse(MODULE.replace("%u0 =", "spirv.FunctionCall @other() : () -> ()\n%u0 ="))
        edit(analysis, "FunctionCall @other", "FunctionCall @none")
        assert [found.code for found in analysis.diagnostics()] == ["internal-error"]
        edit(analysis, "FunctionCall @none", "FunctionCall @other")
        assert analysis.diagnostics() == []


def test_a_crash_fails_the_command(tmp_path, capsys):
    (tmp_path / "k.mlir").write_text(MODULE)
    with only_rules(CRASHES["op rule"]):
        assert main(["check", str(tmp_path / "k.mlir")]) == 2
    output = "".join(capsys.readouterr())
    assert "internal-error" in output
    assert "Traceback" not in output
    assert "No problems" not in output
