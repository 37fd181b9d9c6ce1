"""When diagnostics are sent, and in what form."""

import pytest
from lsp_client import CAPABILITIES, URI, Client, span, underlined
from lsp_connection import ResponseError

PUSH = "textDocument/publishDiagnostics"
OTHER = "untitled:other.mlir"
MISSPELT = "spirv.module Logical GLSL450 {\n  spirv.GlobalVariable @v : !spirv.ptr<f32, Privat>\n}\n"
LACKING = """\
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {
  spirv.module Logical GLSL450 {
    spirv.GlobalVariable @v : !spirv.ptr<f64, Private>
  }
}
"""


@pytest.fixture(scope="module")
def client(start_rigged):
    with start_rigged() as client:
        yield client


def versions_pushed(client, uri):
    client.request("test/workspace")
    client.request("test/workspace")  # by now, whatever followed the first answer has been read
    return [push.get("version") for push in client.seen(PUSH) if push["uri"] == uri]


def test_an_error_appears_and_an_edit_clears_it(client):
    [found] = client.open(MISSPELT)
    assert (found["code"], found["severity"], found["source"]) == ("unknown-storage-class", 1, "spv-lsp")
    assert underlined(MISSPELT, found) == "Privat"
    assert client.edit(*span(found), "Private") == []


@pytest.mark.parametrize(
    "text",
    [
        MISSPELT.replace("\n", "\r\n"),
        MISSPELT.replace("\n", "\r"),
        "\ufeff" + MISSPELT,
        "// \f \u2028 \x85 é\n" + MISSPELT.replace("  ", "\t").rstrip(),
        MISSPELT.replace("@v", '@"é\U0001f600"'),
    ],
    ids=["crlf", "cr", "bom", "odd-breaks", "emoji"],
)
def test_files_as_people_have_them(client, text):
    assert [underlined(text, found) for found in client.open(text)] == ["Privat"]


def test_notes_are_related_information(client):
    [found] = client.open(LACKING)
    [related] = found["relatedInformation"]
    assert (related["location"]["uri"], span(related["location"])[0][0]) == (URI, 0)
    assert "\n" not in found["message"]


def test_notes_join_the_message_for_other_clients():
    with Client({}) as client:
        [found] = client.open(LACKING)
        assert "relatedInformation" not in found
        assert found["message"].endswith("(line 1)")


def test_every_version_is_pushed_once_and_a_close_clears(client):
    uri = "untitled:once.mlir"
    client.open(MISSPELT, uri)
    client.edit((0, 0), (0, 0), "", uri)
    client.close(uri)
    client.close(uri)
    assert versions_pushed(client, uri) == [1, 2, None]
    assert client.seen(PUSH)[-1] == {"uri": uri, "diagnostics": []}


def test_a_burst_of_changes_is_analysed_once(client):
    uri = "untitled:burst.mlir"
    client.send(client.opening("// hold\n" + MISSPELT, uri))
    client.send(*(client.change((1, 0), (1, 0), " ", uri) for _ in range(50)))
    assert len(client.edit((0, 0), (1, 0), "", uri)) == 1
    assert versions_pushed(client, uri) == [52]


def test_closing_drops_unfinished_work(client):
    uri = "untitled:dropped.mlir"
    client.send(client.opening("// hold", uri))
    client.close(uri)
    assert versions_pushed(client, uri) == [None]


def test_a_waiting_request_can_be_cancelled(client):
    waiting = client.asking("test/text", client.document())
    client.send(client.opening("// hold"), waiting, client.change((0, 0), (1, 0), ""))
    client.notify("$/cancelRequest", {"id": waiting["id"]})
    with pytest.raises(ResponseError) as caught:
        client.result(waiting["id"])
    assert caught.value.code == -32800
    assert client.diagnostics() == []


def test_a_long_open_shows_progress_and_holds_up_only_its_own_document(start_rigged):
    with start_rigged({**CAPABILITIES, "window": {"workDoneProgress": True}}) as client:
        waiting = client.asking("test/text", client.document())
        client.send(client.opening("// hold"), waiting, client.change((0, 7), (0, 7), "\n// later"))
        token = client.wait("window/workDoneProgress/create")["token"]
        assert client.wait("$/progress")["value"]["kind"] == "begin"
        assert len(client.open(MISSPELT, OTHER)) == 1
        client.request("test/release", client.document(OTHER))
        assert client.result(waiting["id"]) == "// hold"
        assert client.wait("$/progress", lambda params: params["value"]["kind"] == "end")["token"] == token
        assert versions_pushed(client, URI) == [2]


def test_a_crash_of_the_analysis_is_shown_and_passes_with_the_text(client):
    assert [found["code"] for found in client.open("// crash\n" + MISSPELT)] == ["internal-error"]
    assert "ZeroDivisionError: rigged" in client.log
    assert [found["code"] for found in client.edit((0, 0), (1, 0), "")] == ["unknown-storage-class"]


def test_a_crash_that_only_edits_cause_is_mended_by_starting_afresh(client):
    client.open("// crash after an edit\n" + MISSPELT)
    assert [found["code"] for found in client.edit((1, 0), (1, 0), " ")] == ["unknown-storage-class"]


def test_a_client_that_pulls_gets_no_pushes(start_rigged):
    capabilities = {"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": True}}}
    with start_rigged(capabilities) as client:
        assert client.capabilities["diagnosticProvider"]["interFileDependencies"] is False
        early, cancelled = (client.asking("textDocument/diagnostic", client.document()) for _ in range(2))
        client.send(client.opening("// hold\n" + MISSPELT), early, cancelled)
        client.request("test/text", client.document(OTHER))
        client.notify("$/cancelRequest", {"id": cancelled["id"]})
        with pytest.raises(ResponseError, match="cancelled"):
            client.result(cancelled["id"])
        client.send(client.change((0, 0), (1, 0), ""))
        [found] = client.result(early["id"])["items"]
        assert underlined(MISSPELT, found) == "Privat"

        settings = {"spv-lsp": {"severity": {"unknown-storage-class": "hint"}}}
        client.notify("workspace/didChangeConfiguration", {"settings": settings})
        client.wait("workspace/diagnostic/refresh")
        assert client.request("textDocument/diagnostic", client.document())["items"][0]["severity"] == 4

        client.close()
        assert client.request("textDocument/diagnostic", client.document()) == {"kind": "full", "items": []}
        assert versions_pushed(client, URI) == []


def test_a_client_that_pulls_but_cannot_refresh_gets_pushes():
    with Client({"textDocument": {"diagnostic": {}}}) as client:
        assert "diagnosticProvider" not in client.capabilities
        assert len(client.open(MISSPELT)) == 1
