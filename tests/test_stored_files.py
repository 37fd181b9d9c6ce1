"""What users stored with a released version still opens, whole. The files in `stored/` must never be written again.

`format-1/` has every key of the first `spv-lsp.toml`, and what `dialect import` then wrote for MLIR 22.
"""

import json
import lzma
import shutil
from pathlib import Path

import pytest

from spv_lsp.cli.main import main
from spv_lsp.dialect.files import read_dialect

STORED = Path(__file__).parent / "stored" / "format-1"
MODULE = """spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Float64, Int64], []> {
  spirv.GlobalVariable @wide : !spirv.ptr<f64, Private>
}"""


@pytest.fixture
def project(tmp_path):
    shutil.copy(STORED / "spv-lsp.toml", tmp_path)
    (tmp_path / "dialect.jsonl").write_bytes(lzma.decompress((STORED / "dialect.jsonl.xz").read_bytes()))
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
