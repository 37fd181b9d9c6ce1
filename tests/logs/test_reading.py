"""A log tells of each fault once, of what each pass changed, and of why the compiler failed."""

import random
import re

import pytest
from lsp_client import CAPABILITIES, Client
from marks import analyse
from tools import llvm_tool, mlir_opt, run_capped

from spv_lsp.ide.folding import folds
from spv_lsp.ide.locations import find_file
from spv_lsp.logs.comparison import compare
from spv_lsp.syntax.logs import Banner, banner_of
from spv_lsp.targets.target import target_of
from spv_lsp.text.source import Position, Range

SHADER = """\
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {{
  spirv.func @{name}() "None" {{
    {body}
    spirv.Return
  }}
}}
"""
DOUBLE = "%{} = spirv.Undef : f64"


def log(**dumps):
    return "".join(f"// -----// IR Dump After {name}: flag //----- //\n{text}\n" for name, text in dumps.items())


def shader(body="", name="f"):
    return SHADER.format(body=body, name=name)


def told(text):
    analysis = analyse(text)
    titles = {dump.start.line: dump.banner.title for dump in analysis.log.dumps.values()}
    return [
        (titles[max(line for line in titles if line <= found.range.start.line)], found.severity, found.message)
        for found in analysis.diagnostics()
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("After CSE (cse)", Banner("After CSE", "(cse)", False)),
        ("After CSEPass: cse", Banner("After CSEPass", "cse", False)),
        ("After ToSPIRV Failed: to-spirv{index-bits=32}", Banner("After ToSPIRV", "to-spirv{index-bits=32}", True)),
        ("Before a::(anonymous namespace)::B: b", Banner("Before a::(anonymous namespace)::B", "b", False)),
    ],
)
def test_banners(text, expected):
    assert banner_of(f"// -----// IR Dump {text} //----- //") == expected


def test_a_banner_with_very_long_options():
    assert banner_of(f"// -----// IR Dump After A Failed: a{{{'x=1 ' * 999}}} //----- //").failed


def test_a_fault_that_stays_is_told_once_where_it_came_in():
    text = log(A=shader(), B=shader(DOUBLE.format(0)), C=shader(DOUBLE.format(1)), D=shader(DOUBLE.format(2)))
    [(dump, severity, message)] = told(text)
    assert (dump, severity) == ("After B", "warning")
    assert message.endswith("Float64, which 'requires' lacks; it is still there in the last dump of this code, after D")


def test_a_requirement_that_repeats_in_a_function_is_told_once():
    (warning,) = analyse(log(A=shader("\n".join(map(DOUBLE.format, range(3)))))).diagnostics()
    assert warning.message.endswith("Float64, which 'requires' lacks (with more like it)")
    assert [note.range.start.line for note in warning.notes if note.message == "and here"] == [4, 5]


def test_what_a_later_pass_removes_is_no_error():
    wrong = shader("%0 = spirv.Undef : f32\n%1 = spirv.IAdd %0, %0 : f32")
    [(dump, severity, message)] = told(log(A=wrong, B=wrong, C=shader(name="other"), D=shader()))
    assert (dump, severity, message.rpartition("; ")[2]) == ("After A", "information", "it is gone after D")


def test_the_same_fault_in_another_function_is_another_fault():
    text = log(A=shader(DOUBLE.format(0)), B=shader(DOUBLE.format(0), name="g"))
    assert [(dump, severity) for dump, severity, _ in told(text)] == [("After A", "warning"), ("After B", "warning")]


def test_an_edit_of_a_later_dump_changes_what_is_said_of_an_earlier_one():
    analysis = analyse(log(A=shader(DOUBLE.format(0)), B=shader(DOUBLE.format(0))))
    assert [found.severity for found in analysis.diagnostics()] == ["warning"]
    analysis.edit(Range(Position(11, 0), Position(12, 0)), "")
    assert [found.severity for found in analysis.diagnostics()] == ["information"]


@pytest.mark.parametrize(
    ("after", "changed"),
    [
        ("%5 = load %a\n%6 = add %5, %5\n%7 = mul %6, %5\nstore %7", (0, 0)),
        ("%0 = load %a\n%1 = add %0, %0\n%2 = mul %1, %1\nstore %2", (1, 1)),
        ("%0 = load %a\n%1 = mul %0, %0\nstore %1", (1, 2)),
        ("%0 = load %a {fast}\n%1 = add %0, %0\n%2 = mul %1, %0\nstore %2", (1, 1)),
    ],
)
def test_renumbering_is_no_change(after, changed):
    before = ["%0 = load %a", "%1 = add %0, %0", "%2 = mul %1, %0", "store %2"]
    assert compare(before, after.split("\n"))[2:] == changed


