"""Settings reach a running server from the editor, from spv-lsp.toml and from flags."""

import os

import pytest
from lsp_client import Client, underlined

MISSPELT = "spirv.module Logical GLSL450 {\n  spirv.GlobalVariable @v : !spirv.ptr<f32, Privat>\n}\n"
CODE = "unknown-storage-class"
PUSH = "textDocument/publishDiagnostics"


def about(client, file):
    """The next diagnostics that are pushed for a file that is not open."""
    return client.wait(PUSH, lambda push: push["uri"] == file.as_uri())["diagnostics"]


def severities(diagnostics):
    return [found["severity"] for found in diagnostics]


def test_editor_settings_apply_without_a_restart():
    with Client(options={"severity": {CODE: "warning"}, "python": "python3", "trace": {"server": "off"}}) as client:
        assert severities(client.open(MISSPELT)) == [2]
        for settings, expected in [
            ({"spv-lsp": {"severity": {CODE: "off"}}}, []),
            ({"severity": {CODE: "hint"}}, [4]),
            ({"spv-lsp": {"severity": None, "target": ""}}, [1]),
            ({"spv-lsp": {}}, [2]),
        ]:
            client.notify("workspace/didChangeConfiguration", {"settings": settings})
            assert severities(client.diagnostics()) == expected
        assert client.seen("window/showMessage") == []


def test_the_file_applies_without_a_restart_or_a_watcher(tmp_path):
    uri, file = (tmp_path / "a b" / "é.mlir").as_uri(), tmp_path / "spv-lsp.toml"
    with Client() as client:
        assert severities(client.open(MISSPELT, uri)) == [1]
        file.write_text(f'mlirVerson = 22\n[severity]\n{CODE} = "warning"\n')
        assert severities(client.edit((0, 0), (0, 0), " ", uri)) == [2]
        client.edit((0, 0), (0, 0), " ", uri)
        [bad] = about(client, file)
        assert bad["message"] == "unknown setting 'mlirVerson'; did you mean 'mlirVersion'?"
        assert (bad["code"], underlined(file.read_text(), bad)) == ("bad-setting", "mlirVerson")
        [problem] = client.request("spv-lsp/status", client.at(0, 0, uri))["problems"]
        assert problem["location"] == {"uri": file.as_uri(), "range": bad["range"]}
        file.unlink()
        assert severities(client.diagnostics(uri)) == [1]
        assert about(client, file) == []
        assert client.seen("window/showMessage") == []


def test_a_bad_file_is_shown_while_any_document_needs_it(tmp_path):
    file, uris = tmp_path / "spv-lsp.toml", [(tmp_path / name).as_uri() for name in ("a.mlir", "b.mlir")]
    file.write_text("target = oops\n")
    with Client() as client:
        client.send(*(client.opening("", uri) for uri in uris))
        assert severities(about(client, file)) == [1]
        client.close(uris[0])
        assert len(client.request("spv-lsp/status", client.at(0, 0, uris[1]))["problems"]) == 1
        assert [push["uri"] for push in client.seen(PUSH)].count(file.as_uri()) == 1
        client.close(uris[1])
        assert about(client, file) == []


def test_a_bad_editor_setting_is_a_message_unless_the_plugin_shows_it():
    with Client(options={"mlirVersion": 3}) as client:
        client.open("")
        client.edit((0, 0), (0, 0), " ")
        [shown] = client.seen("window/showMessage")
        assert shown["message"].startswith("spv-lsp: editor settings: mlirVersion: 3 is not")
    notification = "spv-lsp/settingProblems"
    with Client({"experimental": {"notifications": [notification]}}, options={"mlirVersion": 3}) as client:
        assert [problem["key"] for problem in client.wait(notification)["problems"]] == [["mlirVersion"]]
        client.notify("workspace/didChangeConfiguration", {"settings": {"mlirVersion": 22}})
        assert client.wait(notification) == {"problems": []}
        assert client.seen("window/showMessage") == []


@pytest.mark.parametrize("is_asked", [False, True])
def test_a_removed_setting_is_not_kept_alive_by_its_copy_in_the_initialization_options(is_asked):
    settings = {"severity": {CODE: "hint"}}
    with Client({"workspace": {"configuration": is_asked}}, options=settings) as client:
        client.answers["workspace/configuration"] = lambda _: [settings]
        client.notify("workspace/didChangeConfiguration", {"settings": {"spv-lsp": settings}})
        assert severities(client.open(MISSPELT)) == [4]
        client.request("spv-lsp/status", client.at(0, 0))  # by now, every question has been answered
        settings = None
        client.notify("workspace/didChangeConfiguration", {"settings": None if is_asked else []})
        assert severities(client.diagnostics()) == [1]


def test_other_spellings_of_a_file_uri_find_the_project_file(tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    (folder / "spv-lsp.toml").write_text(f'[severity]\n{CODE} = "hint"\n')
    with Client() as client:
        for host in ("", "localhost", "LOCALHOST"):
            assert severities(client.open(MISSPELT, f"file://{host}{tmp_path}/caf%E9/k.mlir")) == [4]


def test_each_folder_is_asked_and_flags_and_the_file_win(start_rigged, tmp_path):
    one, two = tmp_path / "one", tmp_path / "two"
    two.mkdir()
    (two / "spv-lsp.toml").write_text("mlirVersion = 19\n")
    dynamic = {"dynamicRegistration": True}
    capabilities = {"workspace": {"configuration": True, "didChangeWatchedFiles": dynamic}}
    by_scope = {None: {"mlirVersion": 20}, one.as_uri(): {"mlirVersion": "21"}, two.as_uri(): {"mlirVersion": 21}}
    folders = [{"uri": folder.as_uri(), "name": folder.name} for folder in (one, two)]
    uris = [(folder / "k.mlir").as_uri() for folder in (one, two, tmp_path)]
    flags = ["--severity", f"{CODE}=off"]
    with start_rigged(capabilities, {"severity": {CODE: "hint"}}, flags=flags, workspaceFolders=folders) as client:

        def releases():
            client.wait("workspace/configuration")
            return [client.request("test/options", client.document(uri))["release"] for uri in uris]

        client.answers["workspace/configuration"] = lambda params: [
            by_scope[i.get("scopeUri")] for i in params["items"]
        ]
        [watch] = client.wait("client/registerCapability")["registrations"]
        assert watch["registerOptions"] == {"watchers": [{"globPattern": "**/spv-lsp.toml"}]}
        client.send(*(client.opening("", uri) for uri in uris))
        assert releases() == [21, 19, 20]
        assert client.request("test/options", client.document(uris[0]))["severities"] == {CODE: None}

        client.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": [], "removed": folders[:1]}})
        assert releases() == [20, 19, 20]
        assert client.request("test/workspace") == {"documents": sorted(uris), "folders": [str(two)]}

        by_scope[None] = {"mlirVersion": "auto"}
        client.notify("workspace/didChangeConfiguration", {"settings": None})
        assert releases() == [None, 19, None]
