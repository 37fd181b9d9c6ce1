"""Hold the verdicts on realistic kernels against mlir-opt and spirv-val, under the runners' pipelines and ours."""

import re
from pathlib import Path
from pprint import pformat

import pytest
from lowered import derived, faults, said
from marks import analyse

from spv_lsp.pipeline.parser import parse_pipeline
from spv_lsp.reports.pipeline import NoPipeline, pipeline_to_spirv

SUBGROUPS = "GroupNonUniformArithmetic, GroupNonUniformShuffle"
APIS = {
    "Vulkan": (
        f"v1.3, [Shader, Float64, Int64, {SUBGROUPS}], [SPV_KHR_storage_buffer_storage_class]",
        "workgroup_size = [64, 1, 1]",
        "vulkan1.3",
    ),
    "OpenCL": (f"v1.3, [Kernel, Addresses, Int8, Int64, Float16, Float64, Groups, {SUBGROUPS}], []", "", "spv1.3"),
}
CONSTANTS = "".join(f"%c{number} = arith.constant {number} : index\n" for number in (0, 1, 2, 8, 64))
KERNELS = re.findall(r"(?ms)^=== (\w+)(\(.*?\))\n(.*?)(?=^===|\Z)", Path(__file__).with_name("kernels.txt").read_text())
NEVER_CONVERT = "linalg_softmax matmul_of_vector_contract matmul_of_dynamic_shape sum_by_float_atomics complex_buffer"
INVALID_UNDER_VULKAN = """workgroup_reduction number_of_the_subgroup histogram copy_by_vector_loads quantize
    guard_with_branches"""
# The runners convert neither math nor affine ops, so their users run these first.
FIRST = "gpu.module(convert-linalg-to-loops,fold-memref-alias-ops,lower-affine,convert-math-to-spirv)"
SYCL = str(parse_pipeline("sycl-runner")).removeprefix("builtin.module(")[:-1]


def text_of(name, arguments, lines, api):
    triple, size, _ = APIS[api]
    beside, _, body = lines.rpartition("---\n")
    if name.startswith("launch"):
        code = f"func.func @main{arguments} {{\n{CONSTANTS}{body}return\n}}"
    else:
        abi = f"spirv.entry_point_abi = #spirv.entry_point_abi<{size}>"
        start = f"%t = gpu.thread_id x\n%b = gpu.block_id x\n{CONSTANTS}"
        kernel = f"gpu.func @{name}{arguments} kernel attributes {{{abi}}} {{\n{start}{body}gpu.return\n}}"
        code = f"gpu.module @kernels {{\n{beside}{kernel}\n}}"
    code = code.replace("$Shared", "#spirv.storage_class<Workgroup>").replace("$Own", "#spirv.storage_class<Function>")
    target = f"#spirv.target_env<#spirv.vce<{triple}>, api={api}, #spirv.resource_limits<>>"
    return f"module attributes {{gpu.container_module, spirv.target_env = {target}}} {{\n{code}\n}}\n"


def texts_for(api):
    return {kernel[0]: text_of(*kernel, api) for kernel in KERNELS}


def alarms(diagnostics):
    """Those that say that the build fails. What a kernel computes is not tried here."""
    return [line for line in diagnostics if not re.match(r"information|warning\[(miscompiled|data-race)", line)]


@pytest.mark.parametrize(
    ("api", "pipeline"),
    [
        ("Vulkan", "vulkan-runner"),
        ("Vulkan", f"{FIRST},test-vulkan-runner-pipeline"),
        ("OpenCL", "sycl-runner"),
        ("OpenCL", f"{FIRST},{SYCL}"),
    ],
)
def test_a_kernel_is_quiet_just_if_it_validates(api, pipeline):
    texts = texts_for(api)
    passes = pipeline_to_spirv(analyse("", pipeline=parse_pipeline(pipeline)))
    outcomes = faults([(text, passes) for text in texts.values()], APIS[api][2])
    wrong = {}
    for (name, text), fault in zip(texts.items(), outcomes, strict=True):
        diagnostics = said(text, pipeline, release=22)
        if not diagnostics if fault else alarms(diagnostics):
            wrong[name] = fault or diagnostics
    assert not wrong, pformat(wrong, width=300)
    assert 0 < outcomes.count("") < len(outcomes)


@pytest.mark.parametrize(
    ("api", "also_stopped", "invalid"),
    [
        ("Vulkan", "gelu_by_erf", INVALID_UNDER_VULKAN),
        ("OpenCL", "histogram", ""),
    ],
)
def test_the_derived_pipeline_leads_to_a_valid_binary(api, also_stopped, invalid):
    """Unless a warning has said that the result is invalid."""
    texts = texts_for(api)
    pipelines = {name: derived(text, release=22) for name, text in texts.items()}
    names = [name for name, pipeline in pipelines.items() if not isinstance(pipeline, NoPipeline)]
    outcomes = dict(zip(names, faults([(texts[name], pipelines[name]) for name in names], APIS[api][2]), strict=True))
    warned = {name: alarms(said(texts[name], str(pipelines[name]), release=22)) for name in names}
    wrong = {name: fault or warned[name] for name, fault in outcomes.items() if bool(fault) != bool(warned[name])}
    assert not wrong, pformat(wrong, width=300)
    stopped = {name: pipeline.reason for name, pipeline in pipelines.items() if name not in names}
    assert set(stopped) == {*NEVER_CONVERT.split(), also_stopped}, pformat(stopped, width=300)
    assert {name for name in names if outcomes[name]} == set(invalid.split())