def test_only_a_real_change_is_counted_in_random_code():
    generator = random.Random(0)
    for _ in range(50):
        operands = [generator.randrange(index + 1) for index in range(30)]
        lines = [f"%{index + 1} = op{generator.randrange(3)} %{used}" for index, used in enumerate(operands)]
        renumbered = [re.sub(r"%(\d+)", lambda name: f"%{int(name[1]) + 1}", line) for line in lines]
        assert compare(lines, renumbered)[2:] == (0, 0)
        renumbered[20] = re.sub(r"%\d+$", f"%{(operands[20] + 1) % 20 + 1}", renumbered[20])
        assert compare(lines, renumbered)[2:] == (1, 1)


TWO_FUNCTIONS = """
#map = affine_map<(d0) -> (d0 + 1)>
func.func @f(%a: index) -> (index, index) {
  %0 = affine.apply #map(%a)
  %1 = affine.apply #map(%a)
  return %0, %1 : index, index
}
func.func @g() { return }
"""


@pytest.mark.parametrize("release", [22, 24])
def test_a_pass_is_not_blamed_for_what_passes_on_its_functions_did(release):
    passes = "--pass-pipeline=builtin.module(symbol-dce,func.func(cse),symbol-dce)"
    text = mlir_opt(
        TWO_FUNCTIONS, passes, "--mlir-print-ir-after-all", "--mlir-print-debuginfo", release=release
    ).stderr
    summaries = [step.summary for step in analyse(text).log.steps.values()]
    assert summaries == ["first dump of this op", "+1 -2 lines", "no change", "no change"]


def test_the_lens_the_diff_and_the_outline_over_lsp():
    text = log(A=shader(DOUBLE.format(0)), B=shader(DOUBLE.format(1)), C=shader("%0 = spirv.Undef : f32"))
    with Client(CAPABILITIES | {"experimental": {"showsDiffs": True}}) as client:
        client.open(text)
        lenses = [lens["command"] for lens in client.request("textDocument/codeLens", client.document())]
        lenses = [lens for lens in lenses if not lens["title"].startswith("Needs")]
        assert [(lens["title"], lens["command"]) for lens in lenses] == [
            ("first dump of this op", ""), ("no change", ""), ("+1 -1 lines", "spv-lsp.showChanges"),
        ]  # fmt: skip
        changes = client.request("workspace/executeCommand", lenses[2])
        assert changes == {
            "title": "After C",
            "before": shader(DOUBLE.format(0)),
            "after": shader("%0 = spirv.Undef : f32"),
        }
        symbols = client.request("textDocument/documentSymbol", client.document())
        assert [(entry["detail"], entry.get("tags")) for entry in symbols] == [
            ("flag", None),
            ("no change", [1]),
            ("flag", None),
        ]


def test_no_fold_hides_an_error():
    text = log(A=shader()) + "k.mlir:1:1: warning: odd\n  a\n  ^\nk.mlir:2:1: error: no\n  b\n  ^\n" + shader(name="g")
    error_line = text.split("\n").index("k.mlir:2:1: error: no")
    shown = folds(analyse(text))
    assert (0, error_line - 1) in [fold[:2] for fold in shown]
    assert [fold for fold in shown if fold.first < error_line <= fold.last] == []


def test_a_link_passes_over_a_log_with_the_name_of_its_source(tmp_path):
    source, saved = tmp_path / "k.mlir", tmp_path / "logs" / "k.mlir"
    saved.parent.mkdir()
    saved.write_text("")
    assert find_file("k.mlir", saved) is None
    source.write_text("")
    assert find_file("k.mlir", saved) == source


DEVICE = (
    '#iree_gpu.target<arch = "phone", features = "spirv:v1.3,cap:Shader", wgp = <compute = fp32|int32|int8, '
    "storage = b32, subgroup = shuffle, subgroup_size_choices = [16], max_workgroup_sizes = [64, 64, 64], "
    "max_thread_count_per_workgroup = 64, max_workgroup_memory_bytes = 1024, max_workgroup_counts = [9, 9, 9]>>"
)
VARIANT = f"""\
#target = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {{iree_codegen.target_info = {DEVICE}}}>
hal.executable @e {{
  hal.executable.variant public @v target(#target) {{
    builtin.module {{
      BODY
    }}
  }}
}}
"""
BYTES = "memref<?xi8, #spirv.storage_class<StorageBuffer>>"


def test_irees_device_is_the_target_where_no_other_stands():
    text = VARIANT.replace(
        "BODY", shader(DOUBLE.format(0)).replace(" requires #spirv.vce<v1.0, [Shader, Linkage], []>", "")
    )
    messages = [(found.severity, found.message) for found in analyse(text).diagnostics()]
    assert messages == [("warning", "f64 needs the capability Float64, which the device phone lacks")]


