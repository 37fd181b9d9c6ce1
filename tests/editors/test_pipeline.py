"""The setting `pipeline` and the lens, in real Neovim and real VS Code."""

from editors.workbench import expect
from gpu_kernels import kernel

EXP = kernel("%r = math.exp %x : f32", "%x: f32")
DERIVED = "builtin.module(gpu.module(convert-math-to-spirv),convert-gpu-to-spirv,"


def test_a_list_of_flags_in_neovims_settings(nvim):
    message = nvim(f"""
        local path = vim.fn.tempname() .. ".mlir"
        vim.fn.writefile(vim.split([==[{EXP}]==], "\\n"), path)
        local flags = {{ "--convert-gpu-to-spirv", "--spirv-lower-abi-attrs", "--spirv-update-vce" }}
        vim.lsp.config("spv_lsp", {{ settings = {{ ["spv-lsp"] = {{ pipeline = flags }} }} }})
        open(path)
        wait_for("an error", function()
          return #vim.diagnostic.get(0, {{ severity = vim.diagnostic.severity.ERROR }}) > 0
        end)
        return diagnostic("needs-earlier-pass").message
    """)
    assert message.startswith("no pass of the pipeline converts math.exp")


def test_a_click_on_the_lens_copies_the_pipeline_in_vscode(window):
    window.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    window.edit(EXP)
    lens = window.page.locator(".codelens-decoration a", has_text="Pipeline")
    expect(lens).to_contain_text(DERIVED)
    lens.click()
    expect(window.page.locator(".statusbar")).to_contain_text("on the clipboard")
    assert window.page.evaluate("navigator.clipboard.readText()").startswith(DERIVED)
