"""Text that is ahead of every release, without and with an imported dialect."""

import json
from dataclasses import replace

import pytest
from marks import analyse, check

from spv_lsp.cli.main import main
from spv_lsp.dialect import codec
from spv_lsp.dialect.model import EnumCase
from spv_lsp.dialect.releases import load


def function(statement):
    return f"func.func @f(%a: i32, %b: f32) {{\n  {statement}\n  return\n}}\n"


def codes(text, **options):
    return [(found.severity, found.code) for found in analyse(text, **options).diagnostics()]


def test_what_only_khronos_has_is_one_warning():
    check("""
        func.func @f(%x: f32) -> f32 {
          %0 = spirv.DPdxFine %x : f32
        //     ^^^^^^^^^^^^^^ warning ahead-of-releases: this and 1 other statement go unchecked
          %1 = spirv.DPdyFine %0 : f32
          %2 = spirv.FAd %0, %1 : f32
        //     ^^^^^^^^^ error unknown-op
          return %0 : f32
        }
        """)


def test_a_keyword_that_only_khronos_has():
    check("""
        #needs = #spirv.vce<v1.6, [Shader, QuadControlKHR], [SPV_KHR_quad_control]>
        //                                 ^^^^^^^^^^^^^^ warning ahead-of-releases: the capability 'QuadControlKHR'
        """)


NEW_SYNTAX = "%{} = spirv.IAdd %a, %a saturating : i32"
OF_TRUNK = "%max = spirv.GL.NMax %b, %b : f32"


def test_in_a_log_all_that_cannot_be_read_is_one_remark_and_the_rest_is_checked():
    lines = [NEW_SYNTAX.format(0), "%1 = spirv.Twirl %a : i32", "%2 = spirv.IAdd %b, %b : f32"]
    log = "// -----// IR Dump After CSE (cse) //----- //\n" + function("\n  ".join(lines))
    for options in ({}, {"release": 22}):
        assert codes(log + log, **options) == [
            ("information", "ahead-of-releases"),
            ("error", "type-not-allowed"),
        ]


def test_on_trunk_a_fault_that_repeats_is_newer_syntax_and_a_single_one_is_a_slip():
    def with_faults(count, first):
        return codes(function("\n  ".join([first, *map(NEW_SYNTAX.format, range(count))])))

    assert with_faults(1, OF_TRUNK) == [("information", "newer-release"), ("error", "syntax-error")]
    assert with_faults(3, OF_TRUNK) == [("information", "newer-release"), ("information", "ahead-of-releases")]
    assert with_faults(3, "") == [("error", "syntax-error")] * 3


def test_a_pinned_release_makes_it_an_error():
    assert codes(function("%0 = spirv.DPdxFine %b : f32"), release=22) == [("error", "unknown-op")]


def test_another_spelling_of_what_mlir_has_stays_an_error():
    assert codes(function("%0 = spirv.GroupIMulKHR <Subgroup> <Reduce> %a : i32")) == [("error", "unknown-op")]
    triple = "#t = #spirv.vce<v1.3, [UniformAndStorageBuffer16BitAccess], []>"
    assert codes(triple) == [("error", "unknown-capability")]


def fork(syntax, name="Twirl", like="SNegate", **changes):
    """Release 22 with one op and one capability more."""
    base = load(22)
    op = replace(base.ops[f"spirv.{like}"], name=f"spirv.{name}", key=name, format=syntax, instruction=None, **changes)
    known = base.enums["Capability"]
    capabilities = replace(known, cases={**known.cases, "Twirling": EnumCase("Twirling", 9999)})
    enums = {**base.enums, "Capability": capabilities}
    return replace(base, ops={**base.ops, op.name: op}, enums=enums, imported=True)


def test_a_dialect_file_in_the_settings_decides(tmp_path, capsys):
    path = tmp_path / "a.mlir"
    triple = "#t = #spirv.vce<v1.0, [Twirling], []>\n"
    path.write_text(triple + function("%0 = spirv.Twirl %a : i32\n  %1 = spirv.Twirl %b : f32"))

    def lines():
        main(["check", "--format", "concise", str(path)])
        return [int(line.split(":")[1]) for line in capsys.readouterr().out.splitlines()]

    assert lines() == [1, 3, 4]
    (tmp_path / "fork.jsonl").write_text(codec.encode(fork("$operand attr-dict `:` type($result)")))
    (tmp_path / "spv-lsp.toml").write_text(f"dialect = {json.dumps('fork.jsonl')}\n")
    assert lines() == [4]


@pytest.mark.parametrize(
    "syntax",
    [
        None,
        "custom<Twirls>($operand, type($result)) attr-dict",
        "custom<Constant>($operand, type($result)) attr-dict",
        "oilist(`by` $operand) prop-dict attr-dict `:` type($result)",
        "(`fast` $operand^) : (`slowly`)? attr-dict `:` type($result)",
    ],
)
def test_syntax_that_we_cannot_follow_is_accepted_unchecked(syntax):
    assert codes(function("%0 = spirv.Twirl slowly [%b] by 3 : f32"), dialect=fork(syntax)) == []


def test_a_hand_parsed_op_that_a_fork_changed_is_accepted_unchecked():
    dialect = fork(None, name="Load", like="IAdd")
    assert codes(function("%0 = spirv.Load %a, %a : i32"), dialect=dialect) == []


def test_an_op_that_only_khronos_has_still_counts_for_the_minimal_triple(tmp_path, capsys):
    path = tmp_path / "a.mlir"
    path.write_text("""
        spirv.module Logical GLSL450 {
          spirv.func @f(%x: f32) "None" {
            %0 = spirv.DPdxFine %x : f32
            %1 = spirv.Constant 1 : i64
            spirv.Return
          }
        }""")
    main(["requirements", "--format", "json", str(path)])
    output = capsys.readouterr().out
    assert "DerivativeControl" in output and "Int64" in output and '"complete": true' in output
