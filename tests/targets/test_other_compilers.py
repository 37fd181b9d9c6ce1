"""Idioms of front ends and of compilers built on MLIR."""

import pytest
from marks import analyse, at_cursor, check
from validator import complaint

from spv_lsp.fixes.migration import migrate
from spv_lsp.ide.completion.menu import complete
from spv_lsp.ide.hover.words import hover


def environment(capabilities):
    return f"#spirv.target_env<#spirv.vce<v1.3, [{capabilities}], []>, #spirv.resource_limits<>>"


def messages(text):
    return [found.message for found in analyse(text).diagnostics() if found.severity != "hint"]


NESTINGS = [
    '#device = #parcel.target<"gpu", {spirv.target_env = TARGET}>',
    'parcel.variant @a target(<"gpu", {\n  spirv.target_env = TARGET\n}>) {\n}',
    '"parcel.variant"() <{target = #parcel.target<"gpu", {spirv.target_env = TARGET}>}> ({\n}) : () -> ()',
    "module attributes {parcel.devices = [#parcel.device<[#parcel.target<{spirv.target_env = TARGET}>]>]} {\n}",
]


@pytest.mark.parametrize("frame", NESTINGS)
def test_a_target_inside_another_dialects_attribute_is_read(frame):
    def nested(capabilities):
        return frame.replace("TARGET", environment(capabilities))

    assert messages(nested("Shader")) == []
    assert messages(nested("Shadr")) == ["unknown capability 'Shadr'; did you mean 'Shader'?"]
    assert "Matrix" in hover(*at_cursor(nested("Sha$0der")), True).text
    offered = {item.label for item in complete(*at_cursor(nested("Shader, $0"))).items}
    assert "Float16" in offered
    assert "Shader" not in offered


@pytest.mark.parametrize(
    ("head", "tail"),
    [
        ('parcel.variant @a target(<"gpu", {spirv.target_env = TARGET}>) {', "}"),
        ('"parcel.variant"() <{spirv.target_env = TARGET}> ({', "}) : () -> ()"),
    ],
)
def test_it_is_not_the_target_of_the_ops_inside(head, tail):
    text = f"{head}\n%wide = spirv.Undef : f64\n{tail}".replace("TARGET", environment("Shader"))
    assert messages(text) == []
    around = f"module attributes {{spirv.target_env = {environment('Kernel')}}} {{\n{text}\n}}"
    assert messages(around) == ["f64 needs the capability Float64"]


STORAGE_ONLY = """spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, StorageBuffer16BitAccess], []> {
      spirv.GlobalVariable @data bind(0, 0) : !spirv.ptr<!spirv.struct<(f16 [0])>, StorageBuffer>
      spirv.func @main() "None" {
        %zero = spirv.Constant 0 : i32
        %data = spirv.mlir.addressof @data : !spirv.ptr<!spirv.struct<(f16 [0])>, StorageBuffer>
        %slot = spirv.AccessChain %data[%zero] : !spirv.ptr<!spirv.struct<(f16 [0])>, StorageBuffer>, i32
          -> !spirv.ptr<f16, StorageBuffer>
        %half = spirv.Load "StorageBuffer" %slot : f16
        spirv.Return
      }
      spirv.EntryPoint "GLCompute" @main
      spirv.ExecutionMode @main "LocalSize", 1, 1, 1
    }"""


def test_requires_is_not_held_to_what_only_mlir_needs():
    assert messages(STORAGE_ONLY) == []
    assert complaint(STORAGE_ONLY) == ""


@pytest.mark.parametrize(("capabilities", "count"), [("Kernel", 1), ("Kernel, VectorAnyINTEL", 0)])
def test_vectors_of_any_length(capabilities, count):
    text = f"""module attributes {{spirv.target_env = {environment(capabilities)}}} {{
      func.func @f(%row: vector<128xf32>) {{
        %sum = arith.addf %row, %row : vector<128xf32>
        return
      }}
    }}"""
    assert [found.code for found in analyse(text).diagnostics()].count("not-convertible") == count


def test_an_enum_of_release_15_gains_its_brackets():
    check("#who = #spv<vendor AMD>", release=15)
    assert migrate("#who = #spv<vendor AMD>", 22, None).text == "#who = #spirv.vendor<AMD>"


@pytest.mark.parametrize("text", ["sim.unit @u\nmodel {\n}", "func.func @f() {\nsim.step\nreturns {\n}\nreturn\n}"])
def test_a_word_that_may_continue_another_op_is_no_misspelling(text):
    check(text)
