"""`spv-lsp check`, run as users run it."""

import json
import os
import random
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from spv_lsp.analysis import Analysis
from spv_lsp.checks.rules import all_codes
from spv_lsp.cli import terminal
from spv_lsp.cli.main import main
from spv_lsp.ir.parse_cache import SharedTemplates

COMMAND = [sys.executable, "-m", "spv_lsp"]
BAD = "spirv.module Logical GLSL450 {\n  spirv.GlobalVariable @v : !spirv.ptr<f32, Privat>\n}\n"
GOOD = BAD.replace("Privat", "Private")
CODE = "unknown-storage-class"
PADDING = "// " + "padding " * 4000 + "\n"  # makes a few files worth several processes


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "good.mlir").write_text(GOOD)
    (tmp_path / "bad.mlir").write_text(BAD)
    return tmp_path


def check(*arguments, stdin=""):
    done = subprocess.run([*COMMAND, "check", *arguments], input=stdin, capture_output=True, text=True, timeout=60)
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout, done.stderr


def test_a_clean_file():
    assert check("good.mlir") == (0, "", "No problems in 1 file\n")


def test_an_error_with_its_excerpt():
    code, out, err = check(".")
    assert (code, err) == (1, "1 error in 2 files\n")
    assert out.startswith(f"error[{CODE}]: ")
    assert out.splitlines()[1:4] == ["  --> bad.mlir:2:45", f" 2 | {BAD.splitlines()[1]}", f"   | {' ' * 44}^^^^^^"]


def test_standard_input():
    code, out, _ = check("--format", "concise", "-", stdin=BAD)
    assert code == 1
    assert out.startswith(f"<stdin>:2:45: error[{CODE}]: ")


def test_warnings_fail_only_under_strict():
    assert check("--severity", f"{CODE}=warning", "bad.mlir")[0] == 0
    assert check("--severity", f"{CODE}=warning", "--strict", "bad.mlir")[0] == 1


def test_unusable_files_get_a_line_each_and_the_others_are_checked(project):
    (project / "k.spv").write_bytes(b"\x03\x02\x23\x07" + bytes(16))
    code, out, err = check("--format", "json", "missing.mlir", "k.spv", "bad.mlir")
    report = json.loads(out)
    assert code == 2
    assert [(found["path"], found["code"]) for found in report["diagnostics"]] == [("bad.mlir", CODE)]
    assert [failure["path"] for failure in report["failures"]] == ["missing.mlir", "k.spv"]
    missing, binary = err.splitlines()
    assert missing == "spv-lsp: error: missing.mlir: cannot read it: no such file or directory"
    assert binary.startswith("spv-lsp: error: k.spv: this is a SPIR-V binary")


def test_files_as_people_have_them(project):
    text = "// café\n" + BAD
    variants = {
        "bom": text.encode("utf-8-sig"),
        "cr": text.replace("\n", "\r").encode(),
        "form-feed": text.replace("é", "\f\u2028").rstrip().encode(),
        "latin-1": text.encode("latin-1"),
        "powershell": text.replace("\n", "\r\n").encode("utf-16"),
        "tabs": text.replace("  ", "\t\t").encode(),
    }
    for name, data in variants.items():
        (project / name).write_bytes(data)
    lines = check("--format", "concise", *variants)[1].splitlines()
    assert [line.partition("]")[0] for line in lines] == [f"{name}:3:45: error[{CODE}" for name in variants]


def test_a_default_target(project):
    (project / "wide.mlir").write_text(GOOD.replace("f32", "f64"))
    code, out, _ = check("--target", "#spirv.vce<v1.0, [Shader], []>", "--format", "github", "wide.mlir")
    assert code == 1
    assert out.startswith("::error file=wide.mlir,line=2,")
    assert "Float64" in out


def test_the_settings_file_is_found_upward_and_its_faults_are_told_once(project):
    (project / "spv-lsp.toml").write_text(f'mlirVersion = 19\ntaget = "x"\nseverity.{CODE} = "off"\n')
    (project / "sub").mkdir()
    (project / "bad.mlir").rename(project / "sub" / "bad.mlir")
    code, out, err = check("--verbose", ".")
    assert (code, out, err.count("did you mean 'target'?")) == (0, "", 1)
    facts = f"MLIR 19 (pinned); no default target; no pipeline; settings from {project / 'spv-lsp.toml'}"
    assert f"sub/bad.mlir: {facts}" in err
    code, _, err = check("--verbose", "--strict", "--mlir-version", "auto", "--pipeline=--cse", "good.mlir")
    assert code == 1
    assert "pipeline builtin.module(cse) (from the settings)" in err
    assert "good.mlir: MLIR 22 (auto)" in err


@pytest.mark.parametrize(
    ("flag", "value", "message"),
    [
        ("--mlir-version", "14", "use 15, 16"),
        ("--target", "vulkan9", "--target: "),
        ("--severity", "off", "CODE=LEVEL"),
        ("--dialect", "none.json", "none.json is not a file"),
    ],
)
def test_a_bad_flag_stops_the_run(flag, value, message):
    code, out, err = check(flag, value, "bad.mlir")
    assert (code, out) == (2, "")
    assert message in err


LACKING = GOOD.replace("f32", "f64").replace("{", "requires #spirv.vce<v1.0, [Shader, Linkage], []> {", 1)
MENDED = LACKING.replace("Linkage", "Linkage, Float64")


