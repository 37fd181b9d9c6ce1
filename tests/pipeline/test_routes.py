"""What is said of a kernel under a known pipeline, and that mlir-opt agrees."""
# ruff: noqa: E501

import re

import pytest
from gpu_kernels import ABI, KERNEL, kernel
from lowered import FINISH, derived, fault, said
from marks import analyse, at_cursor
from tools import mlir_opt

from spv_lsp.ide.references import find_definition
from spv_lsp.pipeline.parser import parse_pipeline, passes_of_text
from spv_lsp.pipeline.vulkan_runner import expanded
from spv_lsp.text.source import Position, Range

GPU = "convert-gpu-to-spirv"
MATH = "gpu.module(convert-math-to-spirv)"
NESTED = f"gpu.module({FINISH})"


def updating(lines, of="f32", **details):
    """A kernel that loads %v and stores %r."""
    body = f"%v = memref.load %m[%i] : memref<32x{of}>\n{lines}\nmemref.store %r, %m[%i] : memref<32x{of}>"
    return kernel(body, f"%m: memref<32x{of}>", **details)


def target_moved(text, place):
    """To the gpu.module, as its `attribute` or in its `list`, or `away`."""
    target = re.search(r", spirv.target_env = (.*>>)\}", text)
    written = {"attribute": f"attributes {{spirv.target_env = {target[1]}}} ", "list": f"[{target[1]}] ", "away": ""}
    return text.replace(target[0], "}").replace("@kernels ", f"@kernels {written[place]}")


def whole(passes):
    return f"builtin.module({passes})"


SQUARE = "%r = arith.mulf %v, %v : f32"
COPY, EXP = updating(SQUARE), updating("%r = math.exp %v : f32")
OPENCL = updating(SQUARE, triple=KERNEL)
DOUBLES = updating("%r = math.sqrt %v : f64", "f64", triple="v1.3, [Shader, Float64], []")
HALVES = updating("%r = math.exp %v : f16", "f16")
ROW = "memref<8xf32, strided<[1], offset: ?>>"
VIEW = kernel(
    f"%row = memref.subview %m[%i, 0] [1, 8] [1, 1] : memref<32x8xf32> to {ROW}\n"
    f"%v = memref.load %row[%zero] : {ROW}\n%next = arith.constant 1 : index\nmemref.store %v, %row[%next] : {ROW}",
    "%m: memref<32x8xf32>",
)
LAUNCH = kernel("").partition("  gpu.module")[0] + (
    """func.func @main(%m: memref<32xf32>) {
  %one = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%x = %one, %y = %one, %z = %one)
             threads(%tx, %ty, %tz) in (%a = %one, %b = %one, %c = %one) {
    %v = memref.load %m[%tx] : memref<32xf32>
    memref.store %v, %m[%tx] : memref<32xf32>
    gpu.terminator
  }
  return
}
}"""
)
ATTACH = "spirv-attach-target{caps=Shader exts=SPV_KHR_storage_buffer_storage_class}"
SUBGROUP = "%s = gpu.subgroup_id : index\n%w = memref.load %m[%s] : memref<32xf32>\n"
SUBGROUPS = "v1.3, [Shader, GroupNonUniformArithmetic], []"
GPU_32, GPU_64 = f"{GPU},{FINISH}", f"{GPU}{{use-64bit-index=true}},{FINISH}"

