import json
import os
from pathlib import Path
from unittest.mock import Mock

import pytest
from device_files import block, clinfo, loaded, saved, subgroups, vulkaninfo
from hypothesis import given, settings
from hypothesis import strategies as st

from spv_lsp.devices.device import Limits, MatrixShape, in_common
from spv_lsp.devices.files import MAX_BYTES, load_devices
from spv_lsp.devices.vulkan_names import SUBGROUP_STAGES, stage_in

EXAMPLE = Path(__file__).parents[2] / "docs/examples/phone.json"


def subgroup_stages(device):
    models = ("Vertex", "Geometry", "Fragment", "GLCompute", "MeshEXT")
    return [model for model in models if stage_in(SUBGROUP_STAGES, model) in device.features]


def profiles(blocks, **named):
    return {"capabilities": blocks, "profiles": {name: {"api-version": "1.1.0", **one} for name, one in named.items()}}


@pytest.mark.parametrize(
    "struct",
    ["ShaderFloat16Int8Features", "ShaderFloat16Int8FeaturesKHR", "Float16Int8FeaturesKHR", "Vulkan12Features"],
)
def test_a_feature_counts_under_every_name_of_its_struct(tmp_path, struct):
    features = {f"VkPhysicalDevice{struct}": {"shaderFloat16": True, "shaderInt8": False}}
    (device,) = loaded(tmp_path, vulkaninfo("A", features=features))
    assert device.capabilities & {"Float16", "Int8"} == {"Float16"}


@pytest.mark.parametrize("vendor", ["KHR", "NV"])
def test_features_of_one_name_are_told_apart(tmp_path, vendor):
    features = {f"VkPhysicalDeviceCooperativeMatrixFeatures{vendor}": {"cooperativeMatrix": True}}
    (device,) = loaded(tmp_path, vulkaninfo("A", features=features))
    assert {name for name in device.capabilities if "Cooperative" in name} == {f"CooperativeMatrix{vendor}"}


@pytest.mark.parametrize(
    "properties",
    [
        subgroups("BASIC", "BALLOT", stages=["FRAGMENT", "COMPUTE"]),
        {"VkPhysicalDeviceSubgroupProperties": {"supportedOperations": 9, "supportedStages": 48}},
        {
            "VkPhysicalDeviceVulkan11Properties": {
                "subgroupSupportedOperations": ["VK_SUBGROUP_FEATURE_BALLOT_BIT"],
                "subgroupSupportedStages": ["VK_SHADER_STAGE_FRAGMENT_BIT", "VK_SHADER_STAGE_COMPUTE_BIT"],
            },
            **subgroups(stages=()),  # one that the driver did not fill in
        },
    ],
)
def test_subgroup_support_in_each_spelling(tmp_path, properties):
    (device,) = loaded(tmp_path, vulkaninfo("A", properties=properties))
    assert {name for name in device.capabilities if "Group" in name and "Device" not in name} == {
        "GroupNonUniform",
        "GroupNonUniformBallot",
    }
    assert subgroup_stages(device) == ["Fragment", "GLCompute"]


def test_a_stage_that_stands_for_several(tmp_path):
    properties = {"VkPhysicalDeviceSubgroupProperties": {"supportedStages": ["VK_SHADER_STAGE_ALL_GRAPHICS"]}}
    (device,) = loaded(tmp_path, vulkaninfo("A", properties=properties))
    assert subgroup_stages(device) == ["Vertex", "Geometry", "Fragment", "GLCompute"]


def test_such_a_stage_is_ignored_beside_single_ones(tmp_path):
    stages = ["VK_SHADER_STAGE_FRAGMENT_BIT", "VK_SHADER_STAGE_COMPUTE_BIT", "VK_SHADER_STAGE_ALL"]
    properties = {"VkPhysicalDeviceSubgroupProperties": {"supportedStages": stages}}
    assert subgroup_stages(*loaded(tmp_path, vulkaninfo("A", properties=properties))) == ["Fragment", "GLCompute"]


def test_what_a_version_guarantees_is_added_unless_it_is_denied(tmp_path):
    silent, denying = loaded(
        tmp_path,
        vulkaninfo("A", "1.4.312"),
        vulkaninfo("B", "1.4.312", features={"VkPhysicalDeviceVulkan12Features": {"shaderInt8": False}}),
    )
    assert {"Int8", "Int16", "GroupNonUniformClustered", "VulkanMemoryModel"} < silent.capabilities
    assert silent.capabilities - denying.capabilities == {"Int8"}
    assert silent.limits == Limits()


