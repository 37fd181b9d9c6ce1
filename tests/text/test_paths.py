"""These paths are only looked at, never opened."""

import pytest

from spv_lsp.text.paths import is_network_path


@pytest.mark.parametrize(
    "path",
    [
        r"\\host\share\d.json",
        "//host/share/d.json",
        r"/\host/share",
        r"\/host\share",
        r"\\?\UNC\host\share",
        r"\\.\UNC\host\share",
        r"\??\UNC\host\share",
        r"\\?\GLOBALROOT\Device\Mup\host\share",
        r"\\?\C:\..\UNC\host\share",
        r"\\host@SSL@443\share",
    ],
)
def test_network_paths(path):
    assert is_network_path(path)


@pytest.mark.parametrize(
    "path", ["", "d.json", "../d.json", "/usr/d.json", "a//b", r"C:\work\d.json", "C://work", r"\work", r"\\?\C:\work"]
)
def test_local_paths(path):
    assert not is_network_path(path)
