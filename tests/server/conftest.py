import sys
from pathlib import Path

import pytest
from lsp_client import Client

RIGGED = (sys.executable, str(Path(__file__).with_name("rigged_server.py")))


@pytest.fixture(scope="session")
def start_rigged():
    """Makes a Client of rigged_server.py; `flags` are for its command line."""
    return lambda *arguments, flags=(), **keywords: Client(*arguments, command=(*RIGGED, *flags), **keywords)