# A text, a pipeline that fails, the start and a part of what is said then, and a pipeline that works.
MENDED_BY_PASSES = {
    "missing": (EXP, GPU_32, "error", "--convert-math-to-spirv on the gpu.module, before --convert-gpu", f"{MATH},{GPU_32}"),
    "late": (EXP, f"{GPU},{MATH},{FINISH}", "error", "too late", f"convert-math-to-spirv,{GPU_32}"),
    "elsewhere": (EXP, f"func.func(convert-math-to-spirv),{GPU_32}", "error", "only on func.func", f"{MATH},{GPU_32}"),
    "rewrite": (VIEW, GPU_32, "error", "--fold-memref-alias-ops and then --lower-affine", f"fold-memref-alias-ops,lower-affine,{GPU_32}"),
    "early": (
        kernel(f"%row = memref.subview %m[%i, 0] [1, 8] [1, 1] : memref<32x8xf32> to {ROW}\nlinalg.fill ins(%x : f32) outs(%row : {ROW})", "%m: memref<32x8xf32>, %x: f32"),
        f"fold-memref-alias-ops,convert-linalg-to-loops,lower-affine,{GPU_32}", "information", "too early",
        f"convert-linalg-to-loops,fold-memref-alias-ops,lower-affine,{GPU_32}",
    ),
    "leftover": (
        updating("%r = math.exp2 %v : f32"), f"{MATH},math-expand-ops,{GPU_32}", "information", "math.exp of math.exp2",
        f"math-expand-ops,{MATH},{GPU_32}",
    ),
    "cast": (HALVES, f"{MATH},{GPU_32}", "error", "--math-extend-to", f"math-extend-to-supported-types,{MATH},{GPU_32}"),
    "split": (COPY, f"map-memref-spirv-storage-class,convert-memref-to-spirv,{GPU_32}", "information", "leave it out", GPU_32),
    "unseen target": (target_moved(DOUBLES, "attribute"), f"convert-math-to-spirv,{GPU_32}", "error", "nest it", f"{MATH},{GPU_32}"),
    "wide index": (COPY, GPU_64, "error", "index becomes i64, which needs the capability Int64", GPU_32),
    "narrow index": (
        updating("%big = arith.constant 4294967296 : index\n%r = arith.index_cast %big : index to i64", "i64", triple="v1.3, [Shader, Int64], []"),
        GPU_32, "error", "use-64bit-index", GPU_64,
    ),
    "no emulation": (
        updating("%h = arith.truncf %v : f32 to f16\n%s = arith.mulf %h, %h : f16\n%r = arith.extf %s : f16 to f32"),
        f"convert-arith-to-spirv{{emulate-lt-32-bit-scalar-types=false}},{GPU_32}", "error", "Float16", GPU_32,
    ),
    "client API": (
        target_moved(OPENCL, "attribute"), f"map-memref-spirv-storage-class,{GPU},{NESTED}", "error", "client-api=opencl",
        f"map-memref-spirv-storage-class{{client-api=opencl}},{GPU},{NESTED}",
    ),
    "no target": (target_moved(COPY, "away"), GPU_32, "error[missing-target]", "no target", f"{ATTACH},{GPU_32}"),
    "attached": (
        updating("%r = arith.mulf %v, %v : f64", "f64", triple="v1.3, [Shader, Float64], []"), f"{ATTACH},{GPU_32}", "error",
        "Float64, which the target of --spirv-attach-target lacks", f"{ATTACH[:-1]} module=other.*}},{GPU_32}",
    ),
    "no conversion": (COPY, "canonicalize", "warning[incomplete-pipeline]", f"run --{GPU}", GPU_32),
    "no triple": (COPY, f"{GPU},spirv.module(spirv-lower-abi-attrs)", "warning", "no --spirv-update-vce", GPU_32),
    "nested result": (OPENCL, GPU_32, "warning", "run gpu.module(spirv.module(spirv-lower-abi-attrs))", f"{GPU},{NESTED}"),
    "no ABI": (updating(SQUARE, tail="kernel"), GPU_32, "error", "entry_point_abi", f"gpu.module(test-spirv-entry-point-abi),{GPU_32}"),
    "not outlined": (LAUNCH, GPU_32, "warning", "--gpu-kernel-outlining before", f"gpu-kernel-outlining,gpu.module(test-spirv-entry-point-abi),{GPU_32}"),
}  # fmt: skip


@pytest.mark.parametrize("name", MENDED_BY_PASSES)
def test_what_another_pipeline_mends(name):
    text, failing, start, part, working = MENDED_BY_PASSES[name]
    environment = "spv1.3" if "Kernel" in text else "vulkan1.3"
    assert any(line.startswith(start) and part in line for line in said(text, failing))
    assert [line for line in said(text, working) if "miscompiled" not in line] == []
    assert fault(text, whole(failing), environment) and not fault(text, whole(working), environment)


