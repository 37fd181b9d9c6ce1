"""Real VS Code for the tests: code-server on the loopback address, driven through Chromium.

Nothing here counts on time. Each step waits until the screen or a saved file shows its effect.
"""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import pytest
from tools import program

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

UPDATE_SCREENSHOT = os.environ.get("SPV_LSP_UPDATE_SCREENSHOT") == "1"
# Drawing each key's effect is slow, so only the last keys of a text come at a person's pace, unless told otherwise.
PACED_KEYS = int(os.environ.get("SPV_LSP_PACED_KEYS", "4"))
KEY_DELAY = 60  # milliseconds
PATIENCE = 90  # seconds
QUIET_WORKBENCH = {
    "chat.disableAIFeatures": True,
    "editor.cursorBlinking": "solid",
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
    "json.validate.enable": False,
    "security.workspace.trust.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "window.autoDetectColorScheme": False,
    "workbench.colorTheme": "Dark Modern",
    "workbench.editor.useModal": "off",
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}


def wait_for(condition, explain=lambda: "timed out"):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.1)
    return result


class CodeServer:
    """A code-server with a home of its own."""

    def __init__(self, home, search_path):
        self.home = home
        self.url = None
        self.settings = {}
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

    @contextmanager
    def language_server_paused(self):
        """As if it were slow: what is on the screen stays there, and what is sent to it waits."""
        servers = []
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                arguments = (folder / "cmdline").read_bytes().split(b"\0")
                if any(one.startswith(bytes(self.home)) and one.endswith(b"/launch.py") for one in arguments):
                    servers.append(int(folder.name))
        assert servers
        try:
            for process in servers:
                os.kill(process, signal.SIGSTOP)
            yield
        finally:
            for process in servers:
                os.kill(process, signal.SIGCONT)

    def configure(self, settings):
        self.settings = settings
        # A remote window takes paths of programs from the Machine file only, and the workbench's from the User file.
        for scope in ("User", "Machine"):
            (self.home / "data" / scope).mkdir(parents=True, exist_ok=True)
            (self.home / "data" / scope / "settings.json").write_text(json.dumps(QUIET_WORKBENCH | settings))


