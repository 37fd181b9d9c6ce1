"""Settings, trust and several folders in real VS Code. Each test has a window of its own."""

import json
import re
import zipfile
from contextlib import ExitStack

import pytest
from editors.workbench import expect, opened, wait_for

TRIPLE = "#spirv.vce<v1.0, [Shader], []>"
DOUBLE = "spirv.module Logical GLSL450 {\n  spirv.GlobalVariable @x : !spirv.ptr<f64, Private>\n}\n"
# What LLVM's extension claims: the language id, and the scope source.mlir.
OTHER_EXTENSION = {
    "name": "other-mlir",
    "publisher": "zzz",  # extensions load in the order of their names, and the last grammar of a language wins
    "version": "1.0.0",
    "engines": {"vscode": "^1.82.0"},
    "contributes": {
        "languages": [{"id": "mlir", "extensions": [".mlir"]}],
        "grammars": [{"language": "mlir", "scopeName": "source.mlir", "path": "grammar.json"}],
    },
}


@pytest.fixture
def open_window(browser, code_server, project, tmp_path):
    with ExitStack() as stack:

        def open_(*arguments, **keywords):
            window = stack.enter_context(opened(browser, code_server, project, *arguments, **keywords))
            stack.callback(window.page.screenshot, path=tmp_path / "last.png")  # for whoever looks into a failure
            return window

        yield open_


def write_settings(folder, settings):
    (folder / ".vscode").mkdir(parents=True)
    (folder / ".vscode/settings.json").write_text(json.dumps(settings, indent=2))
    return folder / ".vscode/settings.json"


def test_a_bad_setting_shows_for_as_long_as_it_is_bad(open_window, project, code_server):
    (project / "double.mlir").write_text(DOUBLE)
    settings = write_settings(project, {"spv-lsp.python": "no-such-python"})
    window = open_window()
    window.open(project / "double.mlir")
    page = window.page
    expect(window.status).to_contain_text("check spv-lsp.python")
    # No server runs, so these colours come from the TextMate grammar.
    tokens = ["spirv.GlobalVariable", "@x", "!spirv.ptr", "Private", "<"]
    wait_for(lambda: len({window.colour_of(token) for token in tokens}) == len(tokens))
    window.status.click()
    window.expect_focus_on("settings.json")
    window.file = settings
    window.expect_underlined('"spv-lsp.python"', "no-such-python was not found")

    window.rewrite(json.dumps({"spv-lsp.mlirVersion": 21, "spv-lsp.target": "vulkan9"}))
    expect(window.errors).to_have_count(0)
    window.expect_underlined('"spv-lsp.target"', "vulkan9")
    window.rewrite(json.dumps({"spv-lsp.mlirVersion": 21, "spv-lsp.target": TRIPLE}))
    expect(window.warnings).to_have_count(0)
    window.open(project / "double.mlir")
    expect(window.status).to_have_text(re.compile(r"MLIR 21\s*$"))
    expect(window.errors).to_have_count(1)
    window.set_workspace_settings({})
    expect(window.status).to_contain_text("No target · MLIR 22")
    expect(window.errors).to_have_count(0)

    window.file = project / "spv-lsp.toml"
    window.file.write_text(f'mlirVersion = 22\ntraget = "{TRIPLE}"\n')
    expect(window.status).to_contain_text("bad spv-lsp.toml")
    window.status.click()
    window.expect_focus_on("spv-lsp.toml")
    window.expect_underlined("traget", "did you mean 'target'?")
    window.rewrite("target = oops")
    window.expect_underlined("oops", "none of it applies")
    window.rewrite(f'target = "{TRIPLE}"')
    expect(window.errors.or_(window.warnings)).to_have_count(0)
    window.open(project / "double.mlir")
    expect(window.status).to_have_text(re.compile(r"MLIR 22\s*$"))
    expect(window.errors).to_have_count(1)
    expect(window.toasts).to_have_count(0)

    window.command("Preferences: Open User Settings (JSON)")
    window.expect_focus_on("User/settings.json")
    window.file = code_server.home / "data/User/settings.json"
    own = window.file.read_text()
    window.rewrite(own.replace("{", '{"spv-lsp.severity": {"no-such-code": "off"}, ', 1))
    window.command("Problems: Focus on Problems View")
    problems = page.locator(".markers-panel")
    expect(problems).to_contain_text(re.compile(r"settings\.json.*unknown diagnostic code.*Ln 1, Col 23"))
    window.press("Control+j")
    page.locator(".tab", has_text="settings.json").click()
    window.expect_focus_on("User/settings.json")
    window.rewrite(own)
    expect(page.locator('[id="status.problems"]')).to_have_attribute("aria-label", "Errors: 1")
    window.open(project / "double.mlir")

    window.command("spv-lsp: Show the Log")
    starts = page.locator(".part.panel .view-line", has_text=re.compile(r"^Starting\spython"))
    expect(starts).to_have_count(1)
    page.get_by_role("button", name="Clear Output").click()  # only the lines in view can be counted
    expect(starts).to_have_count(0)
    window.command("spv-lsp: Restart the Server")
    expect(starts).to_have_count(1)
    expect(window.errors).to_have_count(1)


