import pytest
from lsp_client import URI, Client, lsp_range
from lsp_connection import ResponseError

TEXT = """\
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.GlobalVariable @a : !spirv.ptr<f64, Private>
  spirv.GlobalVariable @b : !spirv.ptr<i64, Private>
}
"""


@pytest.fixture(scope="module")
def client():
    with Client() as started:
        yield started


def actions(client, where, only=None, diagnostics=()):
    context = {"diagnostics": list(diagnostics), **({"only": only} if only else {})}
    return client.request("textDocument/codeAction", client.document(range=where, context=context))


def test_quick_fixes_come_in_order_and_mend(client):
    first, _ = client.open(TEXT)
    found = actions(client, first["range"], ["quickfix"], [first])
    assert [(action["title"], action.get("isPreferred")) for action in found] == [
        ("Add Float64 to 'requires'", True),
        ("Add everything that 'requires' lacks", None),
        ("Ignore missing-capability here", None),
    ]
    assert client.apply(found[1]["edit"]) == []


def test_did_you_mean_is_a_quick_fix(client):
    (typo,) = client.open(TEXT.replace("[Shader]", "[Shadr]"))
    client.apply(actions(client, typo["range"])[0]["edit"])
    assert client.texts[URI] == TEXT


def test_fix_all_works_from_anywhere(client):
    client.open(TEXT)
    assert actions(client, lsp_range((3, 0), (3, 0)), ["quickfix"]) == []
    (action,) = actions(client, lsp_range((3, 0), (3, 0)), ["source.fixAll"])
    assert client.apply(action["edit"]) == []


def test_a_fix_keeps_the_comments_in_what_it_replaces(client):
    text = """spirv.func @f(%p: !spirv.ptr<!spirv.array<2 x f32>, Private>, %i: i32) "None" {
  %e = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.array<2 x f32>, Private>, i32 -> !spirv.ptr<f32, // one lane
    Function>
  spirv.Return
}"""
    (wrong,) = client.open(text)
    assert client.apply(actions(client, wrong["range"], ["quickfix"])[0]["edit"]) == []
    assert "-> // one lane\n    !spirv.ptr<f32, Private>\n" in client.texts[URI]


def test_the_lens_and_the_action_write_the_minimal_triple(client):
    client.open(TEXT)
    (lens,) = client.request("textDocument/codeLens", client.document())
    assert lens["command"]["title"] == "Needs SPIR-V 1.0, Shader, Float64, Int64, Linkage (write as requires)"
    (action,) = actions(client, lens["range"], ["refactor"])
    client.answers["workspace/applyEdit"] = lambda _: {"applied": True}
    client.request("workspace/executeCommand", {key: lens["command"][key] for key in ("command", "arguments")})
    assert client.wait("workspace/applyEdit")["edit"] == action["edit"]
    assert client.apply(action["edit"]) == []
    (lens,) = client.request("textDocument/codeLens", client.document())
    assert lens["command"]["title"].endswith("(as written)")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([], "takes a document's URI"),
        ([URI, "here"], "a position needs"),
        (["untitled:other", {"line": 0, "character": 0}], "not open"),
        ([URI, {"line": 4, "character": 0}], "no spirv.module"),
    ],
)
def test_the_command_says_why_it_declines(client, arguments, reason):
    client.open(TEXT)
    with pytest.raises(ResponseError, match=reason):
        client.request("workspace/executeCommand", {"command": "spv-lsp.writeRequires", "arguments": arguments})


def test_status_and_report(client):
    client.open(TEXT + TEXT)
    status = client.request("spv-lsp/status", client.at(1, 0))
    assert (status["release"], status["pinned"], status["target"]["label"]) == (22, False, "SPIR-V 1.0 Shader")
    assert status["target"]["range"] == lsp_range((0, 49), (0, 67))
    assert client.request("spv-lsp/status", client.at(8, 0))["target"] is None
    assert [one["line"] for one in client.request("spv-lsp/requirements", client.document())["modules"]] == [1, 5]
    report = client.request("spv-lsp/requirements", client.at(5, 3))
    assert [one["line"] for one in report["modules"]] == [5]
    assert "line 6: f64" in report["text"]
