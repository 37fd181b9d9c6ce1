import random

from spv_lsp.analysis import Analysis
from spv_lsp.lit.script_lines import ScriptLines
from spv_lsp.text.source import Position, Range, Source


def script_of(*lines):
    return ScriptLines(Source("".join(f"// {line}\n" for line in lines))).script


def spelt(pipes):
    return [[(command.program, *command.arguments) for command in pipe] for pipe in pipes]


def test_continuations_pipes_and_quotes():
    script = script_of("RUN: /opt/mlir-opt-22 %s -a='x=1 y' \\", "prose", 'RUN:  "-b" 2>&1 | FileCheck %s && ls')
    assert spelt(script.pipes) == [[("mlir-opt", "%s", "-a=x=1 y", "-b"), ("FileCheck", "%s")], [("ls",)]]


def test_not_env_and_redirections():
    (command,) = script_of("RUN: env A=1 not --crash mlir-opt < %s > %t 2> %t.log").commands
    assert (command.program, command.must_fail, command.arguments) == ("mlir-opt", True, ())
    assert (command.reads_the_test, command.output_file) == (True, "%t")


def test_both_branches_of_a_condition():
    script = script_of("RUN: %if a %{ x %s | %if b %{y%} %} %else %{ z %}")
    assert spelt(script.pipes) == [[("x", "%s"), ("y",)], [("z",)]]


def test_definitions():
    script = script_of(
        "DEFINE: %{pass} = --cse",
        "DEFINE: %{opt} = mlir-opt %s \\",
        "DEFINE: %{pass}",
        "RUN: %{opt}",
        "REDEFINE: %{pass} = --inline",
        "RUN: %{opt}",
    )
    assert spelt(script.pipes) == [[("mlir-opt", "%s", "--cse")], [("mlir-opt", "%s", "--inline")]]


def test_end_stops_the_script():
    assert spelt(script_of("RUN: a", "END.", "RUN: b").pipes) == [[("a",)]]


def test_half_typed_lines():
    assert spelt(script_of("RUN:", "RUN: not", "RUN: a 'b", "RUN: c | \\").pipes) == [[("a", "b")], [("c",)]]


def test_chains_follow_pipes_and_files():
    script = script_of("RUN: rm -f %t", "RUN: mlir-opt %s -o %t", "RUN: mlir-translate %t | spirv-val")
    assert [[command.program for command in chain] for chain in script.chains()] == [
        ["mlir-opt", "mlir-translate", "spirv-val"]
    ]


def test_an_ordinary_edit_keeps_the_script_and_moves_its_words():
    analysis = Analysis("// RUN: mlir-opt \\\n// RUN: --cse %s\n")
    script = analysis.script
    analysis.edit(Range(Position(0, 0), Position(0, 0)), "\n\n")
    assert analysis.script is script
    assert analysis.script_lines.range(script.commands[0].words[0]) == ((3, 8), (3, 13))


def test_any_edits_give_the_script_of_a_fresh_open():
    chance, analysis = random.Random(1), Analysis("")
    for _ in range(500):
        ends = [Position(chance.randrange(8), chance.randrange(12)) for _ in range(2)]
        text = chance.choice(["// RUN: a %s\n", "// RUN: b \\\n", "\n\n\n", "RU", "N:", "| c"])
        analysis.edit(Range(ends[0], chance.choice([ends[0], ends[0], ends[1]])), text)
        fresh = ScriptLines(Source(analysis.source.text))
        assert (analysis.script, analysis.script_lines.numbers) == (fresh.script, fresh.numbers)


def test_a_first_run_line_finds_the_conditions_that_were_there():
    analysis = Analysis("// XFAIL: *\n\n")
    assert not analysis.script.is_expected_to_fail
    analysis.edit(Range(Position(1, 0), Position(1, 0)), "// RUN: a %s")
    assert analysis.script.is_expected_to_fail
