"""What the server does before it has loaded its features."""

import sys

from lsp_client import Client
from lsprotocol import converters
from lsprotocol import types as lsp

from spv_lsp.server.features import load_features
from spv_lsp.server.registry import COMMANDS

TIMED = (sys.executable, "-X", "importtime", "-m", "spv_lsp")
BROKEN = "%0 = spirv.IAd %a, %a : i32\n"


def test_diagnostics_wait_for_no_feature():
    with Client(command=TIMED) as client:
        assert client.open(BROKEN)
        assert "spv_lsp.analysis" in client.log.split()
        assert "attrs" not in client.log.split()  # which lsprotocol's types import
        assert client.request("textDocument/foldingRange", client.document()) == []
        assert "attrs" in client.log.split()


def test_leaving_imports_no_feature():
    with Client(command=TIMED) as client:
        client.request("shutdown")
        client.notify("exit")
        assert client.process.wait(60) == 0
        assert "attrs" not in client.log.split()


def test_diagnostics_go_out_before_an_early_request_is_answered():
    with Client() as client:
        client.send(
            client.opening(BROKEN), {"id": 99, "method": "textDocument/foldingRange", "params": client.document()}
        )
        assert client.result(99) == []
        assert client.seen("textDocument/publishDiagnostics")


def test_what_is_offered_is_valid_and_has_its_handler():
    with Client() as client:
        offered = client.capabilities
    converters.get_converter().structure(offered, lsp.ServerCapabilities)
    handlers = load_features()
    assert offered["executeCommandProvider"]["commands"] == sorted(COMMANDS)
    providers = {name.lower() for name in offered if name.endswith("Provider")}
    standard = [method.split("/") for method in handlers if method in lsp.METHOD_TO_TYPES]
    served = {(parts[1] + "Provider").lower() for parts in standard} - {"preparerenameprovider"}
    renamed = {
        "formattingprovider": "documentformattingprovider",
        "rangeformattingprovider": "documentrangeformattingprovider",
        "symbolprovider": "workspacesymbolprovider",
    }
    assert {renamed.get(name, name) for name in served} == providers
