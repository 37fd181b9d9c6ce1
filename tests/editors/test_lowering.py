"""From a kernel with no target to a binary that validates, by the editors' actions alone."""

import json

import pytest
from tools import llvm_tool
from validator import complaint

KERNEL = """\
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @root(%m: memref<64xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
      %i = gpu.thread_id x
      %x = memref.load %m[%i] : memref<64xf32>
      %y = math.sqrt %x : f32
      memref.store %y, %m[%i] : memref<64xf32>
      gpu.return
    }
  }
}
"""


@pytest.fixture
def mlir_opt():
    return llvm_tool("mlir-opt")


def test_in_vscode(workbench, browser, code_server, project, mlir_opt, tmp_path):
    expect = workbench.expect
    settings = {"spv-lsp.mlirOpt": mlir_opt, "spv-lsp.lowerOnSave": True}
    with workbench.opened(browser, code_server, project, settings) as window:
        window.edit(KERNEL)
        expect(window.page.locator(".editor-instance .squiggly-info")).to_have_count(1)
        window.go_to("gpu.module", 4)
        window.press("Control+.")
        expect(window.page.locator(".action-widget .focused")).to_contain_text("Write the Vulkan target")
        window.press("Enter")
        window.expect_saved(lambda text: "spirv.target_env" in text)

        window.command("spv-lsp: Lower to SPIR-V")
        result = window.page.locator('.monaco-editor[data-uri^="spv-lsp-lowered"]')
        expect(result).to_contain_text("spirv.module")
        window.go_to("math.sqrt")
        expect(result).to_contain_text("spirv.GL.Sqrt")
        expect(result.locator('.view-overlays [class*="ced-"]')).to_have_count(1)
        window.page.screenshot(path=tmp_path / "lowered.png")

        window.rewrite(window.file.read_text().replace("math.sqrt", "math.exp"))
        expect(result).to_contain_text("spirv.GL.Exp")

        result.locator(".view-lines").click()
        window.press("Control+a", "Control+c")
        window.edit("")
        window.press("Control+v")
        text = window.expect_saved(lambda text: "spirv.module" in text)
    assert complaint(text, "vulkan1.1") == ""


def test_in_neovim(nvim, project, mlir_opt):
    (project / "k.mlir").write_text(KERNEL)
    text, marked, error = nvim(f"""
        vim.secure.read = function() return true end
        local settings = {{ mlirOpt = {json.dumps(mlir_opt)}, lowerOnSave = true }}
        vim.lsp.config("spv_lsp", {{ settings = {{ ["spv-lsp"] = settings }} }})
        open("k.mlir")
        wait_for_diagnostic("missing-target")
        go_to("gpu.module")
        vim.ui.select = function(actions, _, choose) choose(actions[1]) end
        edited_by(vim.lsp.buf.code_action)
        vim.cmd.SpvLower()
        wait_for("the result", function() return #vim.api.nvim_list_wins() == 2 end)
        local result = vim.fn.winbufnr(2)
        local text = text_of(result)
        go_to("math.sqrt")
        vim.api.nvim_exec_autocmds("CursorMoved", {{ buffer = 0 }})
        local marks = vim.api.nvim_buf_get_extmarks(result, -1, 0, -1, {{}})
        local marked = vim.fn.getbufline(result, marks[1][2] + 1)[1]
        vim.cmd("%s/math.sqrt/math.erfc/ | write")
        return {{ text, marked, wait_for_diagnostic("compiler-error").message }}
    """)
    assert complaint(text, "vulkan1.1") == ""
    assert "spirv.GL.Sqrt" in marked
    assert error == "mlir-opt: failed to legalize operation 'math.erfc'"
