"""Diagnostics, fixes, the code lens, the requirements pane and formatting, in real VS Code.

With SPV_LSP_UPDATE_SCREENSHOT=1, the test of the hover rewrites docs/images/vscode.png.
"""

import json
import re
import shutil
from contextlib import suppress

from editors.workbench import UPDATE_SCREENSHOT, expect, playwright, wait_for

MODULE = "spirv.module @{} Logical GLSL450 {{\n  spirv.GlobalVariable @v : !spirv.ptr<{}, Private>\n}}\n"
LACKING = MODULE.format("m", "f64").replace("GLSL450", "GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []>")


def test_squiggle_hover_quick_fix_completion_and_code_lens(window, code_server, checkout):
    page = window.page
    window.open(window.folder / "blur.mlir")
    expect(window.errors).to_have_count(1)
    assert list(code_server.home.glob("extensions/*/dist/server/spv_lsp/__pycache__/*.pyc"))

    window.go_to("GroupNonUniformShuffleDown")
    expect(window.status).to_contain_text(re.compile(r"1\.3.*MLIR 22"))
    expect(window.lenses).to_contain_text("GroupNonUniformShuffleRelative")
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
    window.press("Tab")
    expect(window.editor).to_contain_text("!shared = !spirv.ptr<f32, Workgroup>")

    window.lenses.click()
    expect(window.editor).to_contain_text("GLSL450 requires #spirv.vce<v1.3")


def click_while_the_server_is_paused(window, code_server, lens, clicks=1, after_typing=""):
    """VS Code drops every lens when an extension registers a provider of lenses, as its own do while a window starts.

    A paused server cannot send them again, so then it is let run, and paused once more.
    """

    def clicked():
        expect(window.lenses).to_have_count(2)
        with code_server.language_server_paused(), suppress(playwright.TimeoutError):
            if after_typing:
                window.page.keyboard.insert_text(after_typing)
                expect(window.editor).to_contain_text(after_typing.strip())
            lens.click(click_count=clicks, timeout=5000)
            return True
        return False

    wait_for(clicked, lambda: "the lens never stayed until it was clicked")


def test_a_double_click_on_the_lens_writes_the_triple_once(window, code_server):
    window.edit(MODULE.format("a", "f64") + MODULE.format("b", "i64"))
    click_while_the_server_is_paused(window, code_server, window.lenses.first, clicks=2)
    expect(window.lenses.first).to_contain_text("as written")
    window.lenses.last.click()  # the server takes commands in order, so this edit comes after any other
    text = window.expect_saved(lambda text: "Int64" in text)
    assert text.count("requires") == 2


def test_a_click_just_after_an_edit_changes_the_module_of_the_lens(window, code_server):
    window.edit(MODULE.format("a", "f64").replace("{", "{$0") + MODULE.format("b", "i64"))
    click_while_the_server_is_paused(window, code_server, window.lenses.last, after_typing="\n\n\n\n// moved")
    text = window.expect_saved(lambda text: "requires" in text)
    assert "@a Logical GLSL450 {" in text
    assert "@b Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Int64" in text


def test_the_requirements_pane_follows_edits(window):
    window.edit(MODULE.format("m", "f64$0"))
    window.command("spv-lsp: Show the Module's Requirements")
    pane = window.page.locator('.monaco-editor[data-uri^="spv-lsp:"] .view-lines')
    expect(pane).to_contain_text("Float64")
    window.press("Backspace", "Backspace")
    window.type("16")
    expect(pane).to_contain_text("Float16")
    window.press("Control+a", "Delete")
    expect(pane).to_contain_text("no spirv.module")


def test_format_document_says_why_it_does_nothing(window):
    window.edit(MODULE.format("m", "f32"))
    window.command("Format Document")
    expect(window.page.locator(".statusbar")).to_contain_text("formatted already")
    window.press("Control+End")
    window.type("}")
    window.command("Format Document")
    expect(window.toasts).to_contain_text("cannot format this file: line 4")
    window.command("Notifications: Clear All Notifications")


def test_an_untitled_buffer(window):
    window.page.locator(".editor-group-container").dblclick()  # on the empty area, it makes a new file
    window.expect_focus_on("Untitled-1")
    window.press("Control+k", "m")
    window.choose("MLIR", "MLIR")
    window.expect_focus_on("Untitled-1")
    window.page.keyboard.insert_text(LACKING)
    expect(window.warnings).to_have_count(1)
    expect(window.status).to_contain_text("SPIR-V 1.0 Shader")
    window.lenses.click()
    expect(window.editor).to_contain_text("Float64")
    expect(window.warnings).to_have_count(0)