def test_each_folder_of_a_workspace_has_its_own_settings(open_window, project):
    write_settings(project / "strict", {"spv-lsp.target": TRIPLE})
    bad = write_settings(project / "bad", {"spv-lsp.dialect": "no-such.jsonl"})
    (project / "plain").mkdir()
    workspace = project / "all.code-workspace"
    folders = [{"path": name} for name in ("plain", "strict", "bad")]
    workspace.write_text(json.dumps({"folders": folders, "settings": {"spv-lsp.mlirVersion": 21}}))
    window = open_window(workspace_file=workspace)

    window.edit(DOUBLE, project / "strict")
    expect(window.status).to_contain_text("SPIR-V 1.0 Shader · MLIR 21")
    expect(window.errors).to_have_count(1)
    window.edit(DOUBLE, project / "plain")
    expect(window.status).to_have_text(re.compile(r"No target · MLIR 21\s*$"))
    expect(window.errors).to_have_count(0)
    window.edit(DOUBLE, project / "bad")
    expect(window.status).to_contain_text("bad setting")
    window.status.click()
    window.expect_focus_on("bad/.vscode/settings.json")
    window.file = bad
    window.expect_underlined('"spv-lsp.dialect"', "bad/no-such.jsonl")


@pytest.fixture
def other_extension(code_server, tmp_path):
    with zipfile.ZipFile(tmp_path / "other.vsix", "w") as archive:
        archive.writestr("extension/package.json", json.dumps(OTHER_EXTENSION))
        archive.writestr("extension/grammar.json", json.dumps({"scopeName": "source.mlir", "patterns": []}))
    code_server.run("--install-extension", tmp_path / "other.vsix")
    yield
    code_server.run("--uninstall-extension", "zzz.other-mlir")


def test_an_untrusted_workspace_beside_another_mlir_extension(other_extension, open_window, project):
    named = project / "named-by-the-workspace"
    named.write_text(f'#!/bin/sh\ntouch "{project}/ran"\nexit 1\n')
    named.chmod(0o755)
    paths = {"serverPath": str(named), "python": str(named), "dialect": "no-such.jsonl", "devices": ["no-such.json"]}
    write_settings(project, {"spv-lsp.mlirVersion": 22, **{f"spv-lsp.{key}": path for key, path in paths.items()}})

    window = open_window(
        {
            "security.workspace.trust.enabled": True,
            "spv-lsp.python": f"./{named.name}",
            "editor.semanticHighlighting.enabled": False,
        }
    )
    expect(window.page.locator(".statusbar")).to_contain_text("Restricted Mode")
    window.open(project / "blur.mlir")
    expect(window.errors).to_have_count(1)
    # Had the server been given the missing files, the item would end in "bad setting".
    expect(window.status).to_have_text(re.compile(r"MLIR 22\s*$"))
    expect(window.status).to_have_attribute("aria-label", re.compile("pinned"))
    assert not (project / "ran").exists()
    # The other grammar is in use, and colours nothing: the keyword's colour is the one that we inject.
    wait_for(lambda: window.colour_of("spirv.module") == window.colour_of("%half") != window.colour_of("GLSL450"))

    window.command("Workspaces: Manage Workspace Trust")
    window.page.get_by_role("button", name="Trust", exact=True).first.click()
    wait_for((project / "ran").exists)
    window.open(project / "blur.mlir")
    expect(window.status).to_contain_text("check spv-lsp.serverPath")