@pytest.mark.parametrize(
    ("broken", "part", "mended"),
    [
        (updating(SQUARE, triple="v1.5, [Shader], []"), "then chooses 1.0", COPY),
        (
            updating(f"{SUBGROUP}%r = arith.addf %v, %w : f32", triple=SUBGROUPS),
            "overlooks built-ins",
            updating(f"{SUBGROUP}%r = gpu.subgroup_reduce add %w : (f32) -> f32", triple=SUBGROUPS),
        ),
    ],
)
def test_what_the_deduced_triple_spoils(broken, part, mended):
    [warning] = said(broken)
    assert warning.startswith("warning[invalid-after-lowering]") and part in warning
    assert said(mended) == said(broken, f"{GPU},spirv.module(spirv-lower-abi-attrs,our-own-triple)") == []
    assert fault(broken, whole(GPU_32)) and not fault(mended, whole(GPU_32))


@pytest.mark.parametrize("release", [16, 22])
def test_the_passes_that_are_derived_for_a_launch(release):
    assert not fault(LAUNCH, derived(LAUNCH, release=release), release=release)


def test_a_release_whose_entry_points_list_no_buffers():
    text = updating(SQUARE, triple="v1.5, [Shader], []")
    assert said(text, release=19) == [] and not fault(text, whole(GPU_32), release=19)


def test_nothing_is_claimed_after_an_unknown_pass():
    text = updating("%r = math.erf %v : f64", "f64")
    assert said(text, "--convert-math-to-spirvv --convert-gpu-to-spirv") == [
        "information[unknown-pass]: the pipeline has the unknown pass 'convert-math-to-spirvv', so the conversion is "
        "not checked; did you mean 'convert-math-to-spirv'?"
    ]
    assert said(text, f"func.func(our-own),{GPU_32}")[0].startswith("error")


def test_an_op_that_a_pass_may_remove_is_no_error():
    dead = updating(f"%e = math.exp %v : f32\n%twice = arith.addf %e, %e : f32\n{SQUARE}")
    assert [line[:11] for line in said(dead, f"canonicalize,{GPU_32}")] == ["information"]
    assert not fault(dead, whole(f"canonicalize,{GPU_32}"))
    assert said(EXP, f"canonicalize,{GPU_32}")[0].startswith("error")


def test_an_op_of_any_other_dialect_is_named():
    text = updating('%r = "mine.scale"(%v) : (f32) -> f32')
    assert re.match("information.*mine.scale has no conversion", *said(text))
    assert re.match("error.*mine.scale has no conversion", *said(text, GPU_32))
    assert said(text.replace('"mine.scale"(%v) : (f32) -> f32', "mine"), GPU_32)[1:] == []  # half typed


def test_run_lines_come_before_the_setting_and_follow_edits():
    analysis = analyse(f"// RUN: mlir-opt %s --{GPU}\n{EXP}", pipeline=parse_pipeline(f"{MATH},{GPU_32}"))
    assert [(found.code, found.severity) for found in analysis.diagnostics()] == [("needs-earlier-pass", "error")]
    place = Position(0, len("// RUN: mlir-opt %s "))
    analysis.edit(Range(place, place), "--convert-math-to-spirv ")
    assert analysis.diagnostics() == []


def test_a_lit_test_without_a_target_fails_only_where_the_default_does():
    run = f"// RUN: mlir-opt %s --{GPU}\n"
    plain, with_buffer = (run + target_moved(text, "away") for text in (kernel(""), COPY))
    assert said(plain) == [] and mlir_opt(plain, f"--{GPU}").returncode == 0
    assert said(with_buffer)[0].startswith("error[missing-target]") and mlir_opt(with_buffer, f"--{GPU}").returncode


@pytest.mark.parametrize(
    ("text", "preset", "triple"),
    [
        (DOUBLES, None, "<v1.0, [Shader, Float64], [SPV_KHR_storage_buffer_storage_class]>, api=Vulkan"),
        (updating("%r = arith.mulf %v, %v : f16", "f16"), "vulkan1.3", "<v1.0, [Shader], [SPV_KHR_storage_b"),
        (EXP, "opencl3.0", "<v1.0, [Kernel, Addresses, Int64], []>, api=OpenCL"),
    ],
)
def test_the_fix_writes_a_short_target(text, preset, triple):
    analysis = analyse(target_moved(text, "away"), target=preset)
    [[edit]] = [fix.edits for found in analysis.diagnostics() if found.code == "missing-target" for fix in found.fixes]
    analysis.edit(*edit)
    mended = "".join(analysis.source.lines)
    assert triple in mended and "missing-target" not in str(said(mended))
    assert not fault(mended, whole(f"{MATH},{GPU_32},{NESTED}"), "spv1.0")


