"""From a failed log to the diff of a pass and to the source line, in real VS Code."""

import re

from editors.workbench import expect
from tools import llvm_tool, run_capped

KERNEL = """\
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @k(%x: f32) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
      %unused = arith.addf %x, %x : f32
      %y = "demo.op"(%x) : (f32) -> f32
      gpu.return
    }
  }
}
"""


def test_from_a_failed_log_to_the_diff_and_the_source(window):
    source, log = window.folder / "failing.mlir", window.folder / "failing.log"
    source.write_text(KERNEL)
    flags = ["--allow-unregistered-dialect", "--symbol-dce", "--cse", "--convert-gpu-to-spirv"]
    run = run_capped([llvm_tool("mlir-opt"), source, *flags, "--mlir-print-ir-after-all"], "")
    log.write_text(run.stderr.replace(f"{window.folder}/", ""))
    window.open(log)
    expect(window.errors).to_have_count(1)
    window.page.locator(".codelens-decoration a", has_text="+0 -1 lines").click()
    removed = window.page.locator(".monaco-diff-editor .view-line", has_text="arith.addf")
    expect(removed.first).to_be_visible()
    window.page.locator(".tab", has_text="After CSE").click(button="middle")

    window.go_to("failing.mlir:5", 3)
    window.press("F12")
    window.expect_focus_on("failing.mlir")
    expect(window.page.locator(".statusbar")).to_contain_text(re.compile("Ln 5, Col 12"))