@pytest.mark.parametrize(
    ("version", "extensions", "spirv"),
    [("1.0.61", [], (1, 0)), ("1.1.0", [], (1, 3)), ("1.1.0", ["VK_KHR_spirv_1_4"], (1, 4)), ("1.5.0", [], (1, 6))],
)
def test_the_version_of_spirv(tmp_path, version, extensions, spirv):
    assert loaded(tmp_path, vulkaninfo("A", version, extensions=extensions))[0].spirv_version == spirv


def test_the_habits_of_gpuinfo(tmp_path):
    """No deviceName, numbers in quotes, and an empty struct as a list."""
    export = vulkaninfo("Apple M1", maxComputeSharedMemorySize="32768", properties={"VkPhysicalDeviceIDProperties": []})
    del export["capabilities"]["device"]["properties"]["VkPhysicalDeviceProperties"]["deviceName"]
    (device,) = loaded(tmp_path, export)
    assert (device.name, device.limits) == ("Apple M1", Limits(shared_memory=32768))


def test_cooperative_matrix_shapes(tmp_path):
    types = {"A": "SINT8", "B": "SINT8", "C": "SINT32", "Result": "SINT32"}
    shape = {"MSize": 16, "NSize": 8, "KSize": 32, "saturatingAccumulation": True, "scope": "VK_SCOPE_SUBGROUP_KHR"}
    shape |= {f"{part}Type": f"VK_COMPONENT_TYPE_{name}_KHR" for part, name in types.items()}
    (device,) = loaded(tmp_path, vulkaninfo("A", properties={"VkCooperativeMatrixPropertiesKHR": [shape]}))
    assert device.limits.matrix_shapes == {MatrixShape(16, 8, 32, "si8", "si8", "si32", "si32", True, "Subgroup")}


def test_several_profiles_and_one_of_them(tmp_path):
    blocks = {"wide": block(features=["shaderInt64"]), "double": block(features=["shaderFloat64"])}
    (path,) = saved(tmp_path, profiles(blocks, VP_A={"capabilities": ["wide"]}, VP_B={"capabilities": [*blocks]}))
    both = load_devices([path]).devices
    assert [(one.name, "Float64" in one.capabilities) for one in both] == [("VP_A", False), ("VP_B", True)]
    assert [one.name for one in load_devices([Path(both[1].source)]).devices] == ["VP_B"]
    assert load_devices([Path(f"{path}#vp_b")]).problems == (
        f"{path} has no profile or device named 'vp_b'; did you mean 'VP_B'?",
    )
    assert load_devices([Path(f"{path}#other")]).problems[0].endswith("it has 'VP_A' and 'VP_B'")


def test_alternatives_give_what_each_of_them_has(tmp_path):
    blocks = {
        "base": block(maxComputeSharedMemorySize=16384),
        "khr": block(
            features={"VkPhysicalDeviceVulkan12Features": {"shaderFloat16": True, "shaderInt8": True}},
            maxComputeSharedMemorySize=65536,
        ),
        "amd": block(extensions=["VK_AMD_gpu_shader_half_float"], maxComputeSharedMemorySize=32768),
    }
    (device,) = loaded(tmp_path, profiles(blocks, VP_A={"capabilities": ["base", ["khr", "amd"]]}))
    assert device.capabilities & {"Float16", "Int8"} == {"Float16"}
    assert device.limits.shared_memory == 32768


def test_a_block_brings_others_along_as_far_as_their_conditions_hold(tmp_path):
    blocks = {
        "all": {"requirements": ["then", "base", "unmet", "all"]},
        "base": block(features=["shaderInt16"]),
        "then": {
            "depends": {"features": block(features=["shaderInt16"])["features"]},
            **block(features=["shaderInt64"]),
        },
        "unmet": {"depends": {"extensions": {"VK_KHR_8bit_storage": 1}}, **block(features=["shaderFloat64"])},
    }
    (device,) = loaded(tmp_path, profiles(blocks, VP_A={"capabilities": ["all"]}))
    assert device.capabilities & {"Int16", "Int64", "Float64"} == {"Int16", "Int64"}


def test_a_required_profile_in_a_neighbouring_file(tmp_path):
    own = {"capabilities": ["own"], "profiles": ["VP_OLD"]}
    (path,) = saved(tmp_path, profiles({"own": block(features=["shaderInt16"])}, VP_NEW=own))
    assert "VP_NEW, which requires VP_OLD; put the file" in load_devices([path]).problems[0]
    saved(tmp_path, [], profiles({"own": block(features=["shaderInt64"])}, VP_OLD={**own, "profiles": ["VP_NEW"]}))
    (device,), problems = load_devices([path])
    assert (device.name, device.capabilities & {"Int16", "Int64"}, problems) == ("VP_NEW", {"Int16", "Int64"}, ())


