"""What `check --fix` makes of a module with several slips."""

import json
import re
from itertools import count

from marks import analyse
from rules.case_files import CASES
from validator import complaint

from spv_lsp.cli.main import main
from spv_lsp.dialect.releases import NEWEST
from spv_lsp.fixes.fixer import Fixer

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
    main(["check", "--fix", "--unsafe-fixes", str(path)])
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


MODE = '  spirv.ExecutionMode @main "OriginUpperLeft"\n'
REPEATED = AFTER.replace(MODE, MODE + MODE.replace("@main", "@main  // as in Vulkan\n   "))


def test_a_comment_outlives_the_op_that_it_stood_in(tmp_path):
    assert fixed(REPEATED, tmp_path) == AFTER.replace(MODE, MODE + "  // as in Vulkan\n")


def test_it_does_so_in_the_fix_of_a_sarif_report_too(tmp_path, capsys):
    (tmp_path / "shader.mlir").write_text(REPEATED)
    main(["check", "--format", "sarif", str(tmp_path / "shader.mlir")])
    (result,) = json.loads(capsys.readouterr().out)["runs"][0]["results"]
    (replacement,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert replacement["insertedContent"]["text"] == "  // as in Vulkan\n"


def with_a_comment_in_each_gap(text):
    numbers = count()
    gaps = r'"[^"\n]*"|dense<[^>]*>|//.*|(?<=\S) +(?=\S)'
    return re.sub(gaps, lambda found: f" // note {next(numbers)}.\n " if found[0].isspace() else found[0], text)


def test_no_comment_is_lost_wherever_it_stands(tmp_path):
    cases = [case for case in CASES if case.release == NEWEST and case.code != "ok" and not case.is_mlirs]
    mendable = [case for case in cases if Fixer(analyse(case.bad)).bulk_fixes(unsafe_too=True)]
    assert len(mendable) > 40
    for case in mendable:
        text = with_a_comment_in_each_gap(case.bad)
        before, after = (sorted(re.findall(r"(?m)// note \d+\.$", one)) for one in (text, fixed(text, tmp_path)))
        assert after == before, case.name


def test_a_decoration_is_added_before_a_type_on_the_next_line(tmp_path):
    target = "#spirv.target_env<#spirv.vce<v1.4, [Shader], []>, api=Vulkan, #spirv.resource_limits<>>"
    variable = '  spirv.GlobalVariable @id built_in("SampleId") :  // see: main\n    !spirv.ptr<i32, Input>\n'
    text = AFTER.replace("[]> {\n", f"[]> attributes {{spirv.target_env = {target}}} {{\n{variable}")
    text = text.replace("[Shader]", "[Shader, SampleRateShading]").replace("@main, @sum", "@main, @id, @sum")
    assert fixed(text, tmp_path) == text.replace('"SampleId") :', '"SampleId") {flat} :')
