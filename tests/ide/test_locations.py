"""From a location to a file."""

import os

import pytest
from marks import at_cursor

from spv_lsp.ide.locations import find_file, find_origins


def test_escapes_in_a_file_name():
    [origin] = find_origins(*at_cursor(r'spirv.Ret$0urn loc("caf\C3\A9\\\E9\t.py":1:2)'))
    assert origin.file == "café\\\udce9\t.py"


@pytest.mark.parametrize("name", ["//host/share/k.py", r"\\host\share\k.py", r"/\host/share/k.py"])
def test_a_network_path_is_not_looked_at(name, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "isfile", lambda _: True)  # so the disk is never asked
        assert find_file("k.py", tmp_path / "k.mlir") == tmp_path / "k.py"
        assert find_file(name, tmp_path / "k.mlir") is None
