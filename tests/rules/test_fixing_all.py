"""What `check --fix` makes of a module with several slips."""

from marks import analyse
from validator import complaint

from spv_lsp.cli.main import main

BEFORE = """\
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> {
  spirv.EntryPoint "Fragment" @main  // the only one
  // Adds nothing yet.
  spirv.func @main() "None" {
    %p = spirv.mlir.addressof @sum : !spirv.ptr<i32, Private>
    %q = spirv.mlir.addressof @step : !spirv.ptr<i32, Private>
    %x = spirv.Load "Private" %q : i32
    spirv.Store "Private" %p, %x : i32
    spirv.Return
  }
  spirv.SpecConstant @start = 1 : i32
  // The running total.
  spirv.GlobalVariable @sum initializer(@start) : !spirv.ptr<i32, Private>
  spirv.GlobalVariable @step : !spirv.ptr<i32, Private>  // per call
}
"""
AFTER = """\
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> {
  spirv.SpecConstant @start = 1 : i32
  // The running total.
  spirv.GlobalVariable @sum initializer(@start) : !spirv.ptr<i32, Private>
  spirv.GlobalVariable @step : !spirv.ptr<i32, Private>  // per call
  // Adds nothing yet.
  spirv.func @main() "None" {
    %p = spirv.mlir.addressof @sum : !spirv.ptr<i32, Private>
    %q = spirv.mlir.addressof @step : !spirv.ptr<i32, Private>
    %x = spirv.Load "Private" %q : i32
    spirv.Store "Private" %p, %x : i32
    spirv.Return
  }
  spirv.EntryPoint "Fragment" @main, @sum, @step  // the only one
  spirv.ExecutionMode @main "OriginUpperLeft"
}
"""


def fixed(text, tmp_path):
    path = tmp_path / "shader.mlir"
    path.write_bytes(text.encode())
    main(["check", "--fix", str(path)])
    return path.read_bytes().decode()


def test_everything_is_mended_and_comments_move_along(tmp_path):
    assert fixed(BEFORE, tmp_path) == AFTER
    assert complaint(AFTER) == ""


def test_line_ends_are_kept(tmp_path):
    assert fixed(BEFORE.replace("\n", "\r\n"), tmp_path) == AFTER.replace("\n", "\r\n")


def test_a_guess_and_a_choice_are_only_offered(tmp_path):
    text = AFTER.replace("@step :", "@step {relaxed_precison} :").replace('"Fragment"', '"Geometry"')
    text = text.replace("[Shader]", "[Geometry]").replace('"OriginUpperLeft"', '"Triangles"')
    offers = {found.code: len(found.fixes) for found in analyse(text).diagnostics()}
    assert offers == {"unknown-decoration": 1, "missing-execution-mode": 3}
    assert fixed(text, tmp_path) == text
