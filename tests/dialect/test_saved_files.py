"""A dialect file after an editor, a shell or git has saved it again."""

import pytest

from spv_lsp.dialect.files import read_dialect
from spv_lsp.dialect.jsonlines import shipped

TEXT = shipped("mlir-22.jsonl")
SAVED = {
    "utf-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "no-final-newline": TEXT.rstrip().encode(),
    "blank-last-line": f"{TEXT}\n".encode(),
    "trailing-spaces": TEXT.replace("\n", " \n").encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_it_still_loads(tmp_path, way):
    (tmp_path / "d.jsonl").write_bytes(SAVED[way])
    assert len(read_dialect(tmp_path / "d.jsonl").ops) == 306
