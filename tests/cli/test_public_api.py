import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import spv_lsp
from spv_lsp import Position, Range, Severity

TEXT = "spirv.module Logical GLSL450 {\n  spirv.GlobalVariable @v : !spirv.ptr<f64, Private>\n}\n"


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=60, check=True).stdout


def test_check():
    [found] = spv_lsp.check(TEXT.replace("Private", "Privat"))
    assert isinstance(found, spv_lsp.Diagnostic)
    assert (found.code, found.severity) == ("unknown-storage-class", Severity.ERROR)
    assert found.range == Range(Position(1, 44), Position(1, 50))


def test_target():
    assert spv_lsp.check(TEXT) == []
    [found] = spv_lsp.check(TEXT, target="#spirv.vce<v1.0, [Shader], []>")
    assert found.code == "missing-capability"


def test_mlir_version():
    old = TEXT.replace("spirv.", "spv.")
    assert spv_lsp.check(old, mlir_version=15) == []
    assert spv_lsp.check(old, mlir_version=22) != []


@pytest.mark.parametrize("keywords", [{"target": "vulkan9"}, {"mlir_version": 3}])
def test_unusable_arguments(keywords):
    with pytest.raises(ValueError, match=r"vulkan9|3 is not a supported"):
        spv_lsp.check(TEXT, **keywords)


def test_a_path_is_not_text():
    with pytest.raises(TypeError, match="as a str"):
        spv_lsp.check(Path("k.mlir"))


def test_importing_loads_nothing_else():
    script = "import spv_lsp, sys; print([name for name in sys.modules if name.startswith(('spv_lsp.', 'lark'))])"
    assert python("-c", script) == "[]\n"


def test_every_public_name_exists():
    assert [name for name in spv_lsp.__all__ if not hasattr(spv_lsp, name)] == []
    assert not hasattr(spv_lsp, "Analysis")


def test_one_version_everywhere():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert python("-m", "spv_lsp", "--version") == f"spv-lsp {project['version']}\n"
