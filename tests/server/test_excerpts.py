"""While a long text of many chunks is analysed, a request is answered from its own chunk."""

import pytest
from lsp_client import CAPABILITIES, URI, lsp_range

CHUNK = """// -----
spirv.module Logical GLSL450 {
  spirv.func @f(%a: i32) "None" {
    %0 = spirv.IAdd %a, %a : i32
    %1 = spirv.FAdd %0, %0 : i32
    spirv.Return
  }
}
"""
TEXT = "// hold\n" + CHUNK * 200
LINE = 1 + 8 * 150 + 4  # of an FAdd
PULLS = {"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": True}}}


def release(client):
    client.request("test/release", client.document("untitled:other"))


def held_client(start_rigged, capabilities, text):
    client = start_rigged(capabilities)
    client.send(client.opening("", "untitled:other"), client.opening(text))
    return client


def test_requests_overtake_the_outline_and_get_the_final_answers(start_rigged):
    with held_client(start_rigged, CAPABILITIES, TEXT) as client:
        view = client.document(range=lsp_range((LINE - 20, 0), (LINE + 20, 0)))
        at = client.at(LINE, 21, context={"includeDeclaration": True})
        requests = {"hover": at, "definition": at, "references": at, "semanticTokens/range": view}
        outline = client.asking("textDocument/documentSymbol", client.document())
        client.send(outline)
        early = [client.request(f"textDocument/{method}", params) for method, params in requests.items()]
        assert all(early)
        assert [push["uri"] for push in client.seen("textDocument/publishDiagnostics")] == ["untitled:other"]
        release(client)
        assert len(client.result(outline["id"])) == 200
        assert [client.request(f"textDocument/{method}", params) for method, params in requests.items()] == early


def test_an_edit_ends_an_excerpt(start_rigged):
    with held_client(start_rigged, CAPABILITIES, TEXT) as client:
        assert "IAdd" in client.request("textDocument/hover", client.at(LINE - 1, 12))["contents"]["value"]
        client.send(client.change((LINE - 1, 15), (LINE - 1, 19), "IMul"))
        assert "IMul" in client.request("textDocument/hover", client.at(LINE - 1, 12))["contents"]["value"]


@pytest.mark.parametrize(
    ("text", "method"),
    [
        (TEXT, "rename"),
        (TEXT.replace("    %1", "// -----\n    %1"), "definition"),
        (TEXT + "// RUN: mlir-opt %s\n", "hover"),
    ],
    ids=["a request that edits", "a marker inside a module", "a lit test"],
)
def test_what_waits_for_the_whole_text(start_rigged, text, method):
    line = max(number for number, row in enumerate(text.split("\n")) if "FAdd" in row)
    with held_client(start_rigged, CAPABILITIES, text) as client:
        request = client.asking(f"textDocument/{method}", client.at(line, 21, newName="%b"))
        client.send(request)
        client.request("test/text", client.document("untitled:other"))
        assert request["id"] not in [message.get("id") for message in client.received]
        release(client)
        assert client.result(request["id"])


def test_a_pull_gets_the_part_in_view_and_then_a_refresh(start_rigged):
    with held_client(start_rigged, PULLS, TEXT) as client:
        client.request("textDocument/inlayHint", client.document(range=lsp_range((LINE - 1, 0), (LINE + 8, 0))))
        part = client.request("textDocument/diagnostic", client.document())["items"]
        assert [item["range"]["start"]["line"] for item in part] == [LINE, LINE + 8]
        release(client)
        client.wait("workspace/diagnostic/refresh")
        whole = client.request("textDocument/diagnostic", client.document(URI))["items"]
        assert (len(whole), whole[150:152]) == (200, part)
