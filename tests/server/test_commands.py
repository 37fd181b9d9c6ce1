"""A command edits the text that the user meant, once, and only in ways that the client has declared."""

import pytest
from lsp_client import CAPABILITIES, URI, Client, lsp_range
from lsp_connection import ResponseError

APPLY = "workspace/applyEdit"
MODULE = "spirv.module @{} Logical GLSL450 {{\n  spirv.GlobalVariable @v : !spirv.ptr<{}, Private>\n}}\n"
TEXT = MODULE.format("a", "f64") + MODULE.format("b", "i64")
MISSPELT = MODULE.format("a", "f32").replace("Private", "Privat")
FORMAT = {"options": {"tabSize": 2, "insertSpaces": True}}


@pytest.fixture(scope="module")
def client():
    workspace = {"applyEdit": True, "workspaceEdit": {"documentChanges": True}}
    with Client({**CAPABILITIES, "workspace": workspace}) as client:
        client.answers[APPLY] = lambda _: {"applied": True}
        yield client


def lenses(client):
    return [lens["command"] for lens in client.request("textDocument/codeLens", client.document())]


def run(client, command):
    """Execute a command, and return the edits that the server asks for."""
    before = len(client.seen(APPLY))
    client.request("workspace/executeCommand", {key: command[key] for key in ("command", "arguments")})
    return [params["edit"] for params in client.seen(APPLY)[before:]]


def test_a_second_click_changes_nothing(client):
    client.open(TEXT)
    lens = lenses(client)[0]
    [edit] = run(client, lens)
    assert edit["documentChanges"][0]["textDocument"] == {"uri": URI, "version": client.versions[URI]}
    assert run(client, lens) == []  # before the server has heard of the edit
    client.apply(edit)
    assert run(client, lens) == []
    assert client.texts[URI].count("requires") == 1


def test_a_click_says_why_it_does_not_lower_the_version(client):
    text = MODULE.format("a", "f32").replace("@v", "@v {non_writable}")
    client.open(text.replace("GLSL450", "GLSL450 requires #spirv.vce<v1.4, [Shader, Linkage], []>"))
    assert run(client, lenses(client)[0]) == []
    assert "a lower version has stricter rules" in client.wait("window/showMessage")["message"]


def test_a_click_counts_again_if_the_editor_did_not_apply_the_first(client, monkeypatch):
    monkeypatch.setitem(client.answers, APPLY, lambda _: {"applied": False})
    client.open(TEXT)
    lens = lenses(client)[0]
    assert len(run(client, lens)) == len(run(client, lens)) == 1


@pytest.mark.parametrize(
    "changes",
    [
        [((1, 0), (1, 0), "\n\n\n")],
        [((0, 0), (0, 0), "// one\r// two\r\n// three\n// four\n")],
        [((3, 0), (3, 0), MODULE.format("new", "f16"))],
        [((0, 0), (3, 0), "")],
        [((2, 1), (3, 0), " "), ((0, 0), (0, 0), "\n" * 9)],
        [((3, 0), (4, 0), "\n\n  spirv.module @b Logical GLSL450 {\n")],
        [((0, 0), (6, 0), "\n\n\n" + TEXT)],
    ],
)
def test_a_stale_click_finds_its_module(client, changes):
    client.open(TEXT)
    lens = lenses(client)[1]
    client.send(*(client.change(*change) for change in changes))
    [edit] = run(client, lens)
    client.apply(edit)
    assert "@b Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Int64" in client.texts[URI]


def test_a_click_on_the_lens_of_a_removed_module_changes_no_other(client):
    client.open(TEXT)
    lens = lenses(client)[0]
    client.edit((0, 0), (3, 0), "")
    with pytest.raises(ResponseError, match="replaced or removed"):
        run(client, lens)


def fixes(client):
    where = lsp_range((1, 46), (1, 46))
    return client.request("textDocument/codeAction", client.document(range=where, context={"diagnostics": []}))


def test_without_code_action_literals_fixes_are_commands():
    with Client({"workspace": {"applyEdit": True}}) as client:
        assert client.capabilities["codeActionProvider"] is True
        client.open(MISSPELT)
        fix = fixes(client)[0]
        assert set(fix) == {"title", "command", "arguments"}
        [edit] = run(client, fix)
        assert client.apply(edit) == []
        with pytest.raises(ResponseError, match="the text has changed"):
            run(client, fix)


def test_a_client_that_takes_no_edits_is_offered_none():
    with Client({}) as client:
        assert client.capabilities["codeActionProvider"] is False
        client.open(MISSPELT)
        assert fixes(client) == []
        client.open(TEXT)
        assert lenses(client)[0] == {"title": "Needs SPIR-V 1.0, Shader, Float64, Linkage", "command": ""}
        with pytest.raises(ResponseError, match="takes no edits"):
            run(client, {"command": "spv-lsp.writeRequires", "arguments": [URI, {"line": 0, "character": 0}]})
        assert client.seen(APPLY) == []


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (TEXT + "}\n", "cannot format this file: line 7"),
        (TEXT.replace("@v : !spirv.ptr<i64", "@v   oops : !spirv.ptr<i64"), "the statement at line 5 has an error"),
    ],
)
def test_formatting_says_why_it_does_nothing(client, text, reason):
    client.open(text)
    assert client.request("textDocument/formatting", client.document(**FORMAT)) == []
    assert reason in client.wait("window/showMessage")["message"]
