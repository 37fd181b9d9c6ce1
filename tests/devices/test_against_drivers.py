"""Our verdict on a real driver's export, against what that driver and Khronos's validation layer make of a pipeline."""

import json
import os
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from devices.rule_cases import CASES
from devices.shaders import (
    BLOCK,
    Shader,
    arithmetic,
    descriptors,
    float_modes,
    image,
    listing,
    located,
    shared_atomic,
    storing,
    two_stages,
    using,
)
from marks import analyse
from tools import llvm_tool, mlir_opt, program

import spv_lsp
from spv_lsp.devices.files import load_devices
from spv_lsp.reports.module import as_json

VULKAN_DATA = Path("/usr/share/vulkan")
POCL = Path("/etc/OpenCL/vendors/pocl.icd")
LOWERING = ("--convert-gpu-to-spirv", "--spirv-lower-abi-attrs", "--spirv-update-vce")
VERTEX_SHADER = """spirv.func @vertex() "None" {
      spirv.Return
    }
    spirv.EntryPoint "Vertex" @vertex
"""


def sized(*size):
    return Shader(modes=(f'"LocalSize", {", ".join(map(str, size))}',))


def after_a_vertex_shader(shader):
    return shader._replace(declarations=VERTEX_SHADER + shader.declarations)


def shaders(limits):
    """For each feature or limit, a shader that lavapipe takes and one that it does not."""
    add = "%sum = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %one : i32 -> i32"
    clustered = (
        "%sum = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %one cluster_size(%one) : i32, i32 -> i32"
    )
    dot = "%dot = spirv.SDot %one, %one, <PackedVectorFormat4x8Bit> : i32 -> i32"
    rotate = "%next = spirv.GroupNonUniformRotateKHR <Subgroup> %one, %one : i32, i32 -> i32"
    invocations, (_, _, depth) = limits["maxComputeWorkGroupInvocations"], limits["maxComputeWorkGroupSize"]
    subgroup_size = limits["maxSubgroupSize"]

    def shared(size):
        return using("Workgroup", f"!spirv.array<{size // 4} x i32>")

    def pushed(size):
        return using("PushConstant", f"!spirv.array<{size // 4} x i32, stride=4>")

    def bound(sets):
        return using("StorageBuffer", "i32", f"bind({sets - 1}, 0)")

    def many(resource, storage_class="UniformConstant"):
        return lambda count: descriptors(count, resource, storage_class)

    def subgroups_of(size, invocations=64):
        return Shader(abi=f"workgroup_size = [{invocations}, 1, 1], subgroup_size = {size}")

    def vertex_outputs(components):
        return listing("Vertex", located(0, f"!spirv.array<{components // 4} x vector<4xf32>>", "Output"))

    def geometry(mode):
        return lambda count: after_a_vertex_shader(Shader("Geometry", stage="Geometry", modes=(f'"{mode}", {count}',)))

    def around(make, limit, step):
        return make(limits[limit]), make(limits[limit] + step)

    return {
        "invocations": (sized(invocations // 2, 2, 1), sized(invocations // 2 + 1, 2, 1)),
        "workgroup size": (sized(1, 1, depth), sized(1, 1, depth + 1)),
        "shared memory": around(shared, "maxComputeSharedMemorySize", 4),
        "push constants": around(pushed, "maxPushConstantsSize", 4),
        "descriptor sets": around(bound, "maxBoundDescriptorSets", 1),
        "storage buffers": around(descriptors, "maxPerStageDescriptorStorageBuffers", 1),
        "uniform buffers": around(many(BLOCK, "Uniform"), "maxPerStageDescriptorUniformBuffers", 1),
        "storage images": around(many(image()), "maxPerStageDescriptorStorageImages", 1),
        "sampled images": around(many(image(use="NeedSampler")), "maxPerStageDescriptorSampledImages", 1),
        "samplers": around(
            many(f"!spirv.sampled_image<{image(use='NeedSampler')}>"), "maxPerStageDescriptorSamplers", 1
        ),
        "indexed by a variable": (
            descriptors(2, index="%chosen", capabilities="StorageBufferArrayDynamicIndexing"),
            descriptors(2, image(), "UniformConstant", "%chosen", capabilities="StorageImageArrayDynamicIndexing"),
        ),
        "subgroup size": (subgroups_of(subgroup_size), subgroups_of(2 * subgroup_size)),
        "subgroups in a workgroup": (
            subgroups_of(subgroup_size, subgroup_size * limits["maxComputeWorkgroupSubgroups"]),
            subgroups_of(subgroup_size, subgroup_size * (limits["maxComputeWorkgroupSubgroups"] + 1)),
        ),
        "vertex outputs": around(vertex_outputs, "maxVertexOutputComponents", 4),
        "geometry vertices": around(geometry("OutputVertices"), "maxGeometryOutputVertices", 1),
        "geometry invocations": around(geometry("Invocations"), "maxGeometryShaderInvocations", 1),
        "an output for each input": (two_stages("f32", "f32"), two_stages("f32", "f32", location=1)),
        "the type of an input": (two_stages("vector<4xf32>", "vector<2xf32>"), two_stages("i32", "f32")),
        "subgroup operations by kind": (
            Shader("GroupNonUniformArithmetic", add),
            Shader("GroupNonUniformArithmetic GroupNonUniformClustered", clustered),
        ),
        "subgroup operations by stage": (
            Shader("GroupNonUniformArithmetic", add),
            Shader("GroupNonUniformArithmetic", add, stage="Vertex"),
        ),
        "16-bit storage": (
            using("StorageBuffer", "f16", "bind(0, 0)", capabilities="StorageBuffer16BitAccess"),
            Shader("StorageInputOutput16"),
        ),
        "float atomics": (
            shared_atomic("f32", "AtomicFloat32AddEXT"),
            shared_atomic("f64", "Float64 AtomicFloat64AddEXT"),
        ),
        "rounding": (float_modes("RoundingModeRTE 32"), float_modes("RoundingModeRTZ 32")),
        "special values": (float_modes("SignedZeroInfNanPreserve 32"), float_modes("DenormPreserve 32")),
        "dynamic indexing": (Shader("StorageBufferArrayDynamicIndexing"), Shader("SampledImageArrayDynamicIndexing")),
        "images": (Shader("ImageGatherExtended"), Shader("MinLod")),
        "instructions of an extension": (
            Shader("DotProduct DotProductInput4x8BitPacked", dot, extensions="SPV_KHR_integer_dot_product"),
            Shader("GroupNonUniformRotateKHR", rotate, extensions="SPV_KHR_subgroup_rotate"),
        ),
        "an extension alone": (
            Shader(extensions="SPV_KHR_shader_ballot"),
            Shader(extensions="SPV_AMD_shader_ballot"),
        ),
        "f16": (arithmetic("Float16", "f16"),),
        "f64": (arithmetic("Float64", "f64"),),
        "i8": (arithmetic("Int8", "i8"),),
        "i16": (arithmetic("Int16", "i16"),),
        "i64": (arithmetic("Int64", "i64"),),
        "a vertex shader": (Shader(stage="Vertex"),),
    }


# Each is taken by lavapipe, and refused once the host leaves this feature off.
BY_FEATURE = {
    "vertexPipelineStoresAndAtomics": storing("Vertex"),
    "fragmentStoresAndAtomics": after_a_vertex_shader(storing("Fragment")),
    "shaderSharedInt64Atomics": CASES["64-bit atomics"].shader,
    "shaderSubgroupExtendedTypes": CASES["subgroup types"].shader,
}


def run(command, **more):
    finished = subprocess.run(command, capture_output=True, timeout=120, check=False, **more)
    assert finished.returncode == 0, finished.stderr.decode(errors="replace")
    return finished.stdout


@pytest.fixture(scope="module")
def lavapipe(tmp_path_factory):
    """Its export, and the environment in which it is the only driver."""
    drivers = sorted(VULKAN_DATA.glob("icd.d/lvp_icd*.json"))
    if not drivers or not any(VULKAN_DATA.glob("explicit_layer.d/*khronos_validation.json")):
        pytest.skip("lavapipe or the validation layer is missing")
    folder = tmp_path_factory.mktemp("lavapipe")
    environment = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
    # The layer keeps a cache of the shaders that it has passed.
    environment |= {"VK_ICD_FILENAMES": str(drivers[0]), "XDG_CACHE_HOME": str(folder), "NODEVICE_SELECT": "1"}
    run([program("vulkaninfo"), "--json", "-o", folder / "lavapipe.json"], env=environment)
    return folder / "lavapipe.json", environment


def on_lavapipe(lavapipe, folder, jobs):
    """Each job of create_pipelines.py is given by a module's `text`, whose report and binary are made here."""
    pytest.importorskip("vulkan")
    for number, job in enumerate(jobs):
        text, job["path"] = job.pop("text"), str(folder / f"{number}.spv")
        (job["report"],) = (module for modules in as_json(analyse(text)).values() for module in modules)
        if "gpu.module" in text:
            text = lowered(text)
        elif "entry_point_abi" in text:
            text = sized(*job["report"]["entry_points"][0]["workgroup_size"]).text()
        serialize = [llvm_tool("mlir-translate"), "--no-implicit-module", "--serialize-spirv", "-o", job["path"]]
        run(serialize, input=text.encode())
    judge = [sys.executable, Path(__file__).with_name("create_pipelines.py")]
    return json.loads(run(judge, input=json.dumps(jobs).encode(), env=lavapipe[1]))


def lowered(text):
    result = mlir_opt(text, *LOWERING)
    assert result.stderr == ""
    return result.stdout[result.stdout.index("spirv.module") : result.stdout.index("  gpu.module")]


def verdict(text, export):
    (module,) = as_json(analyse(text, devices=load_devices([export]).devices))["modules"]
    return module["devices"][0]["verdict"]


def test_our_verdict_is_that_of_the_validation_layer(lavapipe, tmp_path):
    export = lavapipe[0]
    properties = json.loads(export.read_text())["capabilities"]["device"]["properties"]
    sides = shaders(
        properties["VkPhysicalDeviceProperties"]["limits"] | properties["VkPhysicalDeviceVulkan13Properties"]
    )
    cases = {(name, not side): shader for name, pair in sides.items() for side, shader in enumerate(pair)}
    results = on_lavapipe(lavapipe, tmp_path, [{"text": shader.text()} for shader in cases.values()])

    for ((name, is_supported), shader), result in zip(cases.items(), results, strict=True):
        assert (not result["errors"]) == is_supported, f"{name}: the layer says {result['errors']}"
        said = [found for found in spv_lsp.check(shader.text()) if found.severity != "hint"]
        assert [found.message for found in said if is_supported or found.code != "api-not-named"] == [], name
        assert verdict(shader.text(), export) == ("yes" if is_supported else "no"), name


def test_the_layer_wants_the_features_that_we_name(lavapipe, tmp_path):
    pairs = [(feature, shader.text(), without) for feature, shader in BY_FEATURE.items() for without in ([], [feature])]
    results = on_lavapipe(lavapipe, tmp_path, [{"text": text, "without": without} for _, text, without in pairs])
    for (feature, text, without), result in zip(pairs, results, strict=True):
        assert bool(result["errors"]) == bool(without), f"{feature}: the layer says {result['errors']}"
        export = tmp_path / f"{feature}{len(without)}.json"
        export.write_text(
            lavapipe[0].read_text().replace(f'"{feature}": true', f'"{feature}": {json.dumps(not without)}')
        )
        assert verdict(text, export) == ("no" if without else "yes"), feature
        assert feature in [item["name"] for item in as_json(analyse(text))["modules"][0]["host"]["items"]]


@pytest.mark.parametrize(("storage_class", "limit"), [("Uniform", "Uniform"), ("StorageBuffer", "Storage")])
def test_the_range_of_a_buffer(lavapipe, tmp_path, storage_class, limit):
    properties = json.loads(lavapipe[0].read_text())["capabilities"]["device"]["properties"]
    most = properties["VkPhysicalDeviceProperties"]["limits"][f"max{limit}BufferRange"] // 16
    members = [f"!spirv.array<{count} x vector<4xi32>, stride=16>" for count in (most, most + 1)]
    texts = [using(storage_class, member, "bind(0, 0)").text() for member in members]
    results = on_lavapipe(lavapipe, tmp_path, [{"text": text, "run": {"buffers": {}}} for text in texts])
    assert [bool(result["errors"]) for result in results] == [False, True]
    assert [verdict(text, lavapipe[0]) for text in texts] == ["yes", "no"]


def packed(layout, *numbers):
    return struct.pack(layout, *numbers).hex()


def test_a_pipeline_from_the_report_alone_runs(lavapipe, tmp_path):
    folder = Path(__file__).parent
    of_shader = {
        "buffers": {"0,3": packed("4q", 1, 2, 3, 4), "2,0": packed("4xi", 100), "0,1": packed("4q", 0, 0, 0, 0)},
        "push_constants": packed("i", 1000),
        "constants": {"7": packed("q", 10)},
    }
    of_kernel = {"buffers": {"0,0": packed("4d", 1, 2, 3, 4), "0,1": packed("d", 0.5), "0,2": packed("4d", 9, 9, 9, 9)}}
    jobs = [
        {"text": (folder / "bound_shader.mlir").read_text(), "run": of_shader},
        {"text": (folder / "bound_kernel.mlir").read_text(), "run": of_kernel},
    ]
    assert on_lavapipe(lavapipe, tmp_path, jobs) == [
        {"errors": [], "buffers": {"0,1": packed("4q", 1110, 1120, 1130, 1140)}},
        {"errors": [], "buffers": {"0,2": packed("4d", 0.5, 1, 1.5, 2)}},
    ]


def test_the_plain_report_of_vulkaninfo_is_named(lavapipe, tmp_path):
    (tmp_path / "gpu.txt").write_bytes(run([program("vulkaninfo")], env=lavapipe[1]))
    assert "is vulkaninfo's report for people" in load_devices([tmp_path / "gpu.txt"]).problems[0]


def test_the_export_of_pocl(tmp_path):
    if not POCL.exists():
        pytest.skip("PoCL is missing")
    environment = {**os.environ, "OCL_ICD_VENDORS": str(POCL), "POCL_CACHE_DIR": str(tmp_path)}
    export = tmp_path / "pocl.json"
    export.write_bytes(run([program("clinfo"), "--json"], env=environment))
    (stated,) = json.loads(export.read_text())["devices"][0]["online"]

    (device,), problems = load_devices([export])
    assert (device.name, device.api, problems) == (stated["CL_DEVICE_NAME"], "OpenCL", ())
    assert device.limits.shared_memory == stated["CL_DEVICE_LOCAL_MEM_SIZE"]
    assert device.limits.invocations == stated["CL_DEVICE_MAX_WORK_GROUP_SIZE"]
    assert ("Float16" in device.capabilities) == ("cl_khr_fp16" in stated["CL_DEVICE_EXTENSIONS"])
    assert {"Kernel", "Int64", "Float64"} <= device.capabilities
    found = spv_lsp.check("spirv.module Physical64 OpenCL {\n}", devices=[export])
    assert ["takes no SPIR-V" in one.message for one in found] == ([] if stated["CL_DEVICE_IL_VERSION"] else [True])
