"""Yes, no and unknown: what a file that is silent, a profile, and a misspelt key give."""

import json
import os
from pathlib import Path

import pytest
from device_files import block, clinfo, loaded, saved, subgroups, vulkaninfo
from devices.rule_cases import CASES, opencl_device, vulkan_device
from devices.shaders import Shader, descriptors, float_modes, listing, matrices, storing
from gpu_kernels import kernel
from marks import analyse

from spv_lsp.analysis import Analysis
from spv_lsp.cli.main import main
from spv_lsp.devices.files import load_devices
from spv_lsp.devices.misspellings import meant_by
from spv_lsp.options import Options
from spv_lsp.reports.devices import table_lines
from spv_lsp.reports.module import as_json
from spv_lsp.text.source import Position, Range

SUBGROUP_SUM = Shader(
    "GroupNonUniformArithmetic", "%x = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %one : i32 -> i32"
)


def report(text, devices):
    (module,) = (module for modules in as_json(analyse(text, devices=devices)).values() for module in modules)
    return module


def verdicts(shader, devices):
    return [row["verdict"] for row in report(shader.text(), devices)["devices"]]


def profile(version="1.3.0", **contents):
    return {
        "capabilities": {"least": block(**contents)},
        "profiles": {"VP_A": {"api-version": version, "capabilities": ["least"]}},
    }


def shared(content):
    return listing("GLCompute", f": !spirv.ptr<{content}, Workgroup>")


