"""The built VSIX in real VS Code: code-server on the loopback address, driven through Chromium.

With SPV_LSP_UPDATE_SCREENSHOT=1, the test of the hover rewrites docs/images/vscode.png.
"""

import json
import os
import re
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager, suppress

import pytest
from tools import program

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

UPDATE_SCREENSHOT = os.environ.get("SPV_LSP_UPDATE_SCREENSHOT") == "1"
PATIENCE = 60  # seconds
QUIET_WORKBENCH = {
    "chat.disableAIFeatures": True,
    "editor.fontSize": 12,
    "editor.lineHeight": 18,
    "editor.scrollBeyondLastLine": False,
    "editor.minimap.enabled": False,
    "editor.stickyScroll.enabled": False,
    "breadcrumbs.enabled": False,
    "extensions.autoCheckUpdates": False,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "git.enabled": False,
    "security.workspace.trust.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "window.autoDetectColorScheme": False,
    "workbench.colorTheme": "Dark Modern",
    "workbench.editor.useModal": "off",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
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


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


@pytest.fixture(scope="module")
def vsix(checkout):
    """What `npm run package` builds, built again if a source has changed since."""
    extension = checkout / "editors/vscode"
    path = extension / "spv-lsp.vsix"
    folders = [checkout / "spv_lsp", checkout / "grammar", *(extension / n for n in ("src", "syntaxes", "scripts"))]
    sources = [*extension.glob("*.json"), extension / "launch.py", *(p for f in folders for p in f.rglob("*.*"))]
    if not path.exists() or path.stat().st_mtime < max(p.stat().st_mtime for p in sources if p.suffix != ".pyc"):
        if not (extension / "node_modules").exists():
            pytest.skip("the extension's build tools are missing: run `npm ci` in editors/vscode")
        environment = {**os.environ, "PYTHON": sys.executable}
        subprocess.run([program("npm"), "run", "package"], cwd=extension, env=environment, check=True, timeout=600)
    return path


class CodeServer:
    """A code-server with a home of its own."""

    def __init__(self, home, search_path):
        self.home = home
        self.url = None
        self._environment = {"PATH": search_path, "HOME": str(home), "EXTENSIONS_GALLERY": "{}"}
        folders = ["--user-data-dir", home / "data", "--extensions-dir", home / "extensions"]
        self._command = [program("code-server"), *folders]

    def run(self, *arguments):
        subprocess.run([*self._command, *arguments], env=self._environment, check=True, timeout=300)

    @contextmanager
    def serving(self):
        command = [*self._command, "--bind-addr", "127.0.0.1:0", "--auth", "none"]
        command += ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]
        log = self.home / "code-server.log"
        with log.open("w") as output:
            process = subprocess.Popen(command, env=self._environment, stdout=output, stderr=output, process_group=0)
        try:
            self.url = wait_for(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()))[0]
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def configure(self, settings):
        # A remote window takes paths of programs from the Machine file only, and the workbench's from the User file.
        for scope in ("User", "Machine"):
            (self.home / "data" / scope).mkdir(parents=True, exist_ok=True)
            (self.home / "data" / scope / "settings.json").write_text(json.dumps(QUIET_WORKBENCH | settings))


@pytest.fixture(scope="module")
def browser():
    program("code-server")
    with playwright.sync_playwright() as driver:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        flags = [only_loopback, "--no-proxy-server", "--disable-quic", "--disable-gpu"]
        yield driver.chromium.launch(executable_path=program("chromium"), args=flags)


@pytest.fixture(scope="module")
def code_server(browser, vsix, search_path, tmp_path_factory):
    server = CodeServer(tmp_path_factory.mktemp("code"), search_path)
    server.run("--install-extension", vsix)
    with server.serving():
        yield server


class Window:
    """One VS Code window, used by keyboard."""

    def __init__(self, page, file):
        self.page = page
        self.file = file
        self.errors = page.locator(".editor-instance .squiggly-error")
        self.status = page.locator('[id="spv-lsp.spv-lsp.target"]')
        self.editor = page.locator(".editor-instance .view-lines")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def pick(self, text, row):
        self.press("F1")
        self.page.locator(".quick-input-box input").fill(text)
        expect(self.page.locator(".quick-input-list .monaco-list-row.focused")).to_contain_text(row)
        self.press("Enter")
        expect(self.page.locator(".quick-input-widget")).to_be_hidden()

    def command(self, title):
        self.pick(f">{title}", title)

    def go_to(self, text):
        before = self.file.read_text().partition(text)[0].split("\n")
        self.pick(f":{len(before)}:{len(before[-1]) + 1}", f"line {len(before)}")

    def set_workspace_settings(self, settings):
        """In the editor, because VS Code's file watcher does not always report a change on disk."""
        tab = self.page.locator(".tab", has_text="settings.json")
        self.command("Preferences: Open Workspace Settings (JSON)")
        expect(self.page.locator('.monaco-editor.focused[data-uri$="settings.json"]')).to_be_visible()
        self.press("Control+a", "Delete")
        self.page.keyboard.insert_text(json.dumps(settings))
        expect(tab).to_have_class(re.compile("dirty"))
        self.press("Control+s")
        expect(tab).not_to_have_class(re.compile("dirty"))
        tab.click(button="middle")
        expect(tab).to_have_count(0)

    def colour_of(self, token):
        span = self.editor.locator("span > span", has_text=token).last
        return span.evaluate("span => getComputedStyle(span).color")