class Window:
    """One VS Code window on a folder, used by keyboard. `file` is the one that was opened last."""

    def __init__(self, page, folder):
        self.page = page
        self.folder = folder
        self.file = None
        self.errors = page.locator(".editor-instance .squiggly-error")
        self.warnings = page.locator(".editor-instance .squiggly-warning")
        self.status = page.locator('[id="spv-lsp.spv-lsp.target"]')
        self.editor = page.locator(".editor-instance .view-lines")
        self.lenses = page.locator(".codelens-decoration a", has_text="Needs")
        self.suggestion = page.locator(".suggest-widget.visible .monaco-list-row.focused")
        self.toasts = page.locator(".notification-toast")
        self._numbers = count()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text):
        for run in re.findall(r"(?<=\w)\w+|.", text[:-PACED_KEYS], re.DOTALL):
            if len(run) > 1:  # the rest of a word, where nothing happens but that the list narrows
                self.page.keyboard.insert_text(run)
            else:
                self.page.keyboard.type(run)
        self.page.keyboard.type(text[-PACED_KEYS:], delay=KEY_DELAY)

    def choose(self, text, row):
        """Narrow the quick pick that is open, and take its first row."""
        self.page.locator(".quick-input-box input").fill(text)
        expect(self.page.locator(".quick-input-list .monaco-list-row.focused")).to_contain_text(row)
        self.press("Enter")

    def pick(self, text, row):
        self.press("F1")
        self.choose(text, row)
        expect(self.page.locator(".quick-input-widget")).to_be_hidden()

    def command(self, title):
        self.pick(f">{title}", title)

    def open(self, file):
        self.file = file
        self.pick(str(file), file.name)
        self.expect_focus_on(file.name)

    def expect_focus_on(self, name):
        expect(self.page.locator(f'.monaco-editor.focused[data-uri$="{name}"]')).to_be_visible()

    def edit(self, text, folder=None):
        """Open a new file with the cursor at the text's `$0`, and wait until the server serves it."""
        file = (folder or self.folder) / f"file{next(self._numbers)}.mlir"
        file.write_text(text.replace("$0", ""))
        self.open(file)
        if "$0" in text:
            self._go_after(text.partition("$0")[0])
        expect(self.status).to_contain_text("MLIR")

    def go_to(self, text, offset=0):
        self._go_after(self.file.read_text().partition(text)[0] + text[:offset])

    def _go_after(self, text):
        before = text.split("\n")
        self.pick(f":{len(before)}:{len(before[-1]) + 1}", f"line {len(before)}")
        self.expect_focus_on(self.file.name)
        expect(self.page.locator(".statusbar")).to_contain_text(f"Ln {len(before)}, Col {len(before[-1]) + 1}")

    def expect_saved(self, accept):
        """Save until the file's text passes a test, and return that text."""

        def saved():
            self.press("Control+s")
            text = self.file.read_text()
            return text if accept(text) else None

        return wait_for(saved, lambda: f"the file holds:\n{self.file.read_text()}")

    def expect_line(self, line):
        return self.expect_saved(lambda text: line in map(str.strip, text.split("\n")))

    def close_editors(self):
        self.press("Escape", "Escape")
        while remaining := self.page.locator(".tab").count():
            self.command("View: Revert and Close Editor")
            expect(self.page.locator(".tab")).to_have_count(remaining - 1)

    def rewrite(self, text):
        """Replace all of the active editor's text, and save it."""
        tab = self.page.locator(".editor-group-container.active .tab.active")
        self.press("Control+a", "Delete")
        self.page.keyboard.insert_text(text)
        expect(tab).to_have_class(re.compile("dirty"))
        self.press("Control+s")
        expect(tab).not_to_have_class(re.compile("dirty"))

    def set_workspace_settings(self, settings):
        """In the editor, because VS Code's file watcher does not always report a change on disk."""
        tab = self.page.locator(".tab", has_text="settings.json")
        self.command("Preferences: Open Workspace Settings (JSON)")
        self.expect_focus_on("settings.json")
        self.rewrite(json.dumps(settings))
        tab.click(button="middle")
        expect(tab).to_have_count(0)

    def expect_underlined(self, word, message):
        """The next problem of the active editor starts at `word`, the first in its file."""
        before = self.file.read_text().partition(word)[0].split("\n")
        place = re.compile(rf"Ln {len(before)}, Col {len(before[-1]) + 1}(?!\d)")

        def is_shown():
            """Both at once: the key can still reach the last problem, whose box then shows the new message."""
            self.press("Escape", "Control+Home", "Alt+F8")
            says_it = self.page.locator(".marker-widget", has_text=message).count()
            return says_it and place.search(self.page.locator(".statusbar").inner_text())

        wait_for(is_shown, lambda: f"no problem at '{word}' says: {message}")

    def colour_of(self, token):
        span = self.editor.locator("span > span", has_text=token).last
        return span.evaluate("span => getComputedStyle(span).color")


@contextmanager
def opened(browser, code_server, folder, settings=None, workspace_file=None):
    """A new window, with the given user settings. All windows share those, so the earlier ones return afterwards."""
    earlier = code_server.settings
    code_server.configure(settings or {})
    scale = 2 if UPDATE_SCREENSHOT else 1
    context = browser.new_context(viewport={"width": 900, "height": 690}, device_scale_factor=scale)
    context.set_default_timeout(PATIENCE * 1000)
    expect.set_options(timeout=PATIENCE * 1000)
    page = context.new_page()
    try:
        page.goto(f"{code_server.url}/?{f'workspace={workspace_file}' if workspace_file else f'folder={folder}'}")
        try:
            expect(page.get_by_role("treeitem").first).to_be_visible(timeout=PATIENCE * 1000 / 3)
        except AssertionError:  # now and then, VS Code starts without the folders of a workspace file
            page.reload()
            expect(page.get_by_role("treeitem").first).to_be_visible()
        page.keyboard.press("Control+b")  # hides the side bar
        yield Window(page, folder)
    finally:
        context.close()
        code_server.configure(earlier)