def test_a_required_profile_takes_nothing_from_a_newer_version(tmp_path):
    old = block(features={"VkPhysicalDeviceFeatures": {"shaderInt16": False}}, maxComputeWorkGroupInvocations=128)
    new = {"api-version": "1.4.0", "profiles": ["VP_OLD"]}
    _, device = loaded(tmp_path, profiles({"old": old}, VP_OLD={"capabilities": ["old"]}, VP_NEW=new))
    assert ("Int16" in device.capabilities, device.limits.invocations) == (True, 256)


def test_opencl(tmp_path):
    new, old, embedded = loaded(
        tmp_path,
        clinfo("A", extensions="cl_khr_fp16", DOUBLE_FP_CONFIG={"raw": 63}, PIPE_SUPPORT=False, LOCAL_MEM_SIZE=65536),
        clinfo("B", "2.0", il=""),
        clinfo("C", PROFILE="EMBEDDED_PROFILE", DOUBLE_FP_CONFIG={"raw": 0}),
    )
    optional = {"Float16", "Float64", "Int64", "Pipes"}
    assert (new.capabilities & optional, new.spirv_version) == ({"Float16", "Float64", "Int64"}, (1, 2))
    assert (old.capabilities & optional, old.spirv_version) == ({"Int64", "Pipes"}, None)
    assert embedded.capabilities & optional == set()
    assert new.limits == Limits(shared_memory=65536)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_files_as_people_save_them(tmp_path, encoding):
    mark = "\ufeff" * (encoding == "utf-16-be")
    (tmp_path / "a.json").write_bytes((mark + EXAMPLE.read_text().replace("\n", "\r\n")).encode(encoding))
    (resaved,), (original,) = load_devices([tmp_path]).devices, load_devices([EXAMPLE]).devices
    assert {**vars(resaved), "source": ""} == {**vars(original), "source": ""}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty; 'vulkaninfo --json' does not print its export, so run 'vulkaninfo --json -o FILE'"),
        ("==========\nVULKANINFO\n==========\n", "is vulkaninfo's report for people, not its JSON; run 'vulkaninfo"),
        ("<html><head><title>vulkaninfo</title>", "is vulkaninfo's report for people"),
        ("'DISPLAY' environment variable not set... skipping surface info\n", "holds only warnings; 'vulkaninfo"),
        ('{"devices": [{"properties": {}}]}', "is JSON, but neither a Vulkan Profiles file nor the export of clinfo"),
        ("Number of platforms    1\n", "is clinfo's report for people, not its JSON; run 'clinfo --json > FILE'"),
        ("Notes on Vulkan and vulkaninfo", "is not valid JSON: Expecting value at line 1, column 1; export a device"),
        ('{"profiles": {\n', "is not valid JSON: Expecting property name enclosed in double quotes at line 2"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(" " * (MAX_BYTES + 1), "is larger than 16 MB", id="large"),
        ("\x03\x02\x23\x07", "is not text; export a device with"),
        ('{"name": "a package"}', "is JSON, but neither a Vulkan Profiles file nor the export of clinfo"),
        ('{"VkPhysicalDeviceProperties": {}}', "is from an old vulkaninfo"),
        ('{"platforms": [], "devices": []}', "lists no OpenCL device"),
        (profiles({}, VP_A={"capabilities": ["gone"]}), "lists 'gone', which is not under 'capabilities'"),
        (vulkaninfo("A", "new"), """has "new" for 'api-version', where a version of Vulkan"""),
        (vulkaninfo("A", maxPushConstantsSize="much"), """has "much" for 'maxPushConstantsSize', where a whole"""),
        (vulkaninfo("A", features={"VkPhysicalDeviceFeatures": {"shaderInt64": "no"}}), "where true or false"),
    ],
)
def test_another_kind_of_file(tmp_path, content, message):
    path = tmp_path / "a.json"
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    devices, (problem,) = load_devices([path, EXAMPLE])
    assert problem.startswith(f"{path} ") and message in problem
    assert [device.name for device in devices] == ["Example phone"]


def test_what_is_no_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    problems = load_devices([tmp_path / "gone.json", tmp_path / "pipe", tmp_path]).problems
    assert [problem.partition(";")[0].removeprefix(str(tmp_path)) for problem in problems] == [
        "/gone.json does not exist",
        "/pipe is not a regular file",
        " has no .json file",
    ]


