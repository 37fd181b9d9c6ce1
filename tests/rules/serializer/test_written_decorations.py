"""The table of the decorations that each release's serializer can write, against that serializer."""

import re
import subprocess

import pytest
from tools import llvm_tool

from spv_lsp.dialect.release_changes import WRITTEN_DECORATIONS
from spv_lsp.dialect.releases import load


@pytest.mark.parametrize("release", [15, 16, 17, 19, 20, 21, 22])
def test_it_refuses_just_the_others(release):
    """A float suits no decoration, so each module fails: for its name, or else for its value."""
    dialect = load(release)
    names = set(dialect.enums["Decoration"].cases) - {"LinkageAttributes"}  # on which a float crashes it
    module = """spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
        spirv.func @f(%a: i32) "None" { %b = spirv.IAdd %a, %a {NAME = 1.0 : f32} : i32 spirv.Return }
    }""".replace("spirv.", f"{dialect.prefix}.")
    flags = ["--serialize-spirv", "--split-input-file", *["--no-implicit-module"] * (release > 15)]
    text = "\n// -----\n".join(module.replace("NAME", name) for name in sorted(names))
    command = [llvm_tool("mlir-translate", release), *flags]
    run = subprocess.run(command, input=text.encode(), capture_output=True, timeout=60, check=False)
    refused = set(re.findall(r"error: unhandled decoration (\w+)", run.stderr.decode()))
    assert names - refused == {
        name for name in names & WRITTEN_DECORATIONS.keys() if WRITTEN_DECORATIONS[name].has(dialect)
    }
