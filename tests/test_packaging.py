"""What a user installs works away from the checkout."""

import json
import os
import shlex
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from tools import mlir_opt

CHECKOUT = Path(__file__).parents[1]
EXAMPLE = CHECKOUT / "docs/examples/blur.mlir"
MENDED = EXAMPLE.read_text().replace("Shuffle]", "Shuffle, GroupNonUniformShuffleRelative]")
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    pytest.importorskip("hatchling")
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=CHECKOUT, check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """Run a command of an environment that has the wheel and its libraries, and cannot see the checkout."""
    pytest.importorskip("pip")
    import lark

    venv = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python"]
    subprocess.run([*pip, "install", "--quiet", "--no-index", "--no-deps", "--no-compile", wheel], check=True)
    # The libraries are borrowed, to need no network. The .pth of an editable install is not read from such a folder.
    (next(venv.glob("lib/*/site-packages")) / "libraries.pth").write_text(str(Path(lark.__file__).parents[1]))

    def run(command, *arguments):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        command = [venv / "bin" / command, *arguments]
        return subprocess.run(command, cwd=venv, env=environment, capture_output=True, text=True, timeout=120)

    assert run("python", "-c", "import spv_lsp; print(spv_lsp.__file__)").stdout.startswith(str(venv))
    return run


def test_the_wheel_has_the_grammar_and_all_data(wheel):
    def files(folder):
        paths = (CHECKOUT / folder).rglob("*")
        return {p.relative_to(CHECKOUT).as_posix() for p in paths if p.is_file() and "__pycache__" not in p.parts}

    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert shipped == files("spv_lsp") | {f"spv_lsp/{name}" for name in files("grammar")}


def test_the_installed_wheel_checks_a_file(installed):
    done = installed("spv-lsp", "check", EXAMPLE)
    assert done.returncode == 1, done.stderr
    assert "missing-capability" in done.stdout
    assert "GroupNonUniformShuffleRelative" in done.stdout


def test_the_installed_wheel_runs_as_a_module(installed):
    assert installed("python", "-m", "spv_lsp", "--version").stdout.split()[:2] == ["spv-lsp", PROJECT["version"]]


def test_the_pre_commit_hooks_run(installed, tmp_path):
    lines = (CHECKOUT / ".pre-commit-hooks.yaml").read_text().splitlines()
    check, format_ = (shlex.split(line)[1:] for line in lines if line.startswith("  entry:"))
    file = tmp_path / "blur.mlir"
    file.write_text(MENDED.replace("    %sum", "%sum"))
    assert installed(*check, file).returncode == 0
    assert installed(*check, file, EXAMPLE).returncode == 1
    installed(*format_, file)
    assert file.read_text() == MENDED


def test_the_extension_has_the_version_of_the_server():
    assert json.loads((CHECKOUT / "editors/vscode/package.json").read_text())["version"] == PROJECT["version"]


def test_the_lock_file_names_no_registry():
    packages = json.loads((CHECKOUT / "editors/vscode/package-lock.json").read_text())["packages"]
    assert [name for name, package in packages.items() if "resolved" in package] == []


def test_mlir_rejects_the_example_until_it_is_mended():
    rejected = mlir_opt(EXAMPLE.read_text(), "--spirv-update-vce")
    assert "[GroupNonUniformShuffleRelative] but none allowed" in rejected.stderr
    assert mlir_opt(MENDED, "--spirv-update-vce").returncode == 0
