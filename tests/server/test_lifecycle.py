import os
import subprocess
import sys

import pytest
from lsp_client import SERVER, Client
from lsp_connection import ResponseError

import spv_lsp


def error_code(client, method, params=None):
    with pytest.raises(ResponseError) as caught:
        client.request(method, params)
    return caught.value.code


def test_a_whole_life():
    with Client(command=(*SERVER, "--stdio"), initialize=False) as client:
        client.send(client.opening("}"))
        assert error_code(client, "textDocument/hover", client.at(0, 0)) == -32002
        assert error_code(client, "shutdown") == -32002
        assert error_code(client, "initialize", [1]) == -32602
        capabilities = {
            "general": {"positionEncodings": ["utf-8", "utf-16"]},
            "textDocument": {"documentSymbol": {"symbolKind": {"valueSet": [999]}}, "hover": {"contentFormat": 7}},
            "window": "nonsense",
        }
        greeting = client.request("initialize", {"capabilities": capabilities, "trace": "a newer level"})
        assert greeting["serverInfo"] == {"name": "spv-lsp", "version": spv_lsp.__version__}
        assert greeting["capabilities"]["positionEncoding"] == "utf-16"
        assert "diagnosticProvider" not in greeting["capabilities"]
        assert error_code(client, "initialize", {"capabilities": {}}) == -32600
        assert client.request("shutdown") is None
        assert error_code(client, "textDocument/hover", client.at(0, 0)) == -32600
        assert client.seen("textDocument/publishDiagnostics") == []
        client.notify("exit")
        assert client.process.wait(30) == 0


def test_exit_without_shutdown_fails():
    with Client() as client:
        client.notify("exit")
        assert client.process.wait(30) == 1


def test_the_end_of_input_ends_the_server_even_while_a_request_waits(start_rigged):
    with start_rigged() as client:
        waiting = client.asking("test/text", client.document())
        client.send(client.opening("// hold"), waiting)
        client.process.stdin.close()
        with pytest.raises(ResponseError, match="shutting down"):
            client.result(waiting["id"])
        assert client.process.wait(30) == 1


def test_requests_sent_just_before_shutdown_are_answered(start_rigged):
    with start_rigged(flags=["--patient"]) as client:
        text, shutdown = client.asking("test/text", client.document()), client.asking("shutdown")
        client.send(client.opening("// a"), text, shutdown, {"method": "exit"})
        assert client.result(text["id"]) == "// a"
        assert client.result(shutdown["id"]) is None
        assert client.process.wait(30) == 0


@pytest.mark.skipif(os.name != "posix", reason="elsewhere the server relies on the end of its input")
def test_the_server_follows_its_client_process():
    with subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE) as editor:
        client = Client(processId=editor.pid)
    with client:
        assert client.process.wait(30) == 1
