"""Every request gets an answer, and the server's text stays the client's."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lsp_client import URI, lsp_range
from lsp_connection import ResponseError, framed


@pytest.fixture(scope="module")
def client(start_rigged):
    with start_rigged() as client:
        yield client


def error_of(client, method, params):
    with pytest.raises(ResponseError) as caught:
        client.request(method, params)
    return caught.value


@pytest.mark.parametrize(
    "params",
    [
        None,
        [],
        "text",
        {},
        {"textDocument": 3, "position": {"line": 0, "character": 0}},
        {"textDocument": {"uri": 3}, "position": {"line": 0, "character": 0}},
        {"textDocument": {"uri": URI}},
        {"textDocument": {"uri": URI}, "position": {"line": "one", "character": None}},
    ],
)
def test_malformed_params(client, params):
    assert error_of(client, "textDocument/declaration", params).code == -32602


@pytest.mark.parametrize(
    ("body", "request_id", "code"),
    [
        (b"{not json", None, -32700),
        (b'"\xff\xfe\xfd"', None, -32700),
        (b"[" * 100_000, None, -32700),
        (b"[1, 2]", None, -32600),
        (b'{"id": {}, "method": "shutdown"}', None, -32600),
        (b'{"id": "a"}', "a", -32600),
        (b'{"id": "b", "method": 5}', "b", -32600),
        (b'{"id": 0, "method": "no/such"}', 0, -32601),
        (b'{"id": "c", "method": "textDocument/diagnostic"}', "c", -32602),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_malformed_messages(client, body, request_id, code):
    client.write(framed(body))
    with pytest.raises(ResponseError) as caught:
        client.result(request_id)
    assert caught.value.code == code


def test_unknown_enum_values_are_ignored(client):
    client.open("spirv.IAd")
    assert client.request("textDocument/completion", client.at(0, 9, context={"triggerKind": 99}))["items"]
    where = lsp_range((0, 0), (0, 9))
    diagnostic = {"range": where, "message": "", "severity": 9, "tags": [7]}
    context = {"diagnostics": [diagnostic], "triggerKind": 9, "only": ["quickfix", "newer"]}
    assert client.request("textDocument/codeAction", client.document(range=where, context=context))


def test_other_spellings_of_headers(client):
    body = json.dumps({"id": "h", "method": "workspace/executeCommand", "params": {"command": "test.add"}}).encode()
    client.write(b"content-type: application/vscode-jsonrpc\r\ncontent-length:%d\r\n\r\n%b" % (len(body), body))
    assert client.result("h") == 0


def test_malformed_notifications_change_nothing(client):
    client.open("// kept")
    good = {"range": lsp_range((0, 0), (0, 2)), "text": ""}
    for changes in (None, [3], [good, {"text": None}], [{"range": {"start": 1}, "text": ""}]):
        client.notify("textDocument/didChange", client.document(contentChanges=changes))
    for method in ("textDocument/didOpen", "textDocument/didClose", "$/cancelRequest", "$/unknown"):
        client.notify(method)
    client.notify("textDocument/didOpen", client.document())
    client.send({"id": "never asked", "result": 1})
    assert client.request("test/text", client.document()) == "// kept"


@pytest.mark.parametrize(
    ("given_", "expected"),
    [((0, 5), [0, 4]), ((0, 99), [0, 5]), ((99, 0), [1, 2]), ((-1, -1), [0, 0]), ((2**53, 2**53), [1, 2])],
)
def test_positions_count_utf16_and_move_into_range(client, given_, expected):
    client.open("// \U0001f600x\n//")
    assert client.request("textDocument/declaration", client.at(*given_)) == expected


def test_a_document_that_is_not_open_is_not_read_from_disk(client, tmp_path):
    file = tmp_path / "closed.mlir"
    file.write_text("// on disk")
    client.notify("textDocument/didChange", client.document(file.as_uri(), contentChanges=[{"text": "x"}]))
    assert client.request("test/text", client.document(file.as_uri())) is None


@pytest.mark.parametrize("how", ["crash", "unserializable"])
def test_a_crash_in_a_handler_is_logged_and_contained(client, how):
    assert error_of(client, "test/misbehave", {"how": how}).code == -32603
    assert "Traceback" in client.log
    assert "noise on stdout" in client.log
    assert client.request("test/misbehave", {"how": "typed"}) == {"line": 1, "character": 2}


def test_a_refusal_carries_its_reason(client):
    error = error_of(client, "test/misbehave", {"how": "refuse"})
    assert (error.code, error.message) == (-32803, "not today")


def test_commands(client):
    assert client.request("workspace/executeCommand", {"command": "test.add", "arguments": [1, 2]}) == 3
    assert "test.none" in error_of(client, "workspace/executeCommand", {"command": "test.none"}).message


def test_workspace_edits_come_back_in_utf16(client):
    client.open("// \U0001f600 old")
    where = lsp_range((0, 6), (0, 9))
    edit = client.request("test/replace", client.document(range=where, options={"tabSize": 2, "insertSpaces": True}))
    assert edit == {"changes": {URI: [{"range": where, "newText": "new"}]}}


def test_a_change_without_a_range_replaces_all(client):
    client.open("// one\n// two\n")
    changes = [{"text": "// three"}, {"range": lsp_range((0, 8), (0, 8)), "text": "!"}]
    client.notify("textDocument/didChange", client.document(contentChanges=changes))
    assert client.request("test/text", client.document()) == "// three!"


PIECES = ["\n", "\r", "\r\n", "\f", "\v", "\x85", "\u2028", "\t", "\U0001f600", "é", "\ufeff", "a", " ", "{", "}", '"']
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
positions = st.tuples(st.integers(0, 5), st.integers(0, 8))


@settings(max_examples=200, deadline=None, derandomize=True)
@given(texts, st.lists(st.tuples(positions, positions, texts), max_size=6))
@example("a\rb\nc", [((1, 0), (1, 1), ""), ((1, 0), (1, 0), "x")])
def test_the_servers_text_equals_the_clients(client, text, edits):
    client.open(text)
    client.send(*(client.change(*sorted([one, other]), new) for one, other, new in edits))
    assert client.request("test/text", client.document()) == client.texts[URI]
