"""Navigation, rename, annotations and formatting, as an editor sees them."""

import pytest
from lsp_client import CAPABILITIES, URI, Client, lsp_range, span, underlined
from lsp_connection import ResponseError

from spv_lsp.server.features.annotations import MOST_LINES

TEXT = """\
func.func @f(%a: i32) {
  "test.op"() {a = "😀"} : () -> () %same = spirv.IEqual %a,%a : i32
  return
}
"""
USE = (1, 58)
TOKENS = {"requests": {"range": True}, "serverCancelSupport": True}
BY_RANGE = {"textDocument": {**CAPABILITIES["textDocument"], "semanticTokens": TOKENS}}


@pytest.fixture(scope="module")
def server():
    with Client(BY_RANGE) as client:
        yield client


@pytest.fixture
def client(server):
    server.open(TEXT)
    return server


def ask(client, method, **params):
    return client.request(f"textDocument/{method}", client.at(*USE, **params))


def test_definition_references_and_highlights(client):
    assert [span(each) for each in ask(client, "definition")] == [((0, 13), (0, 15))]
    uses = ask(client, "references", context={"includeDeclaration": False})
    assert [underlined(TEXT, each) for each in uses] == ["%a", "%a"]
    assert len(ask(client, "references", context={"includeDeclaration": True})) == 3
    assert [each["kind"] for each in ask(client, "documentHighlight")] == [3, 2, 2]


def test_rename(client):
    assert client.capabilities["renameProvider"] == {"prepareProvider": True}
    assert ask(client, "prepareRename")["placeholder"] == "%a"
    with pytest.raises(ResponseError, match="%same is already defined in this scope, on line 2"):
        ask(client, "rename", newName="same")
    assert client.apply(ask(client, "rename", newName="count")) == []
    assert client.texts[URI] == TEXT.replace("%a", "%count")


def test_a_refusal_makes_no_link_of_a_name(client):
    client.open('module @a {}\nmodule @"[b](c)" {}')
    with pytest.raises(ResponseError) as refusal:
        client.request("textDocument/rename", client.at(0, 8, newName='"[b](c)"'))
    assert refusal.value.message.startswith('@"[b] (c)" is already defined')


def test_formatting(client):
    options = {"tabSize": 8, "insertSpaces": False}
    assert ask(client, "rangeFormatting", options=options, range=lsp_range((0, 0), (1, 0))) == []
    client.apply(ask(client, "formatting", options=options))
    assert client.texts[URI] == TEXT.replace("%a,%a", "%a, %a")
    client.open(TEXT[:-2])
    assert ask(client, "formatting", options=options) == []


def test_outline_folding_and_selection(client):
    [function] = ask(client, "documentSymbol")
    assert (function["name"], function["kind"], span(function)) == ("@f", 12, ((0, 0), (3, 1)))
    assert ask(client, "foldingRange") == [{"startLine": 0, "endLine": 2}]
    [inner] = ask(client, "selectionRange", positions=[client.at(*USE)["position"]])
    assert [underlined(TEXT, each) for each in (inner, inner["parent"])] == ["%a", "%same = spirv.IEqual %a,%a : i32"]


def decoded(client, result):
    kinds = client.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"]
    line = column = 0
    for index in range(0, len(result["data"]), 5):
        down, right, length, kind, _ = result["data"][index : index + 5]
        line, column = line + down, right + (0 if down else column)
        yield underlined(client.texts[URI], {"range": lsp_range((line, column), (line, column + length))}), kinds[kind]


def test_annotations_count_utf16_units(client):
    everything = list(decoded(client, ask(client, "semanticTokens/full")))
    second = list(decoded(client, ask(client, "semanticTokens/range", range=lsp_range((1, 0), (2, 0)))))
    assert second[2:5] == [('"😀"', "string"), ("%same", "variable"), ("spirv.IEqual", "function")]
    assert everything[3:] == [("i32", "type"), *second, ("return", "function")]
    hints = ask(client, "inlayHint", range=lsp_range((0, 0), (9, 0)))
    assert hints == [{"position": {"line": 1, "character": 41}, "label": ": i1", "kind": 1}]


HUGE = "".join(f"%{n} = spirv.Constant true\n" for n in range(2 * MOST_LINES))


def test_a_huge_file_gets_its_tokens_by_range(client):
    client.open(HUGE)
    with pytest.raises(ResponseError, match="by range"):
        ask(client, "semanticTokens/full")
    tokens = ask(client, "semanticTokens/range", range=lsp_range((5000, 0), (5001, 0)))
    assert [word for word, _ in decoded(client, tokens)] == ["%5000", "spirv.Constant", "true"]


def test_a_huge_request_is_answered_around_the_last_small_one():
    with Client({}) as client:
        client.open(HUGE)
        ask(client, "semanticTokens/range", range=lsp_range((3980, 0), (4020, 0)))
        hints = ask(client, "inlayHint", range=lsp_range((0, 0), (2 * MOST_LINES, 0)))
        assert (hints[0]["position"]["line"], hints[-1]["position"]["line"]) == (2500, 5500)
        assert ask(client, "semanticTokens/full")["data"][0] == 2500


def test_other_files(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "blur.comp").write_text("void main() {}\n")
    closed, opened = tmp_path / "closed.mlir", tmp_path / "sub" / "open.mlir"
    closed.write_text("\nfunc.func private @blur()")
    opened.write_text("func.func private @blur_stale()")
    with Client({}, rootUri=tmp_path.as_uri()) as client:
        uri = opened.as_uri()
        client.open('module @m {\n  func.func private @blur_x() loc(fused["blur.comp":1:6, "gone.comp":1:1])\n}', uri)
        found = client.request("workspace/symbol", {"query": "blur"})
        assert [(each["name"], each["location"]["uri"], span(each["location"])[0]) for each in found] == [
            ("@blur", closed.as_uri(), (1, 18)),
            ("@blur_x", uri, (1, 20)),
        ]
        [source] = client.request("textDocument/definition", client.at(1, 4, uri))
        assert (source["uri"], span(source)[0]) == ((tmp_path / "blur.comp").as_uri(), (0, 5))
        flat = client.request("textDocument/documentSymbol", client.document(uri))
        assert [(each["name"], each["containerName"]) for each in flat] == [("@m", ""), ("@blur_x", "@m")]


def test_the_places_in_a_log_are_links(server, tmp_path):
    (tmp_path / "k.mlir").touch()
    uri = (tmp_path / "build" / "log.mlir").as_uri()
    server.open("module {\n}\nk.mlir:2:3: error: no\ngone.mlir:1:1: note: called from\n", uri)
    [link] = server.request("textDocument/documentLink", server.document(uri))
    assert (span(link), link["target"]) == (((2, 0), (2, 10)), (tmp_path / "k.mlir").as_uri() + "#L2,3")
