"""What users stored with a released version still opens, whole. The files in `stored/` must never be written again.

Each folder is named after a release's commit. It has every key of that release's `spv-lsp.toml`, and what its
`dialect import` wrote for MLIR 22.
"""

import json
import lzma
import shutil
from pathlib import Path

import pytest

from spv_lsp.cli.main import main
from spv_lsp.dialect.files import read_dialect

STORED = Path(__file__).parent / "stored"
MODULE = """spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Float64, Int64], []> {
  spirv.GlobalVariable @wide : !spirv.ptr<f64, Private>
}"""


@pytest.fixture(params=sorted(folder.name for folder in STORED.iterdir()))
def project(request, tmp_path):
    shutil.copytree(STORED / request.param, tmp_path, dirs_exist_ok=True)
    (tmp_path / "dialect.jsonl").write_bytes(lzma.decompress((tmp_path / "dialect.jsonl.xz").read_bytes()))
    return tmp_path


def test_every_setting_applies(project, capsys):
    (project / "k.mlir").write_text(MODULE)
    assert main(["check", "--format", "json", "--verbose", str(project / "k.mlir")]) == 0
    output = capsys.readouterr()
    assert {(one["code"], one["severity"]) for one in json.loads(output.out)["diagnostics"]} == {
        ("missing-capability", "warning")
    }
    assert output.err.count("\n") == 1  # no complaint about a setting
    assert "dialect.jsonl" in output.err


def test_every_op_and_enum_of_the_dialect_is_read(project):
    dialect = read_dialect(project / "dialect.jsonl")
    assert len([dialect.ops[name].key for name in dialect.ops]) == 306
    assert all(dialect.enums[name].cases for name in dialect.enums)
    assert dialect.ops["spirv.GroupNonUniformElect"].availability.capabilities == ("GroupNonUniform",)


@pytest.mark.parametrize("project", ["65cfb64"], indirect=True)
def test_devices_and_exclusions_apply(project, capsys):
    (project / "k.mlir").write_text(MODULE)
    (project / "broken.skip.mlir").write_text("spirv.Nonsense")
    assert main(["check", "--format", "concise", str(project)]) == 0
    assert "Example phone" in capsys.readouterr().out
