"""The MLIR around SPIR-V, in the layouts that people and tools write."""

import pytest
from kernels import KERNEL
from lark import Lark
from marks import analyse, check
from tools import mlir_opt

from spv_lsp.dialect.formats.elements import Directive, flattened
from spv_lsp.dialect.formats.parsed import parse_format
from spv_lsp.dialect.releases import NEWEST, load
from spv_lsp.syntax.ops.handwritten import format_of
from spv_lsp.syntax.ops.matching import DIRECTIVES
from spv_lsp.syntax.tables import grammar


def test_the_grammar_has_no_conflicts():
    assert Lark(grammar(), start="statement", parser="lalr", lexer="basic", strict=True).parse("a <b>").children


def test_every_op_has_a_format_that_we_can_match():
    dialect = load(NEWEST)
    formats = [format_of(op, dialect) for op in dialect.ops.values()]
    assert len(formats) == 306
    used = {e.name for text in formats for e in flattened(parse_format(text)) if isinstance(e, Directive)}
    assert used <= DIRECTIVES.keys()


def test_spirv_is_checked_inside_an_unknown_dialect():
    check("""
        parcel.bundle public @clock attributes {size = 2} {
          parcel.each (%i, %j) in <0 to 4> step %k {%odd} as [1 < 2] {
            %0 = spirv.IAdd %i, %j : i32
            %1 = spirv.IAdd %0, %other : i32
            //                  ^^^^^^ error undefined-value
            parcel.note !parcel.box<!spirv.ptr<f32, Inptu>>, #parcel.tag<"100%"> -> ()
            //                                      ^^^^^ error unknown-storage-class
          } otherwise {
            yield
          }
        }
    """)


def test_ops_share_lines_and_span_lines():
    analysis = check("""
        spirv.func @f(%a: i32) -> i32 "None" { %b = spirv.Not %a : i32 %c =
            spirv.IAdd  // 100% a comment, with a brace }
              %b,
              %b
              : i32 spirv.ReturnValue %c : i32 }
    """)
    ops = [(op.parsed.name, tuple(op.start), list(op.names)) for op in analysis.document.statements() if op.is_op]
    assert ops == [
        ("spirv.func", (1, 0), ["a"]),
        ("spirv.Not", (1, 39), ["b", "a"]),
        ("spirv.IAdd", (1, 63), ["c", "b", "b"]),
        ("spirv.ReturnValue", (5, 12), ["c"]),
    ]


def test_types_and_attributes_have_ranges():
    analysis = analyse("%long_name = spirv.Variable {a = #spirv.scope<Device>} : !spirv.ptr<vector<2 x f16>,Function>")
    (op,) = analysis.document.statements()
    shown = {analysis.source.slice(*op.range(mark.span)): str(mark.subject) for mark in op.parsed.marked("type")}
    assert shown == {
        "f16": "f16",
        "vector<2 x f16>": "vector<2xf16>",
        "!spirv.ptr<vector<2 x f16>,Function>": "!spirv.ptr<vector<2xf16>, Function>",
    }
    assert op.word(op.parsed.attributes["a"].span) == "#spirv.scope<Device>"


def test_a_marker_splits_only_between_top_level_ops():
    check("""
        spirv.SpecConstant @a = true
        // -----// IR Dump After Canonicalizer (canonicalize) //----- //
        spirv.SpecConstant @a = true
        // -----
        spirv.SpecConstant @a = true
        // ----------------------------------------
        spirv.SpecConstant @a = true
        //                 ^^ error redefined-symbol
        module {
          spirv.SpecConstant @b = true
        // -----
          spirv.SpecConstant @b = true
          //                 ^^ error redefined-symbol
        }
    """)


def test_resource_blobs():
    check("""
        "other.load"() {data = dense_resource<blob> : tensor<1xi32>} : () -> ()
        {-#
          dialect_resources: {
            builtin: { blob: "0x0400000001000000" }
          }
        #-}
        %0 = spirv.Undef : f3
        //                 ^^ error unknown-type
    """)


@pytest.mark.parametrize(
    "flags",
    [
        ["--mlir-print-op-generic"],
        ["--mlir-print-debuginfo"],
        ["--mlir-print-debuginfo", "--mlir-print-op-generic", "--mlir-print-local-scope"],
        ["--cse", "--cse", "--mlir-print-ir-after-all"],
    ],
)
def test_what_mlir_opt_prints(flags):
    printed = mlir_opt(KERNEL, "--split-input-file", *flags)
    text = printed.stderr or printed.stdout
    assert analyse(text).diagnostics() == []
    lacking = analyse(text.replace("GroupNonUniformArithmetic", "Int64")).diagnostics()
    assert {found.code for found in lacking} == {"missing-capability"}


def test_a_dump_of_one_function_lacks_the_symbols_of_its_module():
    function = """
        spirv.func @f() "None" {
          %0 = spirv.mlir.addressof @v : !spirv.ptr<f32, Input>
          spirv.Return
        }
    """
    assert [found.code for found in analyse(function).diagnostics()] == ["undefined-symbol"]
    assert analyse(f"// -----// IR Dump After CSE (cse) //----- //{function}").diagnostics() == []


def test_a_function_cannot_define_a_name_from_around_it_again():
    check("""
        %x = spirv.Undef : f32
        spirv.func @f() "None" {
          %x = spirv.Undef : f32
        //^^ error redefined-value
          spirv.Return
        }
    """)


def test_an_op_can_follow_a_closing_brace():
    check("""
        module @a {} module @a {}
        //                  ^^ error redefined-symbol
    """)