@pytest.fixture
def open_window(browser, code_server, project, tmp_path):
    """Open the example in a new window, with the given user settings."""
    scale = 2 if UPDATE_SCREENSHOT else 1
    context = browser.new_context(viewport={"width": 900, "height": 690}, device_scale_factor=scale)
    context.set_default_timeout(PATIENCE * 1000)
    expect.set_options(timeout=PATIENCE * 1000)
    page = context.new_page()

    def open_(settings):
        code_server.configure(settings)
        file = project / "blur.mlir"
        page.goto(f"{code_server.url}/?folder={project}")
        page.get_by_role("treeitem", name=file.name).dblclick()
        page.mouse.move(0, 0)  # so that it brings up no tooltip
        window = Window(page, file)
        expect(window.editor).to_contain_text("spirv.module")
        return window

    yield open_
    page.screenshot(path=tmp_path / "last.png")  # for whoever looks into a failure
    context.close()


def test_squiggle_hover_quick_fix_completion_and_code_lens(open_window, code_server, checkout, project):
    (project / "json.py").write_text("raise SystemExit('a file of the workspace was imported')")
    window = open_window({"workbench.activityBar.location": "hidden"})
    page = window.page
    expect(window.errors).to_have_count(1)
    assert list(code_server.home.glob("extensions/*/dist/server/spv_lsp/__pycache__/*.pyc"))

    window.press("Control+b")
    window.go_to("GroupNonUniformShuffleDown")
    expect(window.status).to_contain_text(re.compile(r"1\.3.*MLIR 22"))
    expect(page.locator(".codelens-decoration")).to_contain_text("GroupNonUniformShuffleRelative")
    window.press("Control+k", "Control+i")
    hover = page.locator(".monaco-hover:visible")
    expect(hover).to_contain_text("missing-capability")
    expect(hover.locator(".markdown-hover").first).to_contain_text("GroupNonUniformShuffleRelative")
    if UPDATE_SCREENSHOT:
        page.screenshot(path=checkout / "docs/images/vscode.png")

    window.press("Escape", "Control+.")
    expect(page.locator(".action-widget .monaco-list-row.focused")).to_contain_text("GroupNonUniformShuffleRelative")
    window.press("Enter")
    expect(window.errors).to_have_count(0)
    window.press("Control+s")
    wait_for(lambda: "[Shader, GroupNonUniformShuffle, GroupNonUniformShuffleRelative]" in window.file.read_text())

    window.go_to("\nspirv.module")  # the empty line
    page.keyboard.insert_text("!shared = !spirv.ptr<f32, Workg>")
    expect(window.errors).to_have_count(1)
    window.press("ArrowLeft", "Control+Space")
    expect(page.locator(".suggest-widget .monaco-list-row.focused")).to_contain_text("Workgroup")
    window.press("Enter")
    expect(window.editor).to_contain_text("!shared = !spirv.ptr<f32, Workgroup>")

    page.locator(".codelens-decoration a", has_text="write as requires").click()
    expect(window.editor).to_contain_text("GLSL450 requires #spirv.vce<v1.3")


def test_settings_and_commands(open_window, project):
    triple = "#spirv.vce<v1.0, [Shader], []>"
    module = "spirv.module Logical GLSL450 {\n  spirv.GlobalVariable @x : !spirv.ptr<f64, Private>\n}\n"
    (project / "blur.mlir").write_text(module)
    settings = project / ".vscode/settings.json"
    settings.parent.mkdir()
    settings.write_text(json.dumps({"spv-lsp.python": "no-such-python"}))
    window = open_window({})
    page = window.page
    expect(page.locator(".notification-toast", has_text="Python 3.11")).to_contain_text("no-such-python was not found")
    # No server runs, so these colours come from the TextMate grammar.
    tokens = ["spirv.GlobalVariable", "@x", "!spirv.ptr", "Private", "<"]
    wait_for(lambda: len({window.colour_of(token) for token in tokens}) == len(tokens))

    chosen = {"spv-lsp.target": triple, "spv-lsp.mlirVersion": 21}
    window.set_workspace_settings(chosen)
    expect(window.status).to_contain_text("MLIR 21")
    expect(window.errors).to_have_count(1)
    window.set_workspace_settings({})
    expect(window.status).to_contain_text("No target · MLIR 22")
    expect(window.errors).to_have_count(0)
    (project / "spv-lsp.toml").write_text(f'target = "{triple}"\n')
    expect(window.errors).to_have_count(1)

    window.command("spv-lsp: Show the Module's Requirements")
    expect(window.editor.last).to_contain_text("Float64")

    window.command("spv-lsp: Show the Log")
    starts = page.locator(".part.panel .view-line", has_text=re.compile(r"^Starting\spython"))
    expect(starts).to_have_count(1)
    page.get_by_role("button", name="Clear Output").click()  # only the lines in view can be counted
    expect(starts).to_have_count(0)
    window.command("spv-lsp: Restart the Server")
    expect(starts).to_have_count(1)
    expect(window.errors).to_have_count(1)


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
    (project / ".vscode").mkdir()
    (project / ".vscode/settings.json").write_text(
        json.dumps({"spv-lsp.serverPath": str(named), "spv-lsp.python": str(named)})
    )

    window = open_window(
        {
            "security.workspace.trust.enabled": True,
            "spv-lsp.python": f"./{named.name}",
            "editor.semanticHighlighting.enabled": False,
        }
    )
    expect(window.page.locator(".statusbar")).to_contain_text("Restricted Mode")
    expect(window.errors).to_have_count(1)
    assert not (project / "ran").exists()
    # The other grammar is in use, and colours nothing: the keyword's colour is the one that we inject.
    wait_for(lambda: window.colour_of("spirv.module") == window.colour_of("%half") != window.colour_of("GLSL450"))

    window.command("Workspaces: Manage Workspace Trust")
    window.page.get_by_role("button", name="Trust", exact=True).first.click()
    expect(window.page.locator(".notification-toast")).to_contain_text("does not run")
    assert (project / "ran").exists()
