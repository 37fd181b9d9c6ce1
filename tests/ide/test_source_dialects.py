"""Hover, completion, signature help and inlay hints for gpu, arith and the other source dialects."""

import re

import pytest
from marks import analyse, at_cursor, no_crashes

from spv_lsp.dialect import releases, source_dialects
from spv_lsp.ide.completion.menu import complete
from spv_lsp.ide.completion.snippets import op_snippet
from spv_lsp.ide.hover.words import hover
from spv_lsp.ide.inlay_hints import inlay_hints
from spv_lsp.ide.signature import signature_help
from spv_lsp.spec.summaries import summary
from spv_lsp.syntax.ops.other_dialects import spec_of
from spv_lsp.syntax.statements import parse_template

ARGUMENTS = "%m: memref<8xf16>, %i: index, %v: vector<4xf32>, %n: i32"
BOUND = "attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>}"


def kernel(body, attributes=BOUND):
    return f"func.func @f({ARGUMENTS}) {attributes} {{\n  {body}\n  return\n}}"


def hovered(body, attributes=BOUND):
    return hover(*at_cursor(kernel(body, attributes)), markdown=False).text


def offered(body, attributes=BOUND):
    with no_crashes():
        return complete(*at_cursor(kernel(body, attributes))).items


@pytest.mark.parametrize("attributes", [BOUND, ""])
def test_hover_on_an_op_shows_its_syntax_and_what_it_does(attributes):
    text = hovered("%x = memref.lo$0ad %m[%i] : memref<8xf16>", attributes)
    assert text.startswith("%result = memref.load %memref[%indices...] : memref-type\n\nReads the element of a buffer")
    assert "https://mlir.llvm.org/docs/Dialects/MemRef/" in text


def test_hover_names_the_attributes_that_an_op_needs_in_its_dictionary():
    text = hovered("%x = vector.extract_strided$0_slice %v")
    assert "%source {offsets = ..., sizes = ..., strides = ...} : source-type to result-type" in text


def test_hover_on_a_keyword_lists_the_others():
    assert hovered("%x = gpu.thread_id $0y").startswith("Dimension y\n\nOthers x and z")


@pytest.mark.parametrize("attributes", [BOUND, ""])
def test_values_have_their_types_in_host_code_too(attributes):
    body = """%x = memref.load %m[%i] : memref<8xf16>
              %less = arith.cmpf olt, %v, %v : vector<4xf32>
              %id = gpu.thread_id x"""
    hints = inlay_hints(analyse(kernel(body, attributes)), 0, 9)
    assert [hint.type for hint in hints] == ["f16", "vector<4xi1>", "index"]
    assert hovered(f'{body}\n"use.it"(%$0x) : (f16) -> ()', attributes).startswith("%x : f16")
    assert hovered("scf.for %$0j = %n to %n step %n : i32 {\n  }", attributes).split("\n")[0] == "%j : i32"


def test_ops_are_offered_in_a_kernel_and_elsewhere_by_their_dialect():
    items = {item.label: item for item in offered("%x = $0")}
    assert items["math.sqrt"].snippet == "math.sqrt ${1:%operand} : ${2:result-type}"
    assert items["math.sqrt"].rank < items["gpu.launch"].rank
    assert "memref.store" not in items
    assert "math.sqrt" not in {item.label for item in offered("%x = $0", "")}
    assert "math.sqrt" in {item.label for item in offered("%x = math.$0", "")}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("%x = gpu.thread_id $0", ["x", "y", "z"]),
        ("%x = arith.addi %n, %n overflow<nsw, $0> : i32", ["none", "nuw"]),
        ("%x = vector.reduction $0", ["<add>", "<mul>"]),
    ],
)
def test_keywords_are_offered(body, expected):
    assert [item.text or item.label for item in offered(body)][: len(expected)] == expected


def test_an_operand_of_the_right_type_and_its_type_come_first():
    assert offered("%x = memref.load $0")[0].label == "%m"
    assert offered("%x = memref.load %m[$0]")[0].label == "%i"
    assert offered("%x = memref.load %m[%i] : $0")[0].label == "memref<8xf16>"


def test_signature_help_follows_the_cursor():
    found = signature_help(*at_cursor(kernel("%x = math.fpowi %v, $0")))
    active = found.parameters[found.active]
    assert found.label[active.start : active.end] == "%rhs"
    assert active.description.startswith("a signless integer or index")


@pytest.mark.parametrize("release", [15, 22])
def test_every_op_has_a_summary_and_a_snippet_that_reads(release):
    dialect, broken = releases.load(release), {}
    for name in (op for source in source_dialects.NAMES for op in source_dialects.source_ops(dialect, source)):
        assert summary(source_dialects.source_op(dialect, name)), name
        if (spec := spec_of(name, dialect, bound_for_spirv=True)) and "lenient" not in spec.traits:
            text = re.sub(r"\$\{\d+(?::([^}]*)|\|(\w+)[^}]*)?\}", r"\1\2", op_snippet(spec, dialect, False))
            text = re.sub(r"\b(?:\w+-)?types?\b", "i32", re.sub(r"%\w+", "%", text)).replace(" value :", " 1 :")
            parsed = parse_template(text, dialect, {}, bound_for_spirv=True)
            if not parsed.complete and parsed.errors[0].code != "operand-count":  # a list of types is one i32 here
                broken[text] = parsed.errors[0].message
    assert broken == {}


@pytest.mark.parametrize(
    ("typed", "attributes", "asks_again"),
    [("g", "", True), ("gpu", "", True), ("gpu.", "", False), ("sp", "", False), ("g", BOUND, False)],
)
def test_a_list_that_lacks_the_ops_of_the_dialect_being_typed_is_incomplete(typed, attributes, asks_again):
    assert complete(*at_cursor(kernel(f"{typed}$0", attributes))).is_incomplete == asks_again


def test_the_ops_around_a_kernel_have_snippets_before_their_dialect_is_typed():
    snippets = {item.label: item.snippet for item in complete(*at_cursor("$0")).items}
    assert snippets["module"] == "module {\n\t${0}\n}"
    assert snippets["gpu.module"] == "gpu.module @${1:name} {\n\t${0}\n}"
    assert snippets["gpu.func"] == "gpu.func @${1:name}(${2}) {\n\t${0}\n}"
