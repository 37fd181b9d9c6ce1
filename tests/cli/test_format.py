"""`spv-lsp format`, run as users run it."""

import stat
import subprocess
import sys

import pytest

TIDY = "// Grün\nmodule {\n  %0 = spirv.Undef : f32\n}\n"
MESSY = "// Grün\nmodule {\n%0=spirv.Undef:f32\n }\n"
UNBALANCED = "module {\n     spirv.Return\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tidy.mlir").write_bytes(TIDY.encode())
    (tmp_path / "messy.mlir").write_bytes(MESSY.encode())
    return tmp_path


def run(*arguments, stdin=""):
    command = [sys.executable, "-m", "spv_lsp", "format", *arguments]
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=60)
    return done.returncode, done.stdout, done.stderr


def test_a_folder_is_formatted_in_place(project):
    untouched = (project / "tidy.mlir").stat().st_mtime_ns
    assert run(".") == (0, "", "1 of 2 files changed\n")
    assert (project / "messy.mlir").read_bytes() == TIDY.encode()
    assert (project / "tidy.mlir").stat().st_mtime_ns == untouched
    assert run("--check", ".") == (0, "", "0 of 2 files would change\n")


def test_check_changes_nothing(project):
    assert run("--check", ".") == (1, "messy.mlir:3: not formatted\n", "1 of 2 files would change\n")
    assert (project / "messy.mlir").read_bytes() == MESSY.encode()


def test_standard_input():
    assert run("-", stdin=MESSY) == (0, TIDY, "")
    assert run("-", stdin=TIDY) == (0, TIDY, "")
    assert run("--check", "-", stdin=MESSY) == (1, "<stdin>:3: not formatted\n", "")


def test_standard_input_comes_back_even_if_it_cannot_be_formatted():
    code, out, err = run("-", stdin=UNBALANCED)
    assert (code, out) == (2, UNBALANCED)
    assert err == "spv-lsp: error: <stdin>: left as it was: line 1: this '{' has no matching '}'\n"


def test_encodings_line_ends_and_permissions_are_kept(project):
    codecs = ("utf-8-sig", "utf-16", "latin-1")
    for codec in codecs:
        (project / f"{codec}.mlir").write_bytes(MESSY.replace("\n", "\r\n").encode(codec))
        (project / f"{codec}.mlir").chmod(0o640)
    assert run(".")[0] == 0
    for codec in codecs:
        assert (project / f"{codec}.mlir").read_bytes() == TIDY.replace("\n", "\r\n").encode(codec)
        assert stat.S_IMODE((project / f"{codec}.mlir").stat().st_mode) == 0o640


def test_a_bad_file_does_not_stop_the_others(project):
    (project / "open.mlir").write_text(UNBALANCED)
    code, _, err = run("missing.mlir", "open.mlir", "messy.mlir")
    assert code == 2
    assert "missing.mlir: cannot read it" in err
    assert err.endswith("1 of 1 file changed; 2 more failed\n")
    assert (project / "open.mlir").read_text() == UNBALANCED
    assert (project / "messy.mlir").read_bytes() == TIDY.encode()