def test_fix_rewrites_only_what_it_mends_and_reports_the_rest(project):
    def saved(text):
        return ("// é\n" + text).replace("\n", "\r\n").encode("utf-16")

    (project / "lacking.mlir").write_bytes(saved(LACKING))
    untouched = (project / "bad.mlir").stat().st_ino
    code, out, err = check("--fix", "--format", "concise", ".")
    assert (project / "lacking.mlir").read_bytes() == saved(MENDED)
    assert (code, (project / "bad.mlir").stat().st_ino) == (1, untouched)
    assert (CODE in out, "missing-capability" in out) == (True, False)
    assert err.endswith("in 3 files; 1 file fixed\n")


@pytest.mark.parametrize(("text", "expected", "code"), [(LACKING, MENDED, 0), (BAD, BAD, 1)], ids=["mended", "as-is"])
def test_fix_as_a_filter(text, expected, code):
    done = check("--fix", "-", stdin=text)
    assert done[:2] == (code, expected)
    assert (CODE in done[2]) == bool(code)


def test_many_files_come_in_a_stable_order(project):
    names = [f"many/{number:02}.mlir" for number in range(12)]
    (project / "many").mkdir()
    for number, name in enumerate(names):
        (project / name).write_text(BAD + PADDING * (12 - number))
    _, out, _ = check("--format", "concise", "many", "-", stdin=BAD)
    assert [line.partition(":")[0] for line in out.splitlines()] == [*names, "<stdin>"]


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(no_color, coloured):
    ours, theirs = os.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color}
    with subprocess.Popen([*COMMAND, "check", "bad.mlir"], stdout=theirs, env=environment):
        os.close(theirs)
        shown = os.read(ours, 4096)
    os.close(ours)
    assert CODE.encode() in shown
    assert (b"\x1b[" in shown) == coloured


def test_a_closed_pipe_ends_the_run_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, "check", "bad.mlir"], stdout=writing, stderr=subprocess.PIPE, timeout=60)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_the_exit_code_is_right_with_all_streams_closed():
    script = '"$@" <&- >&- 2>&-'
    assert subprocess.run(["sh", "-c", script, "sh", *COMMAND, "check", "good.mlir"], timeout=60).returncode == 0


def test_ctrl_c_ends_the_run_and_its_workers_quietly(project):
    for name in ("a.mlir", "b.mlir"):
        (project / name).write_text(BAD + PADDING * 4)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A test run in the background ignores SIGINT, and its children would inherit that.
    as_in_a_terminal = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen([*COMMAND, "check", "a.mlir", "-", "b.mlir"], **as_in_a_terminal, **pipes) as process:
        try:
            process.stdout.readline()  # it now waits for standard input
            os.killpg(process.pid, signal.SIGINT)
            assert process.wait(30) == 130
            assert process.stderr.read() == b""  # ends only when no worker holds the pipe
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def test_a_ctrl_c_that_interrupts_no_system_call_is_not_lost():
    # Sent to another thread, it leaves the wait for standard input alone, like one that comes just before that wait.
    script = """if True:
        import signal, sys, threading, time
        from spv_lsp.cli.main import main

        def interrupt():
            while sys._current_frames()[threading.main_thread().ident].f_code.co_name != "_next_chunk":
                time.sleep(0.2)
            signal.pthread_kill(threading.get_ident(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt, daemon=True).start()
        sys.exit(main(["check", "-"]))
    """
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as process:
        assert process.wait(30) == 130


def test_progress_is_counted_on_a_terminal_and_then_wiped():
    ours, theirs = os.openpty()
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": theirs}
    os.mkfifo("slow.mlir")
    with subprocess.Popen([*COMMAND, "check", "slow.mlir", "-"], env={**os.environ, "TERM": "xterm"}, **streams) as run:
        os.close(theirs)
        with open("slow.mlir", "w"):
            time.sleep(0.6)  # a run that is over in a blink shows no count
        shown = os.read(ours, 4096)
        run.stdin.close()
        while b"No problems" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert shown.startswith(b"\r1/2 files")
    assert b"\r\x1b[KNo problems" in shown


def test_the_progress_in_one_large_file_is_shown_too(monkeypatch, capsys):
    Path("large.mlir").write_text("".join(f"%c{number} = spirv.Constant {number} : i32\n" for number in range(5000)))
    monkeypatch.setattr(terminal, "_SECONDS_BETWEEN_COUNTS", 0)
    monkeypatch.setattr(terminal, "_is_capable", lambda stream: stream is sys.stderr)
    main(["check", "large.mlir"])
    shown = capsys.readouterr().err
    percentages = [int(number) for number in re.findall(r"\r(\d+)% of a large file", shown)]
    assert len(percentages) > 3
    assert percentages == sorted(percentages)
    assert shown.endswith("\r\x1b[KNo problems in 1 file\n")


def test_checking_does_not_import_pygls():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "check", "good.mlir"]
    imports = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True).stderr
    assert "lark" in imports
    assert "pygls" not in imports
    assert "lsprotocol" not in imports


def test_files_that_share_their_templates_get_what_each_gets_alone():
    texts = [text for code in all_codes().values() for text in (code.bad, code.good)]
    shared = SharedTemplates()
    for text in random.Random(0).sample(texts, len(texts)):
        assert Analysis(text, shared=shared).diagnostics() == Analysis(text).diagnostics(), text
