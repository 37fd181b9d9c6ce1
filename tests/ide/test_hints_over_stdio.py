"""Hover, completion and signature help through the real server."""

import pytest
from lsp_client import Client, span

TEXT = 'spirv.func @"😀"(%a: i32) "None" { %0 = spirv.IAdd %a, %a : i32\n  %1 = spirv.No\n  spirv.Return\n}'
RICH = {
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "completion": {
            "completionItem": {"snippetSupport": True, "insertReplaceSupport": True, "labelDetailsSupport": True},
            "completionList": {"itemDefaults": ["editRange"]},
        },
        "signatureHelp": {"signatureInformation": {"parameterInformation": {"labelOffsetSupport": True}}},
    }
}


def opened(capabilities):
    with Client(capabilities) as client:
        client.open(TEXT)
        yield client


@pytest.fixture(scope="module")
def rich():
    yield from opened(RICH)


@pytest.fixture(scope="module")
def plain():
    yield from opened({})


def ask(client, feature, line, column):
    return client.request(f"textDocument/{feature}", client.at(line, column))


def test_hover_in_the_format_of_the_client(rich, plain):
    marked, bare = ask(rich, "hover", 0, 45), ask(plain, "hover", 0, 45)
    assert span(marked) == span(bare) == ((0, 40), (0, 50))
    assert marked["contents"]["value"].startswith("```mlir\n%result = spirv.IAdd")
    assert bare["contents"]["value"].startswith("%result = spirv.IAdd")
    assert (marked["contents"]["kind"], bare["contents"]["kind"]) == ("markdown", "plaintext")
    assert ask(rich, "hover", 1, 0) is None


def test_completion_with_snippets(rich):
    answer = ask(rich, "completion", 1, 14)
    (item,) = (item for item in answer["items"] if item["label"] == "spirv.Not")
    assert (item["insertTextFormat"], item["textEditText"]) == (2, "spirv.Not ${1:%operand} : ${2:operand-type}")
    ranges = answer["itemDefaults"]["editRange"]
    assert (ranges["insert"]["end"]["character"], ranges["replace"]["end"]["character"]) == (14, 15)


def test_completion_without_snippets(plain):
    items = ask(plain, "completion", 1, 15)["items"]
    assert not any("insertTextFormat" in item or "$" in item["textEdit"]["newText"] for item in items)
    (value,) = ask(plain, "completion", 0, 52)["items"]
    assert (value["label"], value["detail"], span(value["textEdit"])) == ("%a", "i32", ((0, 51), (0, 53)))


def test_signature_help(rich, plain):
    with_offsets, with_text = (ask(client, "signatureHelp", 0, 55) for client in (rich, plain))
    assert with_offsets["activeParameter"] == with_text["activeParameter"] == 1
    assert with_offsets["signatures"][0]["parameters"][1]["label"] == [32, 41]
    assert with_text["signatures"][0]["parameters"][1]["label"] == "%operand2"