@pytest.mark.parametrize(("release", "is_read"), [(21, False), (22, True)])
def test_a_list_of_targets_is_read_from_release_22_on(release, is_read):
    text = target_moved(COPY, "list")
    assert (not said(text, GPU_32, release=release)) == (not fault(text, whole(GPU_32), release=release)) == is_read


def test_the_runner_for_vulkan_is_what_mlir_opt_runs():
    dumped = mlir_opt("", "--test-vulkan-runner-pipeline", "--dump-pass-pipeline").stderr
    theirs = passes_of_text(dumped[dumped.index("builtin.module") :])
    ours = expanded(parse_pipeline("vulkan-runner"), 22).passes
    for our, their in zip(ours, theirs, strict=False):
        assert (our.name, our.anchors) == (their.name, their.anchors)
        assert [our.option(key) for key, _ in our.options] == [their.option(key) for key, _ in our.options]


LAUNCHED = kernel("", "%m: memref<4xf32>")[:-2] + (
    """func.func @host(%m: memref<4xf32>, %n: index) {
  gpu.launch_func @kernels::@main blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%m : memref<4xf32>)
  return
}
}"""
)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("args(%m : memref<4xf32>)", "", "the kernel @main takes 1 argument (memref<4xf32>), but gets 0"),
        ("args(%m : memref<4xf32>)", "args(%n : index)", "argument 1 of the kernel @main has type memref<4xf32>"),
        ("::@main", "::@mian", "@kernels has no kernel @mian"),
        ("@kernels::", "@kernel::", "there is no gpu.module @kernel"),
        (f" kernel {ABI}", "", "@main is no kernel"),
    ],
)
def test_a_launch_is_held_against_its_kernel(right, wrong, message):
    text = LAUNCHED.replace(right, wrong)
    assert said(LAUNCHED) == [] and any(line.startswith("error") and message in line for line in said(text))
    assert mlir_opt(text).returncode == 1


def test_a_launch_of_a_kernel_for_another_backend_is_left_alone():
    text = LAUNCHED.replace("args(%m : memref<4xf32>)", "").replace("@kernels {", "@kernels [#nvvm.target] {")
    assert said(text.replace(ABI, "")) == []


def test_a_launch_of_a_kernel_that_is_serialized_already():
    binary = 'gpu.binary @binary [#gpu.object<#nvvm.target, "">]\nfunc.func @host'
    assert said(LAUNCHED.replace("func.func @host", binary).replace("@kernels::", "@binary::")) == []


@pytest.mark.parametrize("pipeline", [None, "vulkan-runner", f"canonicalize,{MATH},{GPU_32}"])
@pytest.mark.parametrize(
    "text",
    [VIEW, HALVES, LAUNCH, LAUNCHED, target_moved(DOUBLES, "away"), updating(f"{SUBGROUP}%r = math.exp2 %w : f32", triple="v1.5, [Shader, GroupNonUniform], []")],
    ids=["view", "halves", "launch", "launched", "no target", "deduced"],
)  # fmt: skip
def test_verdicts_follow_edits(text, pipeline):
    options, lines = {"pipeline": pipeline and parse_pipeline(pipeline), "release": 22}, text.split("\n")
    analysis = analyse(text, **options)
    before = analysis.diagnostics()
    for number, line in enumerate(lines):
        start = Position(number, 0)
        analysis.edit(Range(start, Position(number, len(line))), "")
        afresh = analyse("\n".join([*lines[:number], "", *lines[number + 1 :]]), **options)
        assert analysis.diagnostics() == afresh.diagnostics()
        analysis.edit(Range(start, start), line)
        assert analysis.diagnostics() == before


def test_the_definition_of_a_launch_is_its_kernel():
    analysis, position = at_cursor(LAUNCHED.replace("::@main", "::@ma$0in"))
    assert "gpu.func @main" in analysis.source.line(find_definition(analysis, position).start.line)
