"""`spv-lsp lower` and the server's command, with the real compilers and with programs that misbehave."""

import subprocess
import sys
import threading

import pytest
from lsp_client import URI, Client, underlined
from lsp_connection import ResponseError
from tools import llvm_tool
from validator import complaint

from spv_lsp.analysis import Analysis
from spv_lsp.compiler import process
from spv_lsp.compiler.lowered import Order, lower
from spv_lsp.compiler.process import CannotRun, Compiler
from spv_lsp.options import Options
from spv_lsp.pipeline.parser import parse_pipeline

KERNEL = """\
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader, Float64], []>, api=Vulkan, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @root(%m: memref<64xf32, #spirv.storage_class<StorageBuffer>>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
      %i = gpu.thread_id x
      %x = memref.load %m[%i] : memref<64xf32, #spirv.storage_class<StorageBuffer>>
      %y = arith.mulf %x, %x : f32
      memref.store %y, %m[%i] : memref<64xf32, #spirv.storage_class<StorageBuffer>>
      gpu.return
    }
  }
}
"""
PRODUCT = "%y = arith.mulf %x, %x : f32"
PRODUCT_LINE = 7
# The first stands for a pass of the user's own: after it, spv-lsp itself claims nothing.
OWN_PASSES = (
    "builtin.module(loop-invariant-subset-hoisting,convert-math-to-spirv,convert-gpu-to-spirv,"
    "spirv.module(spirv-lower-abi-attrs,spirv-update-vce))"
)


def lowered(text, release=22, **options):
    order = Order.of(Analysis(text, Options(**options)))
    return lower(order, Compiler(llvm_tool("mlir-opt", release)), threading.Event())


def command(*arguments, text=KERNEL):
    words = [sys.executable, "-m", "spv_lsp", "lower", "-", *arguments]
    return subprocess.run(words, input=text, capture_output=True, text=True, timeout=120, check=False)


@pytest.fixture
def program(tmp_path):
    def write(body):
        path = tmp_path / "my opt; true"
        path.write_text(f"#!{sys.executable}\nimport os, sys, time\n{body}\n")
        path.chmod(0o755)
        return str(path)

    return write


def test_the_command_prints_spirv_that_validates():
    run = command("--mlir-opt", llvm_tool("mlir-opt"), text=KERNEL.replace(PRODUCT, "%y = math.sqrt %x : f32"))
    assert (run.returncode, run.stderr) == (0, "")
    assert "spirv.GL.Sqrt" in run.stdout
    assert complaint(run.stdout, "vulkan1.1") == ""


@pytest.mark.parametrize("release", [19, 22, 24])
@pytest.mark.parametrize("before", ["", "// -----\n", "func.func private @f()\n// -----\n"])
def test_each_line_leads_to_its_source(release, before):
    result = lowered(before + KERNEL.replace(PRODUCT, f'{PRODUCT} loc("model.py":1:2)'), release)
    origins = dict(zip(result.text.splitlines(), result.origins, strict=True))
    offset = before.count("\n")
    assert [origin - offset for line, origin in origins.items() if "spirv.FMul" in line] == [PRODUCT_LINE]
    assert [origin - offset for line, origin in origins.items() if "spirv.func" in line] == [3]
    assert ("left out" in result.remark) == (release == 24)


def test_the_compilers_error_is_placed_in_the_source():
    run = command("--mlir-opt", llvm_tool("mlir-opt"), text=KERNEL.replace(PRODUCT, "%y = math.erfc %x : f32"))
    assert (run.returncode, run.stdout) == (1, "")
    assert "error[compiler-error]: mlir-opt: failed to legalize operation 'math.erfc'" in run.stderr
    assert f"'math.erfc'\n  --> <stdin>:{PRODUCT_LINE + 1}:12\n" in run.stderr