def test_a_store_of_a_byte_is_explained_by_the_device():
    body = f"func.func @f(%v: i8, %m: {BYTES}, %i: index) {{\n  demo.store %v, %m[%i] : {BYTES}\n  return\n}}"
    quoted = f'"demo.store"(%v, %m, %i) : (i8, {BYTES}, index) -> ()'
    text = (
        log(A=VARIANT.replace("BODY", body))
        + f"k.mlir:1:1: error: failed to legalize operation 'demo.store': {quoted}\n"
    )
    [(_, severity, message)] = told(text)
    assert severity == "error"
    assert message.startswith(
        "i8 in a StorageBuffer needs the capability StorageBuffer8BitAccess, which the device phone"
    )


@pytest.mark.parametrize("storage", ["b32", "b32|b16|b8"])
def test_iree_makes_the_same_target_of_its_device(storage):
    text = VARIANT.replace("BODY", "func.func @f() { return }").replace("= b32", f"= {storage}, dot = dp4xi8toi32")
    text = text.replace(", dot = dp4xi8toi32, subgroup = shuffle", ", subgroup = shuffle, dot = dp4xi8toi32")
    nested = "hal.executable(hal.executable.variant(builtin.module(iree-spirv-convert-gpu-target)))"
    passes = f"--pass-pipeline=builtin.module({nested})"
    theirs = re.search(r"#spirv.target_env<.*?limits<.*?>>", mlir_opt(text, passes, release=24).stdout)[0]
    targets = []
    for attributes in ("", f"attributes {{spirv.target_env = {theirs}}}"):
        analysis = analyse(
            text.replace("func.func @f() { return }", f"spirv.module Logical GLSL450 {attributes} {{\n}}")
        )
        module = next(op for op in analysis.document.statements() if op.parsed.name == "spirv.module")
        target = target_of(module, None)
        targets.append((target.version, target.capabilities, target.extensions, target.limits.shared_memory))
    assert targets[0] == targets[1]


def elementwise(type_, op):
    tensor = f"tensor<64x{type_}>"
    return f"func.func @main(%a: {tensor}) -> {tensor} {{\n  %r = {op} %a : {tensor}\n  return %r : {tensor}\n}}"


def iree_log(text):
    flags = ["--iree-hal-target-device=vulkan", "--iree-vulkan-target=vp_android_baseline_2022", "-o", "/dev/null"]
    flags += ["--iree-input-demote-f64-to-f32=false", "--mlir-print-ir-after-all", "--mlir-disable-threading"]
    return run_capped([llvm_tool("iree-compile", 24), "-", *flags], text).stderr


MATMUL = """
func.func @main(%a: tensor<8x64xf16>, %b: tensor<64x64xf16>, %c: tensor<8x64xf16>) -> tensor<8x64xf16> {
  %r = linalg.matmul ins(%a, %b : tensor<8x64xf16>, tensor<64x64xf16>) outs(%c : tensor<8x64xf16>) -> tensor<8x64xf16>
  return %r : tensor<8x64xf16>
}"""


@pytest.mark.parametrize(
    ("source", "op", "cause"),
    [
        (elementwise("f64", "math.sqrt"), "hal.interface.binding.subspan", "f64 needs the capability Float64"),
        (elementwise("f32", "math.erfc"), "math.erfc", "it converts only in a kernel"),
        (MATMUL, "vector.bitcast", "needs the capability Float16"),
    ],
    ids=["double", "erfc", "halves"],
)
def test_the_only_error_in_a_failed_compilation_names_the_cause(source, op, cause):
    analysis = analyse(iree_log(source))
    (error,) = analysis.diagnostics()
    assert (error.code, analysis.source.slice(*error.range)) == ("compiler-error", op)
    assert cause in error.message
    failure = next(dump for dump in analysis.log.dumps.values() if dump.banner.failed)
    assert error.range.start < error.notes[0].range.start < failure.start.start


def test_an_edit_keeps_the_steps_that_it_does_not_bear_on():
    analysis = analyse(log(A=shader(), B=shader(DOUBLE.format(0)), C=shader(DOUBLE.format(0)), D=shader()))
    before = list(analysis.log.steps.values())
    assert before[2].changed_nothing
    line = before[1].dump.start.line + 3
    analysis.edit(Range(Position(line, 0), Position(line, 99)), "    %0 = spirv.Undef : f32")
    after = list(analysis.log.steps.values())
    assert [old is new for old, new in zip(before, after, strict=True)] == [True, False, False, True]
    assert after[2].summary == "+1 -1 lines"