def test_a_file_or_folder_that_cannot_be_reached(tmp_path, monkeypatch):
    saved(tmp_path, vulkaninfo("A"))
    (tmp_path / "folder.json").mkdir()
    (tmp_path / "gone.json").symlink_to("nowhere")
    (tmp_path / "loop.json").symlink_to("loop.json")
    devices, problems = load_devices([tmp_path])
    assert [device.name for device in devices] == ["A"]
    assert [problem.partition(";")[0].removeprefix(str(tmp_path)) for problem in problems] == [
        "/gone.json is a link to nothing",
        "/loop.json cannot be read: Too many levels of symbolic links",
    ]
    with monkeypatch.context() as patch:  # permissions do not stop root
        patch.setattr(os, "scandir", Mock(side_effect=PermissionError(13, "Permission denied")))
        assert load_devices([tmp_path]).problems == (f"{tmp_path} cannot be read: Permission denied",)


def test_a_query_that_failed_is_unknown(tmp_path):
    queries = ("SUB_GROUP_SIZES_INTEL", "LOCAL_MEM_SIZE", "ADDRESS_BITS", "SINGLE_FP_ATOMIC_CAPABILITIES_EXT")
    failed = {query: f"<printDeviceInfo:72: get CL_DEVICE_{query} : error -30>" for query in queries}
    (device,) = loaded(tmp_path, clinfo("A", extensions="cl_ext_float_atomics", MAX_WORK_GROUP_SIZE=64, **failed))
    assert device.limits == Limits(invocations=64)
    assert "AtomicFloat32AddEXT" in device.unknown


@pytest.mark.parametrize("odd", ["\0", "\ud800", "\x1b"])
def test_a_profile_may_have_any_name(tmp_path, odd):
    export = vulkaninfo("A")
    export["profiles"] = dict.fromkeys([f"x{odd}y", "z"], export["profiles"]["VP_VULKANINFO_test"])
    assert [one.name for one in loaded(tmp_path, export)] == ["A (device000.json#x y)", "A (device000.json#z)"]


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    folders = [tmp_path / "driver-new", tmp_path / "driver-old"]
    for folder in folders:
        folder.mkdir()
        saved(folder, vulkaninfo("A"))
    names = [device.name for device in load_devices(folders).devices]
    assert names == ["A (driver-new/device000.json)", "A (driver-old/device000.json)"]


def test_a_preset_in_place_of_a_file(tmp_path):
    (problem,) = load_devices([tmp_path / "vulkan1.1"]).problems
    assert problem.endswith("to opencl3.0, and go in the setting 'target' or in --target")


def test_a_name_loses_what_cannot_be_shown(tmp_path):
    (device,) = loaded(tmp_path, vulkaninfo("\x1b[1mA\n\u202e顯卡\ud800"))
    assert device.name == "[1mA 顯卡"


def test_a_folder_is_read_again_only_when_it_changes(tmp_path):
    (path,) = saved(tmp_path, vulkaninfo("A"))
    first = load_devices([tmp_path, path])
    assert [device.name for device in first.devices] == ["A"]
    assert load_devices([tmp_path, path]) is first
    saved(tmp_path, vulkaninfo("A"))
    assert [device.name for device in load_devices([tmp_path]).devices] == ["A (device000.json)", "A (device001.json)"]
    path.write_text(json.dumps(vulkaninfo("Renamed")))
    assert [device.name for device in load_devices([tmp_path]).devices] == ["Renamed", "A"]


def test_what_devices_have_in_common(tmp_path):
    common = in_common(
        loaded(
            tmp_path,
            vulkaninfo("A", "1.3.0", features=["shaderInt64", "shaderInt16"], maxComputeWorkGroupSize=[1024, 1024, 64]),
            vulkaninfo(
                "B", features=["shaderInt16"], maxComputeWorkGroupSize=[512, 512, 512], maxPushConstantsSize=256
            ),
        )
    )
    assert (common.spirv_version, common.capabilities & {"Int16", "Int64"}) == ((1, 3), {"Int16"})
    assert common.limits == Limits(workgroup_size=(512, 512, 64))
    assert common.assured.by_name["maxPushConstantsSize"] == 128  # all that A's version guarantees


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_any_value_in_any_place_gives_a_device_or_a_message(tmp_path_factory, data):
    cl = clinfo("A", MAX_WORK_ITEM_SIZES=[1, 2, 3], ADDRESS_BITS=64, PIPE_SUPPORT=True)
    export = data.draw(st.sampled_from([json.loads(EXAMPLE.read_text()), cl]))
    owner, key = data.draw(st.sampled_from(list(_places(export))))
    owner[key] = data.draw(
        st.sampled_from([None, True, -1, 1.5, float("nan"), 10**30, "", "x", [], [[]], [{}], {"a": 1}])
    )
    devices, problems = load_devices(saved(tmp_path_factory.mktemp("device"), export))
    assert len(devices) + len(problems) == 1
