"""`spv-lsp test`, run as users run it."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from tools import llvm_tool

TEST = """\
// RUN: mlir-opt %s --split-input-file --verify-diagnostics \\
// RUN:   | FileCheck %s --check-prefixes=CHECK,MORE
// CHECK-LABEL: @passes
func.func private @passes()
// -----
// expected-error @+1 {{}}
func.func private @has_only_an_error(
// -----
// MORE: @never_printed
func.func private @fails()
"""
CONFIGURATION = """\
import lit.formats
config.name, config.suffixes, config.test_format = "mine", [".mlir"], lit.formats.ShTest(True)
config.substitutions.append(("%my_opt", "mlir-opt"))
"""
COMMAND = [sys.executable, "-m", "spv_lsp", "test"]
ODD_NAME = "a b;touch ran;$(touch ran)'\"`touch ran`.mlir"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "test.mlir").write_text(TEST.replace("error(\n", "error(i0x)\n"))
    return tmp_path


def run(*arguments, release=22):
    folders = [str(Path(llvm_tool("mlir-opt", release)).parent), str(Path(llvm_tool("FileCheck")).parent)]
    environment = {**os.environ, "PATH": os.pathsep.join([folders[1], os.environ["PATH"]])}
    command = [*COMMAND, "--tools", folders[0], *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", timeout=60)
    return done.returncode, done.stdout + done.stderr


def test_a_complaint_names_its_line_in_the_test():
    code, output = run("test.mlir")
    assert (code, output.splitlines()[-1]) == (1, "FAIL: test.mlir")
    assert "\ntest.mlir:9:10: error: MORE: expected string not found" in output


@pytest.mark.parametrize(("line", "code"), [(1, 0), (4, 0), (5, 0), (8, 1), (11, 1)])
def test_a_chunk_alone(line, code):
    """The first has no directive for MORE, and the second prints nothing."""
    result, output = run("test.mlir", "--chunk", str(line))
    assert (result, "test.mlir:9:10: error" in output) == (code, bool(code))


def test_an_older_release_counts_lines_from_the_chunk(project):
    (project / "old.mlir").write_text("// RUN: mlir-opt %s --split-input-file\n\n// -----\n\nfunc.func @f(i0x)\n")
    assert "\nold.mlir:5:" in run("old.mlir", release=16)[1]


def test_the_usual_substitutions(project):
    (project / "input.txt").write_text("100%\n")
    (project / "usual.mlir").write_text("""
        // DEFINE: %{show} = cat %S/input.txt
        // RUN: %{show} > %t && not grep -q nothing %t
        // RUN: %if !shell || unknown %{ false %} %else %{ grep 100%% %t %}
        // RUN: %if unknown %{ false %}
        // RUN: echo %basename_t
    """)
    code, output = run("usual.mlir")
    assert (code, [line for line in output.splitlines() if line[0] != "$"]) == (
        0,
        ["100%", "usual.mlir", "PASS: usual.mlir"],
    )


@pytest.mark.parametrize(
    ("lines", "code"), [("RUN: false | true", 1), ("RUN: false\n// XFAIL: *", 0), ("RUN: not true", 1)]
)
def test_what_counts_as_failure(project, lines, code):
    (project / "one.mlir").write_text(f"// {lines}\n")
    assert run("one.mlir")[0] == code


@pytest.mark.parametrize("chunk", [[], ["--chunk", "9"]], ids=["whole", "chunk"])
def test_names_stay_text(project, chunk):
    folder = project / ODD_NAME.removesuffix(".mlir")
    folder.mkdir()
    (folder / ODD_NAME).write_text(
        f"{TEST}// RUN: ls %S\n".replace("// RUN: mlir-opt", "// RUN: ls %S '%s' && mlir-opt")
    )
    code, output = run(str(folder / ODD_NAME), *chunk)
    assert (code, f"\n{ODD_NAME}\n" in output, f"{ODD_NAME}:" in output) == (1, True, True)
    assert not list(project.rglob("ran"))


@pytest.mark.parametrize(
    ("name", "chunk", "code"), [("own.mlir", [], 1), ("own.mlir", ["--chunk", "3"], 0), (ODD_NAME, [], 1)]
)
def test_with_the_projects_lit(project, name, chunk, code):
    (project / "lit.cfg.py").write_text(CONFIGURATION)
    (project / name).write_text((project / "test.mlir").read_text().replace("mlir-opt", "%my_opt"))
    result, output = run(name, "--lit", llvm_tool("lit"), *chunk)
    assert (result, f"{name}:9:10: error" in output) == (code, bool(code))
    assert {path.name for path in project.iterdir()} <= {
        name,
        "test.mlir",
        "lit.cfg.py",
        "Output",
        ".lit_test_times.txt",
    }


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("module {}", [], "has no RUN line"),
        ("// RUN: true", ["--chunk", "7"], "there is no line 7"),
        ("// RUN: true", ["--tools", "missing"], "missing is no folder"),
        ("// RUN: true", ["--lit", "missing-lit"], "missing-lit was not found"),
        ("// RUN: mlir-missing %s | FileCheck %s", [], "name its folder with --tools"),
        ("// RUN: %my_opt %s", [], "only your project's llvm-lit knows %my_opt"),
    ],
)
def test_the_cause_is_named(project, text, flags, cause):
    (project / "one.mlir").write_text(text)
    code, output = run("one.mlir", *flags)
    assert code != 0
    assert cause in output


def test_a_closed_terminal_leaves_no_copy(project):
    (project / "slow.mlir").write_text("// RUN: echo %s; exec sleep 60\n")
    with subprocess.Popen([*COMMAND, "slow.mlir"], stdout=subprocess.PIPE, text=True) as process:
        copy = Path([process.stdout.readline() for _ in range(2)][1].strip())
        assert copy.exists()
        process.send_signal(signal.SIGHUP)
    assert (process.returncode, copy.exists()) == (130, False)