@pytest.mark.parametrize(
    ("shader", "silence"),
    [
        (SUBGROUP_SUM, {"subgroupSupportedOperations": None}),
        (CASES["subgroup stage"].shader, {"subgroupSupportedStages": None}),
        (CASES["workgroup size"].shader, {"maxComputeWorkGroupSize": None}),
        (CASES["storage buffers"].shader, {"maxPerStageDescriptorStorageBuffers": None}),
        (CASES["subgroup size by stage"].shader, {"requiredSubgroupSizeStages": None}),
        (CASES["independent widths"].shader, {"roundingModeIndependence": None}),
        (float_modes("DenormPreserve 32"), {"shaderDenormPreserveFloat32": None}),
        (matrices(), {"shapes": []}),
        (CASES["collectives"].shader, {"WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT": None}),
        (CASES["atomic scope"].shader, {"ATOMIC_MEMORY_CAPABILITIES": None}),
        (CASES["kernel workgroup"].shader, {"MAX_WORK_GROUP_SIZE": None}),
        (CASES["address width"].shader, {"ADDRESS_BITS": None}),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_what_an_export_omits_is_unknown_and_no_warning(tmp_path, shader, silence):
    device = opencl_device if shader.stage == "Kernel" else vulkan_device
    devices = loaded(tmp_path, device("Full"), device("Silent", **silence))
    module = report(shader.text(), devices)
    assert module["runs_on"] == "runs on 1 of 2 devices, unknown on 1"
    assert [(row["verdict"], row["runs"], len(row["unknown"])) for row in module["devices"]] == [
        ("yes", True, 0),
        ("unknown", False, 1),
    ]
    assert analyse(shader.text(), devices=devices).diagnostics() == analyse(shader.text()).diagnostics()


def test_an_omitted_limit_is_what_the_version_guarantees(tmp_path):
    devices = loaded(tmp_path, vulkaninfo("One device", "1.3.0"), profile())
    assert verdicts(shared("!spirv.array<4096 x f32>"), devices) == ["yes", "yes"]
    assert verdicts(shared("!spirv.array<4097 x f32>"), devices) == ["unknown", "no"]
    assert verdicts(descriptors(4), devices) == ["yes", "yes"]
    assert verdicts(descriptors(5), devices) == ["unknown", "no"]


def test_a_profile_has_subgroup_operations_in_compute_shaders_only(tmp_path):
    devices = loaded(tmp_path, profile(properties=subgroups("ARITHMETIC", stages=())))
    assert verdicts(SUBGROUP_SUM, devices) == ["yes"]
    assert verdicts(SUBGROUP_SUM._replace(stage="Fragment"), devices) == ["no"]


def test_the_roadmap_profiles_of_khronos():
    path = Path(os.environ.get("VULKAN_REGISTRY", "")) / "profiles/VP_KHR_roadmap.json"
    if not path.exists():
        pytest.skip("VP_KHR_roadmap.json is missing; set VULKAN_REGISTRY")
    devices = load_devices([path]).devices
    assert set(verdicts(shared("!spirv.array<262144 x f32>"), devices)) == {"no"}
    assert set(verdicts(storing("Vertex"), devices)) == {"no"}
    assert set(verdicts(descriptors(6), devices) + verdicts(SUBGROUP_SUM, devices)) == {"yes"}


@pytest.mark.parametrize(("limit", "verdict"), [(31199, "no"), (31200, "unknown"), (41599, "unknown"), (41600, "yes")])
def test_shared_memory_that_fits_only_without_padding(tmp_path, limit, verdict):
    devices = loaded(tmp_path, vulkan_device("A", maxComputeSharedMemorySize=limit))
    assert verdicts(shared("!spirv.array<2600 x vector<3xf32>>"), devices) == [verdict]


TILE = "memref<8192xf32, $Workgroup>"


@pytest.mark.parametrize(("limit", "verdict"), [(32767, "no"), (32768, "yes")])
@pytest.mark.parametrize(
    ("body", "beside"),
    [
        ("func.call @f() : () -> ()\n" * 2, f"func.func @f() {{\n%tile = memref.alloc() : {TILE}\nreturn\n}}"),
        (
            f"%a = memref.get_global @tile : {TILE}\n%b = memref.get_global @tile : {TILE}",
            f'memref.global "private" @tile : {TILE}',
        ),
    ],
    ids=["callee", "global"],
)
def test_shared_memory_from_outside_a_kernel_counts_once(tmp_path, body, beside, limit, verdict):
    devices = loaded(tmp_path, vulkan_device("A", maxComputeSharedMemorySize=limit))
    assert report(kernel(body, beside=beside), devices)["devices"][0]["verdict"] == verdict


@pytest.mark.parametrize(("limit", "verdict"), [(127, "no"), (128, "yes")])
def test_known_block_size_stands_for_a_workgroup_size_to_come(tmp_path, limit, verdict):
    text = kernel("", tail="kernel attributes {known_block_size = array<i32: 16, 8, 1>}")
    devices = loaded(tmp_path, vulkan_device("A", maxComputeWorkGroupInvocations=limit))
    assert report(text, devices)["devices"][0]["verdict"] == verdict


def test_a_capability_shows_its_own_causes_and_names_what_it_implies():
    (item,) = report(Shader("Geometry", stage="Geometry").text(), ())["items"]
    subjects = [cause["subject"] for cause in item["causes"]]
    assert (subjects[0], subjects[-1]) == (
        "the execution model Geometry",
        "it implies Shader, which the module needs too",
    )


@pytest.mark.parametrize(("other", "verdict"), [(True, "unknown"), (False, "yes")])
def test_booleans_that_gpuinfo_sets_to_true_throughout(tmp_path, other, verdict):
    controls = {"shaderDenormPreserveFloat32": True, "shaderRoundingModeRTZFloat16": other}
    properties = {"VkPhysicalDeviceFloatControlsPropertiesKHR": controls}
    export = vulkaninfo("A", extensions=["VK_KHR_shader_float_controls"], properties=properties)
    export["profiles"] = {"VP_GPUINFO_A": export["profiles"]["VP_VULKANINFO_test"]}
    assert verdicts(float_modes("DenormPreserve 32"), loaded(tmp_path, export)) == [verdict]


def test_a_device_with_one_subgroup_size_need_not_be_asked_for_it(tmp_path):
    exports = (vulkaninfo(str(size), properties=subgroups("BASIC", subgroupSize=size)) for size in (16, 32))
    shader = Shader(abi="workgroup_size = [64, 1, 1], subgroup_size = 16")
    assert verdicts(shader, loaded(tmp_path, *exports, vulkaninfo("Silent"))) == ["yes", "no", "unknown"]


def test_a_buffer_that_says_it_is_only_read_needs_no_stores(tmp_path):
    devices = loaded(tmp_path, vulkan_device("A", vertexPipelineStoresAndAtomics=False))
    for declared in ("bind(0, 0) {non_writable} : {}", "bind(0, 0) : {}"):
        members = "i32 [0]" if "non_writable" in declared else "i32 [0, NonWritable]"
        variable = declared.replace("{}", f"!spirv.ptr<!spirv.struct<({members}), Block>, StorageBuffer>")
        assert verdicts(listing("Vertex", variable), devices) == ["yes"]


KERNEL = """gpu.module @kernels {
  gpu.func @k(%s) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 1, 1]>} {
    %%i = gpu.thread_id x
    %s
    gpu.return
  }
}"""
SHARED_ATOMIC = """%v = arith.constant 1 : i64
    %s = memref.alloc() : memref<16xi64, #spirv.storage_class<Workgroup>>
    %w = memref.atomic_rmw addi %v, %s[%i] : (i64, memref<16xi64, #spirv.storage_class<Workgroup>>) -> i64"""


@pytest.mark.parametrize(
    ("arguments", "body", "exports"),
    [
        ("", SHARED_ATOMIC, [vulkan_device("A"), vulkan_device("B", shaderSharedInt64Atomics=False)]),
        (
            ", ".join(f"%a{number}: memref<4xf32>" for number in range(4)) + ", %scalar: f32",
            "",
            [vulkan_device("A"), vulkan_device("B", maxPerStageDescriptorStorageBuffers=4)],
        ),
        ("%a: memref<1024xf32>", "", [vulkan_device("A"), vulkan_device("B", maxStorageBufferRange=4095)]),
        ("", "gpu.barrier", [opencl_device("A"), opencl_device("B", "1.2", ATOMIC_FENCE_CAPABILITIES=None)]),
    ],
    ids=["atomic", "buffers", "range", "barrier"],
)
def test_a_kernel_before_its_lowering(tmp_path, arguments, body, exports):
    rows = report(KERNEL % (arguments, body), loaded(tmp_path, *exports))["devices"]
    assert [row["verdict"] for row in rows] == ["yes", "no"]


def test_a_newer_preset_takes_an_older_module():
    buffer = "bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0]), BufferBlock>, Uniform>"
    for version, codes in (("1.0", []), ("1.4", ["version-too-high"])):
        text = Shader(declarations=f"spirv.GlobalVariable @b {buffer}", version=version).text()
        assert [one.code for one in analyse(text, target="vulkan1.3").diagnostics() if "version" in one.code] == codes


def test_a_block_of_host_code_asks_nothing_of_a_device(tmp_path):
    text = """func.func @host() {
      "host.loop"() ({
      ^bb0(%byte: i8):
        "host.end"() : () -> ()
      }) : () -> ()
      return
    }"""
    assert analyse(text, target="vulkan1.3").diagnostics() == []
    assert analyse(text, devices=loaded(tmp_path, vulkaninfo("A"))).diagnostics() == []


@pytest.mark.parametrize(
    ("export", "written", "meant"),
    [
        (vulkaninfo("A", maxComputeSharedMemSize=1024), "maxComputeSharedMemSize", "maxComputeSharedMemorySize"),
        (vulkaninfo("A", maxComputeWorkgroupSize=[8, 8, 8]), "maxComputeWorkgroupSize", "maxComputeWorkGroupSize"),
        (vulkaninfo("A", features=["shaderFlaot16"]), "shaderFlaot16", "shaderFloat16"),
        (json.loads(json.dumps(vulkaninfo("A")).replace("limits", "limit")), "limit", "limits"),
        (clinfo("A", LOCAL_MEMORY_SIZE=1024), "CL_DEVICE_LOCAL_MEMORY_SIZE", "CL_DEVICE_LOCAL_MEM_SIZE"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_misspelt_key(tmp_path, export, written, meant):
    (path,) = saved(tmp_path, export)
    assert load_devices([path]) == ((), (f"{path} has the unknown key '{written}'; did you mean '{meant}'?",))


def test_no_name_of_the_registry_is_taken_for_a_misspelling():
    registry = pytest.importorskip("vulkan_object").get_vulkan_object()
    extended = {"VkPhysicalDeviceFeatures2", "VkPhysicalDeviceProperties2"}
    structs = [struct for struct in registry.structs.values() if extended.intersection(struct.extends or ())]
    structs += [registry.structs[f"VkPhysicalDevice{name}"] for name in ("Features", "Limits")]
    names = {name for struct in structs for name in (struct.name, *(member.name for member in struct.members))}
    assert {name for name in names.union(registry.extensions) if meant_by(name, "Vulkan")} == set()


def test_the_table_of_many_devices(tmp_path):
    able = [vulkaninfo(f"A graphics card of some length {number}", features=["shaderFloat64"]) for number in range(66)]
    devices = loaded(tmp_path, *able[:33], vulkaninfo("Phone"), *able[33:], vulkaninfo("Tablet"))
    lines = list(table_lines(report(CASES["capability"].shader.text(), devices)))
    assert lines[:3] == [
        "  runs on 66 of 68 devices",
        "    no       line 6: Float64 (shaderFloat64)",
        " " * 15 + "Phone, Tablet",
    ]
    assert max(map(len, lines)) <= 100
    assert all(device.name in "\n".join(lines) for device in devices)


def test_a_target_states_no_more_than_is_known(tmp_path, capsys):
    assert main(["target", *map(str, saved(tmp_path, profile()))]) == 0
    printed = capsys.readouterr()
    assert "max_compute_shared_memory_size = 16384" in printed.out and "subgroup_size = 1>" in printed.out
    assert "the subgroup size of VP_A is unknown" in printed.err


@pytest.mark.parametrize(
    "name",
    [
        "indexed by the thread",
        "vertex store",
        "input of another type",
        "partial subgroup",
        "payload and outputs",
        "independent widths",
    ],
)
def test_edits_give_what_a_fresh_open_does(tmp_path, name):
    """Each line is deleted and restored, with a report after every edit, as the editor's pane asks for."""
    case = CASES[name]
    options = Options(devices=loaded(tmp_path, vulkan_device("A", **case.lacking or {})))
    analysis = Analysis(case.shader.text(), options)
    for number, line in enumerate(case.shader.text().split("\n")):
        for end, text in ((len(line), ""), (0, line)):
            analysis.edit(Range(Position(number, 0), Position(number, end)), text)
            fresh = Analysis(analysis.source.text, options)
            assert (analysis.diagnostics(), as_json(analysis)) == (fresh.diagnostics(), as_json(fresh))


@pytest.mark.parametrize(("second_stage", "codes"), [("GLCompute", ["unmatched-input"]), ("Vertex", [])])
def test_stages_are_matched_only_where_there_is_one_of_each(second_stage, codes):
    shader = CASES["input without an output"].shader
    other = f'\nspirv.func @other() "None" {{\nspirv.Return\n}}\nspirv.EntryPoint "{second_stage}" @other'
    diagnostics = analyse(
        shader._replace(declarations=shader.declarations + other).text(), target="vulkan1.3"
    ).diagnostics()
    assert [one.code for one in diagnostics if one.code == "unmatched-input"] == codes
