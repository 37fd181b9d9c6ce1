"""What mlir-opt writes to standard error can be opened as it is."""

import pytest
from marks import analyse, check
from tools import mlir_opt

from spv_lsp.ide.folding import folds
from spv_lsp.ide.formatting import format_edits
from spv_lsp.ide.locations import Origin, find_links, find_origins
from spv_lsp.ide.outline import outline
from spv_lsp.text.source import Position, Range

LOG = """\
// -----// IR Dump After Canonicalizer (canonicalize) //----- //
module {
  gpu.module @kernels {
  }
}

src/k.mlir:2:3: error: failed to legalize operation 'demo.op'
  module { demo.op %x : f32 {
  ^
<stdin>:4:5: note: called from
src/k.mlir:7:1: note: see current operation:
"demo.op"(<<UNKNOWN SSA VALUE>>) ({
^bb0:
  "spirv.Nonsense"() : () -> ()
}) : (f32) -> ()
// -----// IR Dump After ConvertGPUToSPIRV Failed (convert-gpu-to-spirv) //----- //
module {
  gpu.module @kernels {
  }
  gpu.module @kernels {
    %0 = "spirv.IAdd"(<<NULL VALUE>>, %gone) : (<<NULL TYPE>>, i32) -> i32
  }
}
"""
UNCONVERTIBLE = """
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @k(%x: f32) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
      %y = "demo.op"(%x) ({ "demo.end"() : () -> () }) : (f32) -> f32
      gpu.return
    }
  }
}
"""


def test_messages_and_a_failed_dump_raise_only_the_compilers_error():
    assert [(found.severity, found.code) for found in analyse(LOG).diagnostics()] == [("information", "compiler-error")]


def test_the_dump_of_a_pass_that_worked_is_verified():
    assert "redefined-symbol" in [found.code for found in analyse(LOG.replace(" Failed", "")).diagnostics()]


def test_the_final_ir_may_follow_the_last_dump():
    banner, ir = (
        "// -----// IR Dump After CSE (cse) //----- //\n",
        "#map = affine_map<(d0) -> (d0)>\nmodule @top {\n}\n",
    )
    analysis = analyse(banner + ir + ir)
    assert analysis.diagnostics() == []
    analysis.edit(Range(Position(0, len("// -----")), Position(0, len(banner) - 1)), "")
    assert [found.code for found in analysis.diagnostics()] == ["redefined-alias", "redefined-symbol"]


def test_a_failed_dump_still_shows_what_the_target_lacks_and_what_cannot_be_read():
    check("""
        // -----// IR Dump After SPIRVUpdateVCEPass Failed (spirv-update-vce) //----- //
        spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<
            #spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {
          spirv.GlobalVariable @v : !spirv.ptr<f64, Private>
          //                                   ^^^ error missing-capability: Float64
          spirv.GlobalVariable @w : !spirv.ptr<f32, Privat>
          //                                        ^^^^^^ information ahead-of-releases: 'Privat'
        }
    """)


@pytest.mark.parametrize(
    "flags",
    [
        ["--mlir-timing", "--mlir-pass-statistics"],
        ["--color", "--mlir-print-debuginfo"],
        ["--dump-pass-pipeline"],
        ["--mlir-timing", "--mlir-output-format=json"],
        ["--log-actions-to=/dev/stderr"],
    ],
)
def test_a_real_log(flags):
    passes = ["--allow-unregistered-dialect", "--cse", "--convert-gpu-to-spirv", "--mlir-print-ir-after-all"]
    log = mlir_opt(UNCONVERTIBLE, *passes, *flags).stderr
    assert "failed to legalize" in log
    analysis = analyse(log)
    (error,) = analysis.diagnostics()
    assert (error.code, analysis.source.slice(*error.range)) == ("compiler-error", "demo.op")
    assert [entry.name.split()[-1] for entry in outline(analysis)] == ["CSE", "'demo.op'", "(failed)"]


