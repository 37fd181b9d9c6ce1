"""Valid text that is easy to misjudge."""

import pytest
from marks import analyse
from tools import mlir_opt

from spv_lsp.syntax.tokens import parse, walk


def function(body):
    return f"func.func @f(%a: i32, %c: i1, %n: index, %t: tensor<4xf32>) {{\n{body}\nreturn\n}}"


VALID = [
    "func.func private @g(f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(-1, 0)>})",
    function("affine.for %i // rows\n = 0 to 4 {\n%s = arith.addi %i, %i : index\n}"),
    function("affine.for %i =\n 0 to 4 {\n%s = arith.addi %i, %i : index\n}"),
    function("%0 = spirv.Not %a : i32 %1 =\n spirv.Not %0 : i32\n%2 = spirv.Not %1 : i32"),
    "!a = i32 !b = f32\n!c\n  = vector<2x!b>\n%0 = spirv.Undef : !c",
    "func.func @f() {\nreturn   }   gpu.module @m {\n}",
    function('%k = spirv.Constant 1 : i32\n%s = spirv.SpecConstantOperation wraps\n  "spirv.Not"(%k) : (i32) -> i32'),
    function("%0 = arith.addi %a, %a : i32 %1 =\n spirv.Not %0 : i32\n%2 = spirv.Not %1 : i32"),
    function("scf.forall (%i, %j) in (4, 4) {\n%s = arith.addi %i, %j : index\n}"),
    function("scf.parallel (%i) = (%n) to (%n) step (%n) {\n%s = arith.addi %i, %i : index\n}"),
    function("affine.parallel (%i) = (0) to (4) {\n%s = arith.addi %i, %i : index\n}"),
    function("%0 = spirv.Not %a : i32\n%1\n  = spirv.Not %0 : i32\n%2 = spirv.Not %1 : i32"),
    function("%0 = spirv.Not %a : i32\n%x,\n%y = arith.addui_extended %a, %a : i32, i1\n%2 = spirv.Not %x : i32"),
    function("%r = scf.if %c -> i32 {\n%0 = spirv.Not %a : i32 scf.yield %0 : i32\n} else {\nscf.yield %a : i32\n}"),
    function("spirv.Branch ^b(%a : i32) ^b(%x: i32): %y = spirv.Not %x : i32\nspirv.Branch ^c\n^c:"),
    function("%m = linalg.map { spirv.FNegate } ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>)"),
    "module attributes {\n  gpu.container_module // host and device\n} {\n}",
    'pdl.pattern : benefit(1) {\n%o = operand\n%r = operation "spirv.Not"(%o : !pdl.value)\nrewrite %r with "x"\n}',
]
OUT_OF_TREE = [
    '"parcel.box"() ({\nfunc.func private @f() }) : () -> () module {\n}',
    'parcel.objects({\n  #parcel.target<"v"> ordinal(1) = [#parcel.object<"a">]\n})',
    function("parcel.while(%it = %a) cond {\n} do {\n%0 = spirv.Not %it : i32\n}"),
]


@pytest.mark.parametrize("text", VALID + OUT_OF_TREE)
def test_no_false_alarm(text):
    assert analyse(text).diagnostics() == []


def test_mlir_agrees():
    assert mlir_opt("\n// -----\n".join(VALID), "--split-input-file").stderr == ""


@pytest.mark.parametrize(
    ("frame", "element", "bad", "culprit"),
    [
        ("%0 = spirv.Constant [{}] : !spirv.array<600 x i8>", "7 : i8", "300 : i8", "300"),
        (
            "%0 = spirv.Constant [{}] : !spirv.array<600 x vector<2xf32>>",
            "dense<1.5> : vector<2xf32>",
            "dense<2> : vector<2xf32>",
            "dense<2>",
        ),
        ("#a = array<i8: {}>", "7", "300", "300"),
    ],
)
def test_a_long_list_is_one_token_and_still_checked(frame, element, bad, culprit):
    elements = [element] * 600
    assert len(list(walk(parse(frame.format(", ".join(elements)))))) < 40
    assert analyse(frame.format(", ".join(elements))).diagnostics() == []
    elements[400] = bad
    analysis = analyse(frame.format(", ".join(elements)))
    (found,) = analysis.diagnostics()
    assert (found.code, analysis.source.slice(*found.range)) == ("invalid-literal", culprit)
