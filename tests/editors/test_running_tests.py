"""The lenses that run a lit test, in real Neovim and real VS Code."""

import json
from pathlib import Path

import pytest
from tools import llvm_tool

NAME = "a b;$(touch ran) ${env:HOME}.mlir"
TEST = """\
// RUN: echo > %S/started; mlir-opt %s --split-input-file | FileCheck %s
// CHECK-LABEL: @first
func.func private @first()
// -----
// CHECK-LABEL: @wrong
func.func private @second()
"""


@pytest.fixture
def tools(project):
    (project / NAME).write_text(TEST)
    return str(Path(llvm_tool("FileCheck")).parent)


def test_in_neovim(nvim, project, tools):
    refusal, was_started, first, places, mended = nvim(f"""
        vim.lsp.config("spv_lsp", {{ settings = {{ ["spv-lsp"] = {{ toolsPath = {json.dumps(tools)} }} }} }})
        open(vim.fn.fnameescape([[{NAME}]]))
        local said, client = record_notifications(), vim.lsp.get_clients()[1]
        local document = {{ textDocument = vim.lsp.util.make_text_document_params() }}
        local lenses = client:request_sync("textDocument/codeLens", document, 60000).result
        local function output_after(action, verdict)
          local before, output = vim.fn.bufnr("$"), nil
          action()
          wait_for(verdict, function()
            output = vim.fn.bufnr("$") > before and text_of(vim.fn.bufnr("term://*")):gsub("\\n", "")
            return output and output:find(verdict)
          end)
          return output
        end

        vim.fn.mkdir(vim.fn.stdpath("state"), "p")
        vim.secure.trust({{ action = "deny", path = vim.fn.getcwd() }})
        client:exec_cmd(lenses[1].command)
        local was_started = vim.fn.bufnr("term://*") > 0
        vim.fn.writefile({{ "directory " .. vim.fn.getcwd() }}, vim.fn.stdpath("state") .. "/trust")

        local first = output_after(function() client:exec_cmd(lenses[2].command) end, "PASS")
        output_after(function() client:exec_cmd(lenses[1].command) end, "FAIL")
        wait_for("the quickfix list", function() return #vim.fn.getqflist() > 0 end)
        vim.cmd.cfirst()
        local places = {{ vim.fn.expand("%:t"), vim.fn.line("."), vim.fn.col("."), #vim.api.nvim_list_wins() }}
        vim.cmd("s/wrong/second/")
        return {{ said, was_started, first, places, output_after(vim.cmd.SpvTestChunk, "PASS") }}
    """)
    assert (refusal, was_started) == (["spv-lsp can run a test only in a trusted folder: see :help trust"], False)
    assert "PASS: the chunk at" in first
    assert places == [NAME, 5, 17, 2]
    assert f"{NAME}:5" in mended
    assert not list(project.rglob("ran"))


def test_in_vscode(workbench, browser, code_server, project, tools):
    expect = workbench.expect
    settings = {
        "security.workspace.trust.enabled": True,
        "spv-lsp.toolsPath": tools,
        "terminal.integrated.gpuAcceleration": "off",  # the text is then in the page
        "terminal.integrated.fontSize": 8,
    }
    with workbench.opened(browser, code_server, project, settings) as window:
        page = window.page
        lenses, terminal = page.locator(".codelens-decoration a"), page.locator(".terminal-wrapper.active .xterm-rows")

        def open_test():
            window.pick("a b", "a b;")
            expect(lenses).to_have_text(["Run test", "Run first chunk", "Run chunk"])

        open_test()
        workbench.wait_for(lambda: window.colour_of("CHECK-LABEL") != window.colour_of("@wrong"))
        lenses.nth(0).click()
        expect(window.toasts).to_contain_text("can run a test only in a trusted workspace")
        assert not (project / "started").exists()

        page.get_by_role("button", name="Manage Workspace Trust").click()
        page.get_by_role("button", name="Trust", exact=True).first.click()
        expect(page.locator(".statusbar")).not_to_contain_text("Restricted Mode")
        window.close_editors()
        open_test()
        lenses.nth(1).click()
        expect(terminal).to_contain_text("PASS: the chunk at")
        lenses.nth(2).click()
        expect(terminal).to_contain_text("FAIL: the chunk at")

        window.command("Terminal: Scroll to Top")
        complaint = terminal.locator("div", has_text="a b;").first

        def follows_link():
            box = complaint.bounding_box()
            page.mouse.move(box["x"] + 15, box["y"] + box["height"] / 2)
            page.keyboard.down("Control")
            page.mouse.click(box["x"] + 20, box["y"] + box["height"] / 2, delay=100)
            page.keyboard.up("Control")
            return "Ln 5, Col 17" in page.locator(".statusbar").inner_text()

        workbench.wait_for(follows_link)
    assert not list(project.rglob("ran"))