@pytest.mark.parametrize(
    "message",
    [
        "k.mlir:2:3: note: called from",
        "C:\\my files\\k.mlir:2:3: warning: odd\n  %0 = spirv.Nonsense\n       ^~~~",
        "<unknown>:0: error: 'spirv.mlir.loop' op is wrong",
        'loc(callsite("f"("a.py":1:2) at "b.py":3:4)): error: no',
        "within split at k.mlir:12 offset :3:8: error: no\n}\n^",
        "error: no place\nand a second line, with a { brace",
        "Pass Manager with 2 passes:\nbuiltin.module(\n  func.func(\n    cse\n  ),\n  canonicalize{  a=1}\n)",
        "Pass Manager with 1 passes:\nbuiltin.module(cse)",
        '[\n{"wall": {"duration": 0.1}, "passes": [\n{}]},\n{"wall": {"duration": 0.2}, "name": "Total"}\n]',
        "[thread mlir-opt] begins (no breakpoint) Action `pass-execution` running `CSE` on `a.b` (a.b {...})`",
        "$ build/bin/mlir-opt --cse k.mlir",
        "mlir-opt: /src/Pass.cpp:12: void run(): Assertion `x' failed.\nStack dump:\n #0 0x55 main (mlir-opt+0x1)",
    ],
)
def test_the_ir_around_a_message_is_checked(message):
    wrong = "spirv.GlobalVariable @{} : !spirv.ptr<f32, Privat>"
    found = analyse(f"{wrong.format('a')}\n{message}\n{wrong.format('b')}\n").diagnostics()
    lines = [0, message.count("\n") + 2]
    assert [(one.code, one.range.start.line) for one in found] == [("unknown-storage-class", line) for line in lines]


def test_an_op_that_quotes_a_message_is_an_op():
    check("""
        "a.b"() {text = "k.mlir:1:2: error: no", type = !spirv.ptr<f32, Privat>} : () -> ()
        //                                                              ^^^^^^ error unknown-storage-class
        !fields = !other.struct<
          error: i32>
    """)


def test_a_message_inside_a_function_is_an_error():
    check("""
        spirv.func @f() "None" {
          k.mlir:2:3: error: pasted by mistake
        //^^^^^^^^^^^ error syntax-error: found a compiler's message
          spirv.Return
        }
    """)


def test_the_outline_lists_the_dumps():
    entries = outline(analyse(LOG))
    assert [(entry.name, entry.detail, entry.range.start.line, entry.range.end.line) for entry in entries] == [
        ("After Canonicalizer", "(canonicalize)", 0, 4),
        ("error: failed to legalize operation 'demo.op'", "", 6, 6),
        ("After ConvertGPUToSPIRV (failed)", "(convert-gpu-to-spirv)", 15, 22),
    ]
    assert [child.name for child in entries[0].children[0].children] == ["@kernels"]


def test_dumps_and_messages_fold_apart():
    assert {(0, 4), (6, 14), (15, 22)} <= {(fold.first, fold.last) for fold in folds(analyse(LOG))}


def test_places_are_links():
    analysis = analyse(LOG)
    first = Origin("src/k.mlir", Position(1, 2))
    assert list(find_links(analysis)) == [
        (Range(Position(6, 0), Position(6, 14)), first),
        (Range(Position(10, 0), Position(10, 14)), Origin("src/k.mlir", Position(6, 0))),
    ]
    assert (find_origins(analysis, Position(6, 5)), find_origins(analysis, Position(6, 30))) == ([first], [])


def test_formatting_leaves_messages_alone():
    assert format_edits(analyse("k.mlir:2:3: error: a  ,b\n      spirv.Return\n      ^\n")) == []


def test_deleting_and_restoring_each_line_equals_a_fresh_open():
    analysis = analyse(LOG)
    for number, line in enumerate(LOG.splitlines(keepends=True)):
        start = Position(number, 0)
        for where, text in ((Range(start, Position(number + 1, 0)), ""), (Range(start, start), line)):
            analysis.edit(where, text)
            fresh = analyse(analysis.source.text)
            assert (analysis.diagnostics(), outline(analysis)) == (fresh.diagnostics(), outline(fresh)), number


def test_a_colour_code_in_the_ir_is_named():
    [found] = analyse("\x1b[32m// passed\x1b[0m\n").diagnostics()
    assert found.message == "expected an op, found a terminal's colour code"