def test_a_fault_in_the_result_is_placed_in_the_source():
    text, pipeline = KERNEL.replace("v1.3", "v1.5"), parse_pipeline(OWN_PASSES)
    assert [found.code for found in Analysis(text, Options(pipeline=pipeline)).diagnostics()] == ["unknown-pass"]
    (finding,) = lowered(text, pipeline=pipeline).diagnostics
    assert (finding.code, finding.range) == ("surplus-interface-variable", ((3, 4), (3, 12)))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("time.sleep(600)", "was stopped, as it took more than 2 seconds"),
        ("while True: print('x' * 9999)", "was stopped, as it printed more than"),
        (
            "print('Assertion failed', file=sys.stderr, flush=True); os.abort()",
            r"crashed \(Aborted\): Assertion failed",
        ),
        ("sys.exit(3)", "failed with exit code 3: it said nothing"),
        ("print('module {}')", "left no spirv.module after the passes builtin.module"),
        ("sys.exit(\"error: 'mine' does not refer to a registered pass\")", "has no pass mine"),
    ],
)
def test_a_program_that_misbehaves(program, monkeypatch, body, message):
    monkeypatch.setattr(process, "MOST_OUTPUT_BYTES", 1 << 20)
    with pytest.raises(CannotRun, match=f"my opt; true {message}"):
        lower(
            Order.of(Analysis(KERNEL)), Compiler(program(body), seconds=2 if "sleep" in body else 60), threading.Event()
        )


def test_a_missing_program():
    run = command("--mlir-opt", "no-such-opt")
    assert run.returncode == 2
    assert "the program no-such-opt was not found; name yours with --mlir-opt" in run.stderr


def run_compiler(client, **compiler):
    return client.asking("workspace/executeCommand", {"command": "spv-lsp.runCompiler", "arguments": [URI, compiler]})


def test_over_lsp():
    text = KERNEL.replace(PRODUCT, "%y = math.erfc %x : f32")
    with Client() as client:
        client.open(text)
        client.send(request := run_compiler(client, program=llvm_tool("mlir-opt")))
        (error,) = client.result(request["id"])["diagnostics"]
        assert (error["code"], underlined(text, error)) == ("compiler-error", "math.erfc")
        client.send(request := run_compiler(client, program=3))
        with pytest.raises(ResponseError, match="invalid params"):
            client.result(request["id"])


def test_a_cancelled_run_ends(program):
    cancelled = threading.Event()
    cancelled.set()
    with pytest.raises(CannotRun, match="was stopped, as you asked"):
        process.run([program("time.sleep(600)")], "", 600, cancelled)


def test_typing_goes_on_during_a_run_and_the_run_can_be_cancelled(program):
    with Client() as client:
        client.open(KERNEL)
        client.send(request := run_compiler(client, program=program("time.sleep(600)"), seconds=600))
        assert [found["code"] for found in client.edit((PRODUCT_LINE, 23), (PRODUCT_LINE, 24), "q")] == [
            "undefined-value"
        ]
        client.notify("$/cancelRequest", {"id": request["id"]})
        with pytest.raises(ResponseError, match="canceled"):
            client.result(request["id"])


def test_no_file_of_the_workspace_names_the_program(tmp_path, program):
    (tmp_path / "spv-lsp.toml").write_text(f"mlirOpt = '{program('print(1)')}'\n")
    (tmp_path / "k.mlir").write_text(KERNEL)
    words = [sys.executable, "-m", "spv_lsp", "lower", tmp_path / "k.mlir", "--tools", llvm_tool("mlir-opt")[:-8]]
    run = subprocess.run(words, capture_output=True, text=True, timeout=120, check=False)
    assert (run.returncode, "spirv.FMul" in run.stdout, "mlirOpt" in run.stderr) == (0, True, True)


def test_a_failure_names_a_compiler_of_another_release():
    text = KERNEL.replace(PRODUCT, "%y = math.log2 %x : f32")
    assert "mlir-opt is of MLIR 19, but the file is read as MLIR 22" in lowered(text, release=19).remark
    assert lowered(text).remark == ""


def test_run_lines_that_cannot_be_read_give_way_to_the_derived_pipeline():
    result = lowered(f"// RUN: mlir-opt %s --pass-pipeline='builtin.module(('\n{KERNEL}")
    assert "spirv.FMul" in result.text