def test_saving_fixes_all_and_raises_no_notification_if_it_cannot_format(window):
    on_save = {"editor.codeActionsOnSave": {"source.fixAll": "explicit"}, "editor.formatOnSave": True}
    window.set_workspace_settings(on_save)
    try:
        window.edit(LACKING.replace("  spirv.Global", "$0spirv.Global"))
        expect(window.warnings).to_have_count(1)
        window.type(" ")
        window.expect_saved(lambda text: text == LACKING.replace("Linkage", "Linkage, Float64"))
        window.press("Control+End")
        window.type("}")
        window.press("Control+s")
        expect(window.page.locator(".statusbar")).to_contain_text("cannot format this file")
        expect(window.toasts).to_have_count(0)
    finally:
        window.set_workspace_settings({})


def test_the_status_item_picks_a_preset_and_devices(window, checkout, tmp_path):
    shutil.copy(checkout / "docs/examples/phone.json", window.folder / "a-phone.json")  # first in the dialog's list
    settings = window.folder / ".vscode/settings.json"
    window.edit(MODULE.format("m", "f64"))
    try:
        window.status.click()
        expect(window.page.locator(".quick-input-list")).to_contain_text("No preset")
        window.page.screenshot(path=tmp_path / "picker.png")
        window.choose("vulkan1.1", "vulkan1.1")
        expect(window.status).to_contain_text("vulkan1.1")
        expect(window.errors).to_have_count(1)

        window.status.click()
        window.choose("file", "Add a device's file")
        expect(window.page.locator(".quick-input-list")).to_contain_text("a-phone.json")
        window.page.locator(".quick-input-list .monaco-list-row", has_text="a-phone.json").click()
        expect(window.status).to_contain_text("runs on 0 of 1")
        assert json.loads(settings.read_text()) == {"spv-lsp.target": "vulkan1.1", "spv-lsp.devices": ["a-phone.json"]}
        window.page.locator(".codelens-decoration a", has_text="Runs on").click()
        expect(window.page.locator('.monaco-editor[data-uri^="spv-lsp:"] .view-lines')).to_contain_text("Example phone")
        expect(window.toasts).to_have_count(0)

        window.status.click()
        window.choose("Remove", "Remove a-phone.json")
        expect(window.status).not_to_contain_text("runs on")
        window.status.click()
        window.choose("No preset", "No preset")
        expect(window.status).to_contain_text("No target")
    finally:
        window.press("Escape")
        window.set_workspace_settings({})


def test_the_picker_after_a_wrong_file_and_under_a_project_file(window, checkout):
    shutil.copy(checkout / "docs/examples/phone.json", window.folder / "a-phone.json")
    (window.folder / "wrong.json").write_text("{}")
    project, menu = window.folder / "spv-lsp.toml", window.page.locator(".quick-input-list")
    window.edit(MODULE.format("m", "f64"))
    try:
        window.set_workspace_settings({"spv-lsp.devices": ["${workspaceFolder}/a-phone.json", "wrong.json"]})
        expect(window.status).to_contain_text("runs on 0 of 1 device · MLIR 22 · bad setting")
        window.status.click()
        expect(menu).to_contain_text("wrong.json is JSON, but neither")
        window.choose("Remove wrong", "Remove wrong.json")
        expect(window.status).not_to_contain_text("bad setting")

        project.write_text("devices = []")
        expect(window.status).not_to_contain_text("runs on")
        window.status.click()
        expect(menu).not_to_contain_text("Add a device")
        window.choose("toml", 'spv-lsp.toml sets "devices"')
        window.expect_focus_on("spv-lsp.toml")
    finally:
        window.press("Escape")
        project.unlink(missing_ok=True)
        window.set_workspace_settings({})


def test_a_bad_value_in_the_settings_ui_shows_in_problems(window):
    window.edit(MODULE.format("m", "f32"))
    window.command("Preferences: Open User Settings")
    window.page.locator(".settings-editor .search-container").click()
    window.page.keyboard.type("spv-lsp.target")
    field = window.page.locator('.setting-item-contents[data-key="spv-lsp.target"] input')
    try:
        field.fill("vulkan9")
        window.command("Problems: Focus on Problems View")
        expect(window.page.locator(".markers-panel")).to_contain_text("not 'vulkan9'")
    finally:
        field.fill("")
        expect(window.page.locator(".markers-panel")).not_to_contain_text("vulkan9")
        window.press("Control+j")
