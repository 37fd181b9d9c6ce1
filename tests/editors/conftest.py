import os
import shutil
import sysconfig
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).parents[2]


@pytest.fixture(scope="session")
def search_path():
    """A PATH that finds the server and the Python of the interpreter that runs the tests."""
    return os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])


@pytest.fixture
def project(checkout, tmp_path):
    """A folder with the README's example, whose target lacks a capability."""
    folder = tmp_path / "kernels"
    folder.mkdir()
    shutil.copy(checkout / "docs/examples/blur.mlir", folder)
    return folder
